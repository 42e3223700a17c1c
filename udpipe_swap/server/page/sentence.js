// One sentence's tree and table.
import { element, picture } from "./elements.js";
import { offerMoves } from "./stepper.js";

const ZOOM_STEP = 1.3;
// A tree of up to so many words is shown whole at first. A longer one shrinks only while it is legible.
const FITTED_WORDS = 12;
const LEGIBLE_SCALE = 0.7;

function fillTable(body, conllu) {
  for (const line of conllu.split("\n")) {
    if (line && !line.startsWith("#")) {
      body.insertRow().append(...line.split("\t").slice(0, 10).map((cell) => element("td", cell)));
    }
  }
}

// The width is the frame's, so that it holds for any picture that the stepper puts there.
function offerZoom(section, tree) {
  const full = tree.firstElementChild.viewBox.baseVal.width;
  const resize = (width) => tree.style.setProperty("--width", width);
  const width = () => tree.firstElementChild.getBoundingClientRect().width;
  const zoom = (factor) => () => resize(`${Math.min(Math.max(width() * factor, 100), 4 * full)}px`);
  const isShort = tree.querySelectorAll(".word").length <= FITTED_WORDS;
  resize(`clamp(${isShort ? 0 : LEGIBLE_SCALE * full}px, 100%, ${full}px)`);
  section.querySelector(".smaller").onclick = zoom(1 / ZOOM_STEP);
  section.querySelector(".larger").onclick = zoom(ZOOM_STEP);
  section.querySelector(".fit").onclick = () => resize(`min(100%, ${full}px)`);
}

export function sectionFor(sentence) {
  const section = document.getElementById("sentence").content.firstElementChild.cloneNode(true);
  const [heading, tree] = section.querySelectorAll("h2, .tree");
  heading.textContent = sentence.text;
  for (const part of section.querySelectorAll("h2, .tree, .stack, .buffer")) {
    part.dir = sentence.rtl ? "rtl" : "ltr";
  }
  tree.append(picture(sentence.svg));
  offerZoom(section, tree);
  fillTable(section.querySelector("tbody"), sentence.conllu);
  const { model, given, conllu } = sentence;
  if (model) offerMoves(section, { model, data: given ?? conllu, keep: Boolean(given) });
  else section.querySelector(".moves").remove();
  return section;
}
