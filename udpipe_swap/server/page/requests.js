// Asking the server, with messages that say what went wrong in the page's own words.
import { byId } from "./elements.js";

const NO_ANSWER = "The server does not answer. Check that it is running and that you are online, and try again.";

export function formatName(value) {
  return [...byId("format").options].find((option) => option.value === value)?.text ?? value;
}

const label = (id) => byId(id).labels[0].querySelector("span").textContent;

export function inOwnWords(message) {
  return message
    .trim()
    .replace(/with --encoding/g, `under “${label("encoding")}”`)
    .replace(/--input-format (\w+)/g, (_, value) => `“${label("format")} ${formatName(value)}”`)
    .replace(/--(keep|encoding)\b/g, (_, id) => `“${label(id)}”`)
    .replace(/^./, (letter) => letter.toUpperCase());
}

export async function ask(route, fields = {}, signal = undefined) {
  const body = new FormData();
  for (const [name, value] of Object.entries(fields)) {
    // A plain field would have its line ends rewritten as CRLF.
    body.set(name, name === "data" ? new Blob([value]) : value);
  }
  let response, text;
  try {
    response = await fetch(route, { method: "POST", body, signal });
    text = await response.text();
  } catch {
    throw new Error(NO_ANSWER);
  }
  if (!response.ok) throw new Error(inOwnWords(text));
  return JSON.parse(text);
}
