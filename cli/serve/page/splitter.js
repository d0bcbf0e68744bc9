// The bar between the editor and the report, which the pointer or the arrow keys move.
import { html } from "../../../report/html/page/dom.js";
import { clamp } from "../../../report/html/page/numbers.js";
import { amend, recall } from "./storage.js";

/** @returns {HTMLElement} */
export function splitter() {
  let share = recall("preferences")?.split ?? 42;
  /** @type {(next: number) => void} */
  const move = (next) => {
    share = clamp(Math.round(next), 20, 75);
    document.body.style.setProperty("--split", `${share}%`);
    node.ariaValueNow = `${share}`;
  };
  const save = () => amend("preferences", { split: share });
  const node = html("div.splitter", {
    role: "separator",
    tabindex: 0,
    "aria-label": "Width of the editor",
    "aria-orientation": "vertical",
    /** @param {PointerEvent} event */
    pointerdown: (event) => node.setPointerCapture(event.pointerId),
    /** @param {PointerEvent} event */
    pointermove: (event) =>
      node.hasPointerCapture(event.pointerId) && move((100 * event.clientX) / innerWidth),
    pointerup: save,
    /** @param {KeyboardEvent} event */
    keydown: (event) => move(share + ({ ArrowLeft: -2, ArrowRight: 2 }[event.key] ?? 0)),
    keyup: save,
  });
  move(share);
  return node;
}
