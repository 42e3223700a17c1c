// One sentence's tree and table. Text enters only as textContent, or in SVG that the server escaped.
import { element, offerMoves } from "./stepper.js";

const ZOOM_STEP = 1.3;

function fillTable(body, conllu) {
  for (const line of conllu.split("\n")) {
    if (line && !line.startsWith("#")) {
      body.insertRow().append(...line.split("\t").slice(0, 10).map((cell) => element("td", cell)));
    }
  }
}

function offerZoom(section, svg) {
  const full = svg.viewBox.baseVal.width;
  const resize = (width) => (svg.style.width = width);
  const zoom = (factor) => () => resize(`${Math.min(Math.max(svg.getBoundingClientRect().width * factor, 100), 4 * full)}px`);
  section.querySelector(".smaller").onclick = zoom(1 / ZOOM_STEP);
  section.querySelector(".larger").onclick = zoom(ZOOM_STEP);
  section.querySelector(".fit").onclick = () => resize(`min(100%, ${full}px)`);
}

export function sectionFor(sentence, model) {
  const section = document.getElementById("sentence").content.firstElementChild.cloneNode(true);
  const [heading, tree] = section.querySelectorAll("h2, .tree");
  heading.textContent = sentence.text;
  for (const part of section.querySelectorAll("h2, .tree, .stack, .buffer")) {
    part.dir = sentence.rtl ? "rtl" : "ltr";
  }
  tree.append(new DOMParser().parseFromString(sentence.svg, "image/svg+xml").documentElement);
  offerZoom(section, tree.firstElementChild);
  fillTable(section.querySelector("tbody"), sentence.conllu);
  offerMoves(section, model, sentence.conllu);
  return section;
}
