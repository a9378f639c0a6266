import { svg } from "./dom.js";

const SHAPES = {
  gear: () => [
    svg("circle", { cx: 12, cy: 12, r: 5.2, "stroke-width": 4.4 }),
    svg("path", {
      d: "M12 2v3.5M12 22v-3.5M2 12h3.5M22 12h-3.5M4.9 4.9l2.5 2.5M19.1 19.1l-2.5-2.5M4.9 19.1l2.5-2.5M19.1 4.9l-2.5 2.5",
      "stroke-width": 3.6,
      "stroke-linecap": "butt",
    }),
  ],
  info: () => [
    svg("circle", { cx: 12, cy: 12, r: 9.5 }),
    svg("path", { d: "M12 11v6M12 7.5v-.2" }),
  ],
  close: () => [svg("path", { d: "M6 6l12 12M18 6L6 18" })],
  flag: () => [svg("path", { d: "M7 19V6h10l-2.5 3.5L17 13H7", "stroke-width": 1.6 })],
  back: () => [svg("path", { d: "M15 5l-7 7 7 7" })],
  on: () => [svg("path", { d: "M9 5l7 7-7 7" })],
};

/** @param {keyof typeof SHAPES} name */
export function icon(name) {
  return svg("svg", { class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true" }, SHAPES[name]());
}
