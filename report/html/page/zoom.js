// A picture with a horizontal axis that the reader can zoom and pan: with its buttons, by dragging
// across a stretch, or with Ctrl and the wheel.
import { html, svg } from "./dom.js";
import { fitted, textWidth } from "./fitting.js";
import { clamp, sequence } from "./numbers.js";

const AXIS_HEIGHT = 20;
const RIGHT_MARGIN = 8;
const LEAST_DRAG = 8;

/**
 * What is in view. `x` gives a value's place, which stays within the picture.
 * @typedef {{from: number, to: number, left: number, right: number, top: number, x: (value: number) => number}} Window
 *
 * @typedef {object} Zoomable
 * @property {string} label
 * @property {number} first
 * @property {number} last
 * @property {number} narrowest The shortest stretch that can fill the picture.
 * @property {(width: number) => number} margin For the names of the rows.
 * @property {(value: number, step: number) => string} wording Of a tick.
 * @property {(window: Window) => {bottom: number, shapes: unknown}} draw
 * @property {(value: number) => void} [onClick]
 */

/** @type {(window: Window, bottom: number, wording: Zoomable["wording"]) => unknown} */
function axis({ from, to, left, right, x }, bottom, wording) {
  const rough = (to - from) / Math.max(4, (right - left) / 110);
  const power = 10 ** Math.floor(Math.log10(Math.max(1, rough)));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const first = Math.ceil(from / step);
  return sequence(Math.floor(to / step) - first + 1, first).map((number) => {
    const at = x(number * step);
    const text = wording(number * step, step);
    const fits = at + 3 + textWidth(text, 11) <= right + RIGHT_MARGIN;
    return [
      svg("line.grid", { x1: at, x2: at, y1: 4, y2: bottom }),
      fits && svg("text.faint", { x: at + 3, y: 13 }, text),
    ];
  });
}

/** @type {(picture: Zoomable) => {node: HTMLElement, reveal: (value: number) => void}} */
export function zoomable({ label, first, last, narrowest, margin, wording, draw, onClick }) {
  let [from, to] = [first, Math.max(last, first + 1)];
  const whole = to - from;
  let [left, right] = [0, 1];
  const picture = fitted((width) => {
    [left, right] = [margin(width), width - RIGHT_MARGIN];
    /** @type {(value: number) => number} */
    const x = (value) => left + clamp((value - from) / (to - from), 0, 1) * (right - left);
    const window = { from, to, left, right, top: AXIS_HEIGHT, x };
    const { bottom, shapes } = draw(window);
    const size = { width, height: bottom + 6, role: "group", "aria-label": label };
    return svg("svg.picture", size, axis(window, bottom, wording), shapes);
  });
  /** @type {(start: number, length: number) => void} */
  const view = (start, length) => {
    const shown = Math.min(whole, Math.max(narrowest, length));
    from = clamp(start + (length - shown) / 2, first, first + whole - shown);
    to = from + shown;
    picture.redraw();
  };
  /** @type {(factor: number, about?: number) => void} */
  const zoom = (factor, about = (from + to) / 2) =>
    view(about - (about - from) / factor, (to - from) / factor);
  /** @type {(event: MouseEvent) => number} */
  const pixelOf = (event) => event.clientX - picture.node.getBoundingClientRect().left;
  /** @type {(pixel: number) => number} */
  const valueAt = (pixel) => from + clamp((pixel - left) / (right - left), 0, 1) * (to - from);

  const stretch = html("div.stretch", { hidden: true });
  /** @type {number | null} */
  let start = null;
  const endDrag = () => {
    start = null;
    stretch.hidden = true;
  };
  const listeners = {
    /** @param {PointerEvent} event */
    pointerdown: (event) => {
      if (event.button === 0) start = pixelOf(event);
    },
    /** @param {PointerEvent} event */
    pointermove: (event) => {
      if (start === null) return;
      const length = Math.abs(pixelOf(event) - start);
      stretch.hidden = length < LEAST_DRAG;
      stretch.style.cssText = `left:${Math.min(start, pixelOf(event))}px;width:${length}px`;
    },
    /** @param {PointerEvent} event */
    pointerup: (event) => {
      if (start === null) return;
      const [a, b] = [valueAt(start), valueAt(pixelOf(event))];
      if (!stretch.hidden) view(Math.min(a, b), Math.abs(b - a));
      endDrag();
    },
    pointerleave: endDrag,
    /** @param {MouseEvent} event */
    click: (event) => onClick?.(valueAt(pixelOf(event))),
    /** @param {WheelEvent} event */
    wheel: (event) => {
      if (!event.ctrlKey) return;
      event.preventDefault();
      zoom(event.deltaY < 0 ? 1.25 : 0.8, valueAt(pixelOf(event)));
    },
  };
  /** @type {(text: string, name: string, click: () => void) => HTMLElement} */
  const button = (text, name, click) =>
    html("button", { title: name, "aria-label": name, click }, text);
  const node = html(
    "div.zoomable",
    {},
    html(
      "div.tools",
      {},
      button("+", "Zoom in", () => zoom(2)),
      button("−", "Zoom out", () => zoom(0.5)),
      button("←", "Earlier", () => view(from - (to - from) / 2, to - from)),
      button("→", "Later", () => view(from + (to - from) / 2, to - from)),
      button("All", "Show all", () => view(first, whole)),
      html("span.note", {}, "Drag across a stretch to zoom into it."),
    ),
    html("div.frame", listeners, picture.node, stretch),
  );
  /** @type {(value: number) => void} */
  const reveal = (value) => {
    if (value < from || value >= to) view(value - (to - from) / 2, to - from);
  };
  return { node, reveal };
}
