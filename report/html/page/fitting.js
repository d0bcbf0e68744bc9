// Pictures are drawn for the width that they get, and not scaled, so that their text keeps its size.
import { fill, html } from "./dom.js";
import { light } from "./picking.js";

/** @type {WeakMap<Element, (always: boolean) => void>} */
const painters = new WeakMap();
/** @type {Set<Element>} */
const observed = new Set();
// In the next frame, since drawing changes a picture's height, which the observer would report.
const observer = new ResizeObserver((entries) =>
  requestAnimationFrame(() => {
    for (const { target } of entries) painters.get(target)(false);
  }),
);

/** @type {(draw: (width: number) => unknown) => {node: HTMLElement, redraw: () => void}} */
export function fitted(draw) {
  const node = html("div.fitted");
  let drawnWidth = 0;
  /** @type {(always: boolean) => void} */
  const paint = (always) => {
    const width = node.clientWidth;
    if (width === 0 || (width === drawnWidth && !always)) return;
    drawnWidth = width;
    light(fill(node, draw(width)));
  };
  painters.set(node, paint);
  observed.add(node);
  observer.observe(node);
  return { node, redraw: () => paint(true) };
}

/** Draws at once the pictures that have just entered the page, and forgets those that have left. */
export function fitAll() {
  for (const node of observed) {
    if (node.isConnected) {
      painters.get(node)(false);
    } else {
      observer.unobserve(node);
      observed.delete(node);
    }
  }
}

const ruler = document.createElement("canvas").getContext("2d");
const rootStyle = getComputedStyle(document.documentElement);

/** @type {(text: string, pixels: number, face?: "sans" | "bold" | "mono") => number} */
export function textWidth(text, pixels, face = "sans") {
  const family = rootStyle.getPropertyValue(face === "mono" ? "--mono" : "--sans");
  ruler.font = `${face === "bold" ? 700 : 400} ${pixels}px ${family}`;
  return ruler.measureText(text).width;
}

/** @type {(text: string, room: number, pixels: number) => string} Monospaced text that fits. */
export function shortened(text, room, pixels) {
  const most = Math.max(2, Math.floor(room / textWidth("0", pixels, "mono")));
  if (text.length <= most) return text;
  // The end of a build's name has its macros.
  const tail = Math.floor(most / 3);
  return `${text.slice(0, most - tail - 1)}…${text.slice(text.length - tail)}`;
}
