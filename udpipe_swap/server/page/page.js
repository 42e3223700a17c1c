// The form: what is parsed, with which model, and what came of it.
import { byId, element } from "./elements.js";
import { currentInput, echo, watchInput } from "./input.js";
import { ask, formatName, inOwnWords } from "./requests.js";
import { closeSearch, offerSearch } from "./search.js";
import { sectionFor } from "./sentence.js";

let running;

function say(message, isError = false) {
  byId("status").textContent = message;
  byId("status").className = isError ? "error" : "";
}

// Whatever is shown is of the present input and settings, so any change begins with this.
function clear() {
  running?.abort();
  say("");
  closeSearch();
  byId("sentences").replaceChildren();
  byId("warnings").replaceChildren();
  byId("summary").hidden = true;
  URL.revokeObjectURL(byId("download").href);
  byId("download").removeAttribute("href");
}

function show({ model, input, warnings, conllu, count, sentences }, name) {
  byId("sentences").replaceChildren(...sentences.map(sectionFor));
  byId("sentences").querySelector(".table")?.setAttribute("open", "");
  byId("warnings").replaceChildren(...warnings.map((warning) => element("li", inOwnWords(warning))));
  byId("download").href = URL.createObjectURL(new Blob([conllu], { type: "application/octet-stream" }));
  byId("summary").hidden = count === 0;
  offerSearch(conllu);
  const shown = count > sentences.length ? ` The first ${sentences.length} are shown; the download has all.` : "";
  const result = `${count} sentence${count === 1 ? "" : "s"} from ${name}, read as ${formatName(input)} and parsed with ${model}.`;
  say(count ? result + shown : "Type or upload some text.");
}

async function parse() {
  clear();
  const { signal } = (running = new AbortController());
  const { name, file, fields } = currentInput();
  const settings = {
    model: byId("model").value,
    input: byId("format").value,
    keep: byId("keep").checked,
    enhanced: byId("enhanced").checked,
  };
  say(`Parsing ${name} with ${settings.model}…`);
  try {
    const answer = await ask("trees", { ...settings, ...fields }, signal);
    if (signal.aborted) return;
    echo(answer.text);
    show(answer, name);
  } catch (error) {
    if (signal.aborted) return;
    echo("");
    say(file ? `${file}: ${error.message}` : error.message, true);
  }
}

async function listModels() {
  const { models, default_model: usual } = await ask("models");
  const { more } = await ask("about");
  const menu = byId("model");
  const names = Object.keys(models).sort();
  if (String(names) !== String([...menu.options].map((option) => option.value))) {
    const wanted = menu.value || new URLSearchParams(location.search).get("model");
    const chosen = names.includes(wanted) ? wanted : usual;
    menu.replaceChildren(...names.map((name) => new Option(name, name, false, name === chosen)));
  }
  const languages = Object.entries(more).map(([code, name]) => `${name} (${code})`).sort();
  byId("more").hidden = !languages.length;
  byId("more").querySelector("span").textContent = languages.length;
  byId("more").querySelector("small").textContent = languages.join(", ");
}

watchInput({ onEdit: clear, onFile: parse, onError: (message) => say(message, true) });
byId("form").onsubmit = (event) => {
  event.preventDefault();
  parse();
};
byId("text").onkeydown = (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    byId("form").requestSubmit();
  }
};
for (const id of ["model", "format", "keep", "enhanced"]) {
  byId(id).addEventListener("change", () => currentInput().isEmpty || parse());
}
byId("model").addEventListener("change", () => {
  history.replaceState(null, "", `?${new URLSearchParams({ model: byId("model").value })}`);
});
// A pack may have been downloaded while the user was in another window.
for (const target of [window, byId("model")]) {
  target.addEventListener("focus", () => listModels().catch(() => {}));
}
listModels().catch((error) => say(error.message, true));
