// Asking the server, with errors that say what went wrong.
const NO_ANSWER = "The server does not answer. Check that it is running and that you are online, and try again.";

export async function ask(route, fields, signal) {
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
  if (!response.ok) throw new Error(text.trim().replace(/^./, (letter) => letter.toUpperCase()));
  return JSON.parse(text);
}

export async function contentOf(file) {
  try {
    return await file.arrayBuffer();
  } catch {
    throw new Error(`${file.name} was changed or moved after you chose it. Choose it again.`);
  }
}
