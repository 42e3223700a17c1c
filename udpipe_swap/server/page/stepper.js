// Stepping through the parser's moves. Stack, buffer and arcs show the state before the next move.
import { ask } from "./requests.js";

export function element(name, text) {
  return Object.assign(document.createElement(name), { textContent: text, dir: "auto" });
}

function reveal(tree, words) {
  const boxes = words.map((word) => word.getBoundingClientRect());
  const frame = tree.getBoundingClientRect();
  if (boxes.some((box) => box.left < frame.left || box.right > frame.right)) {
    const [left, right] = [Math.min(...boxes.map((b) => b.left)), Math.max(...boxes.map((b) => b.right))];
    const middle = right - left < frame.width ? (left + right) / 2 : boxes.at(-1).left;
    tree.scrollLeft += middle - (frame.left + frame.right) / 2;
  }
}

function showStep(section, { forms, steps }, number) {
  const names = ["ROOT", ...forms];
  const step = steps[number] ?? { stack: [], buffer: [0] };
  for (const part of ["stack", "buffer"]) {
    const words = step[part].map((id) => element("span", names[id]));
    section.querySelector(`.${part}`).replaceChildren(...words);
  }
  const attached = steps.slice(0, number).map((each) => each.dependent).filter(Boolean);
  const listed = new Set([...attached, ...step.stack, ...step.buffer, 0]);
  const more = names.length - listed.size;
  if (more > 0) section.querySelector(".buffer").append(element("small", ` … and ${more} more`));

  const arc = step.dependent ? [": ", element("bdi", names[step.head]), " → ", element("bdi", names[step.dependent])] : [];
  const move = step.move ? [step.move, ...arc, ` (${number + 1} of ${steps.length})`] : ["None: the tree is complete"];
  section.querySelector(".move").replaceChildren(...move);
  const built = new Set(attached.map(String));
  for (const group of section.querySelectorAll(".arc")) {
    group.classList.toggle("unbuilt", !built.has(group.dataset.word));
  }
  const active = [step.stack.at(-1), step.buffer[0]].map(String);
  const words = [...section.querySelectorAll(".word")];
  reveal(section.querySelector(".tree"), words.filter((word) => word.classList.toggle("active", active.includes(word.dataset.word))));
}

export function offerMoves(section, model, conllu) {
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
      trace ??= await ask("moves", { model, data: conllu });
      slider.max = trace.steps.length;
      go(0);
    } catch (error) {
      details.querySelector(".move").textContent = error.message;
    }
  };
}
