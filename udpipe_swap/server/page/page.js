// The form: what is parsed, with which model, and what came of it.
import { ask, contentOf } from "./requests.js";
import { sectionFor } from "./sentence.js";
import { element } from "./stepper.js";

const byId = (id) => document.getElementById(id);
let running;
// What the trees or the error are of: a file, or "box". A changed setting parses it again.
let latest;

function say(message, isError = false) {
  byId("status").textContent = message;
  byId("status").className = isError ? "error" : "";
}

function clear() {
  byId("sentences").replaceChildren();
  byId("warnings").replaceChildren();
  byId("summary").hidden = true;
}

function show({ model, input, warnings, conllu, count, sentences }, name) {
  byId("sentences").replaceChildren(...sentences.map((each) => sectionFor(each, model)));
  byId("sentences").querySelector(".table")?.setAttribute("open", "");
  byId("warnings").replaceChildren(...warnings.map((warning) => element("li", warning)));
  URL.revokeObjectURL(byId("download").href);
  byId("download").href = URL.createObjectURL(new Blob([conllu], { type: "application/octet-stream" }));
  byId("summary").hidden = count === 0;
  const format = [...byId("format").options].find((option) => option.value === input).text;
  const shown = count > sentences.length ? ` The first ${sentences.length} are shown; the download has all.` : "";
  const result = `${count} sentence${count === 1 ? "" : "s"} from ${name}, read as ${format} and parsed with ${model}.`;
  say(count ? result + shown : "Type or upload some text.");
}

async function parse(source) {
  running?.abort();
  const { signal } = (running = new AbortController());
  const isFile = source instanceof File;
  const name = isFile ? `the file ${source.name}` : "the text box";
  latest = source;
  byId("encodings").hidden = !isFile;
  say(`Parsing ${name} with ${byId("model").value}…`);
  try {
    const fields = {
      model: byId("model").value,
      input: byId("format").value,
      keep: byId("keep").checked,
      encoding: isFile ? byId("encoding").value : "",
      data: isFile ? await contentOf(source) : byId("text").value,
    };
    const answer = await ask("trees", fields, signal);
    if (!signal.aborted) show(answer, name);
  } catch (error) {
    if (signal.aborted) return;
    clear();
    say(isFile ? `${source.name}: ${error.message}` : error.message, true);
  }
}

byId("form").onsubmit = (event) => {
  event.preventDefault();
  parse("box");
};
byId("file").onchange = () => {
  const [file] = byId("file").files;
  // Emptied, it reports the same file again when that has been saved anew.
  byId("file").value = byId("encoding").value = "";
  if (file) parse(file);
};
byId("text").onkeydown = (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    byId("form").requestSubmit();
  }
};
for (const id of ["model", "format", "keep", "encoding"]) {
  byId(id).addEventListener("change", () => latest && parse(latest));
}
byId("model").addEventListener("change", () => {
  history.replaceState(null, "", `?${new URLSearchParams({ model: byId("model").value })}`);
});

try {
  const { models, default_model: usual } = await ask("models", {});
  const remembered = new URLSearchParams(location.search).get("model");
  const chosen = Object.hasOwn(models, remembered) ? remembered : usual;
  byId("model").append(...Object.keys(models).sort().map((name) => new Option(name, name, false, name === chosen)));
} catch (error) {
  say(error.message, true);
}
