// Stepping through the parser's moves. Stack, buffer and arcs show the state before the next move.
import { element, picture } from "./elements.js";
import { ask } from "./requests.js";

const REASONS = { MEND: "to make a tree that obeys UD’s rules", KEEP: "as you gave it" };

function reveal(tree, words) {
  const boxes = words.map((word) => word.getBoundingClientRect());
  const frame = tree.getBoundingClientRect();
  if (boxes.some((box) => box.left < frame.left || box.right > frame.right)) {
    const [left, right] = [Math.min(...boxes.map((b) => b.left)), Math.max(...boxes.map((b) => b.right))];
    const middle = right - left < frame.width ? (left + right) / 2 : boxes.at(-1).left;
    tree.scrollLeft += middle - (frame.left + frame.right) / 2;
  }
}

function describe(steps, number, names) {
  const { move, head, dependent } = steps[number];
  const parts = [move];
  if (dependent) parts.push(": ", element("bdi", names[head]), " → ", element("bdi", names[dependent]));
  parts.push(` (${number + 1} of ${steps.length})`);
  if (move in REASONS) {
    const former = steps.find((each) => each.dependent === dependent).head;
    parts.push(`, ${REASONS[move]}. Its head was “`, element("bdi", names[former]), "”.");
  }
  return parts;
}

// Until mending begins, the picture is of the tree that the moves make.
function showStep(section, { forms, steps, moves, pictures }, number) {
  const names = ["ROOT", ...forms];
  const isMending = number > moves;
  const shown = isMending ? pictures.mended : pictures.unmended;
  const tree = section.querySelector(".tree");
  if (!tree.contains(shown)) tree.replaceChildren(shown);
  const step = steps[number] ?? { stack: [], buffer: [0] };
  for (const part of ["stack", "buffer"]) {
    const words = step[part].map((id) => element("span", names[id]));
    section.querySelector(`.${part}`).replaceChildren(...words);
  }
  const attached = steps.slice(0, number).map((each) => each.dependent).filter(Boolean);
  const listed = new Set([...attached, ...step.stack, ...step.buffer, 0]);
  const more = names.length - listed.size;
  if (more > 0) section.querySelector(".buffer").append(element("small", ` … and ${more} more`));

  const move = step.move ? describe(steps, number, names) : ["None: the tree is complete"];
  section.querySelector(".move").replaceChildren(...move);
  const built = new Set(attached.map(String));
  for (const { dependent } of isMending ? steps.slice(number) : []) built.delete(String(dependent));
  for (const group of section.querySelectorAll(".enhanced")) {
    group.classList.toggle("unbuilt", number < steps.length);
  }
  for (const group of section.querySelectorAll(".arc")) {
    group.classList.toggle("unbuilt", !built.has(group.dataset.word));
  }
  const active = (step.move in REASONS ? [step.head, step.dependent] : [step.stack.at(-1), step.buffer[0]]).map(String);
  const words = [...section.querySelectorAll(".word")];
  reveal(tree, words.filter((word) => word.classList.toggle("active", active.includes(word.dataset.word))));
}

export function offerMoves(section, question) {
  const mended = section.querySelector(".tree svg");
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
      trace ??= await ask("moves", question);
      trace.pictures ??= { mended, unmended: trace.unmended ? picture(trace.unmended) : mended };
      slider.max = trace.steps.length;
      go(0);
    } catch (error) {
      details.querySelector(".move").textContent = error.message;
    }
  };
}
