// Text only ever enters the page as textContent, or inside SVG that the server has escaped.
const byId = (id) => document.getElementById(id);
let latestRequest = 0;

function say(message, isError = false) {
  byId("status").textContent = message;
  byId("status").className = isError ? "error" : "";
}

function element(name, text) {
  return Object.assign(document.createElement(name), { textContent: text, dir: "auto" });
}

async function ask(route, model, data) {
  const body = new FormData();
  body.set("model", model);
  // A plain field would have its line ends rewritten as CRLF.
  body.set("data", new Blob([data]));
  const response = await fetch(route, { method: "POST", body });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

function fillTable(body, conllu) {
  for (const line of conllu.split("\n")) {
    if (line && !line.startsWith("#")) {
      body.insertRow().append(...line.split("\t").map((cell) => element("td", cell)));
    }
  }
}

function showStep(section, { forms, steps }, number) {
  const names = ["ROOT", ...forms];
  const step = steps[number] ?? { stack: [], buffer: [0] };
  for (const part of ["stack", "buffer"]) {
    const words = step[part].map((id) => element("span", names[id]));
    section.querySelector(`.${part}`).replaceChildren(...words);
  }
  const arc = step.dependent ? `: ${names[step.head]} → ${names[step.dependent]}` : "";
  section.querySelector(".move").textContent = step.move
    ? `${step.move}${arc} (${number + 1} of ${steps.length})`
    : "None: the tree is complete";
  const built = new Set(steps.slice(0, number + 1).map((each) => String(each.dependent)));
  for (const group of section.querySelectorAll(".arc")) {
    group.classList.toggle("unbuilt", !built.has(group.dataset.word));
  }
}

function offerMoves(section, model, conllu) {
  const details = section.querySelector(".moves");
  const slider = details.querySelector("input");
  let trace;
  const go = (change) => {
    slider.value = slider.valueAsNumber + change;
    if (trace) showStep(section, trace, details.open ? slider.valueAsNumber : trace.steps.length);
  };
  slider.oninput = () => go(0);
  details.querySelector(".back").onclick = () => go(-1);
  details.querySelector(".next").onclick = () => go(1);
  details.ontoggle = async () => {
    try {
      trace ??= await ask("moves", model, conllu);
      slider.max = trace.steps.length;
      go(0);
    } catch (error) {
      details.querySelector(".move").textContent = error.message;
    }
  };
}

function sectionFor(sentence, model) {
  const section = byId("sentence").content.firstElementChild.cloneNode(true);
  const [heading, tree] = section.querySelectorAll("h2, .tree");
  heading.textContent = sentence.text;
  heading.dir = tree.dir = sentence.rtl ? "rtl" : "ltr";
  tree.append(new DOMParser().parseFromString(sentence.svg, "image/svg+xml").documentElement);
  fillTable(section.querySelector("tbody"), sentence.conllu);
  offerMoves(section, model, sentence.conllu);
  return section;
}

function show({ model, conllu, count, sentences }) {
  byId("sentences").replaceChildren(...sentences.map((each) => sectionFor(each, model)));
  byId("sentences").querySelector(".table")?.setAttribute("open", "");
  URL.revokeObjectURL(byId("download").href);
  byId("download").href = URL.createObjectURL(new Blob([conllu], { type: "application/octet-stream" }));
  byId("summary").hidden = count === 0;
  const shown = count > sentences.length ? ` The first ${sentences.length} are shown; the download has all.` : "";
  say(count ? `${count} sentence${count === 1 ? "" : "s"}.${shown}` : "Type or upload some text.");
}

async function parse(data) {
  const request = ++latestRequest;
  say("Parsing…");
  try {
    const answer = await ask("trees", byId("model").value, data);
    if (request === latestRequest) show(answer);
  } catch (error) {
    if (request !== latestRequest) return;
    byId("sentences").replaceChildren();
    byId("summary").hidden = true;
    say(error.message, true);
  }
}

byId("form").onsubmit = (event) => {
  event.preventDefault();
  parse(byId("file").files[0] ?? byId("text").value);
};
byId("file").onchange = () => byId("form").requestSubmit();
byId("text").oninput = () => (byId("file").value = "");
byId("text").onkeydown = (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    byId("form").requestSubmit();
  }
};

try {
  const { models, default_model: chosen } = await (await fetch("models")).json();
  byId("model").append(...Object.keys(models).map((name) => new Option(name, name, false, name === chosen)));
} catch {
  say("The server does not answer.", true);
}
