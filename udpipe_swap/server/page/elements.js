// Text enters the page only as textContent, or in SVG that the server escaped.
export const byId = (id) => document.getElementById(id);

export function element(name, text) {
  return Object.assign(document.createElement(name), { textContent: text, dir: "auto" });
}

export const picture = (svg) => new DOMParser().parseFromString(svg, "image/svg+xml").documentElement;
