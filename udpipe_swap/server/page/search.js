// Searching what was just parsed. The server keeps nothing, so the CoNLL-U goes back to it in parts.
import { byId } from "./elements.js";
import { ask } from "./requests.js";
import { sectionFor } from "./sentence.js";

const DRAWN_MATCHES = 200;
// A character takes up to three bytes, and the request needs room too.
const BYTES_A_CHARACTER = 4;
let running;

function say(message, isError = false) {
  byId("found").textContent = message;
  byId("found").className = isError ? "error" : "";
}

function* partsOf(conllu, size) {
  for (let start = 0, end; start < conllu.length; start = end) {
    end = conllu.lastIndexOf("\n\n", start + size) + 2;
    if (end <= start + 1) end = conllu.indexOf("\n\n", start) + 2;
    yield conllu.slice(start, end);
  }
}

async function search(conllu, request, signal) {
  const { most_bytes: limit } = await ask("about", {}, signal);
  const found = { count: 0, matches: [] };
  for (const data of partsOf(conllu, Math.floor(limit / BYTES_A_CHARACTER))) {
    const { count, matches } = await ask("search", { data, request }, signal);
    found.count += count;
    found.matches.push(...matches.slice(0, DRAWN_MATCHES - found.matches.length));
  }
  return found;
}

export function closeSearch() {
  running?.abort();
  say("");
  byId("matches").replaceChildren();
  byId("sentences").hidden = false;
}

export function offerSearch(conllu) {
  byId("request").oninput = closeSearch;
  byId("search").onsubmit = async (event) => {
    event.preventDefault();
    closeSearch();
    if (!byId("request").value.trim()) return;
    const { signal } = (running = new AbortController());
    say("Searching…");
    try {
      const { count, matches } = await search(conllu, byId("request").value, signal);
      if (signal.aborted) return;
      byId("matches").replaceChildren(...matches.map(sectionFor));
      byId("sentences").hidden = true;
      const shown = count > matches.length ? ` The first ${matches.length} are shown.` : "";
      say(`${count} match${count === 1 ? "" : "es"}.${shown}`);
    } catch (error) {
      if (!signal.aborted) say(error.message, true);
    }
  };
}
