// The names on the bands of the register chart, placed so that none covers another.
import { svg } from "../dom.js";
import { textWidth } from "../fitting.js";
import { clamp, grouped } from "../numbers.js";
import { hueOf } from "../places.js";

/** @import {Subject} from "../subjects.js" */
/** @import {Window} from "../zoom.js" */
/** @import {Band, Panel} from "./register_chart.js" */

/** @typedef {{name: string, text: string, left: number, right: number, top: number, bottom: number}} Block */

const LARGEST_SIZE = 11;
const SMALLEST_SIZE = 9;
// A band that is too thin for its name gets a tag, but a variable has few of those.
const TAG_SPACING = 400;
const MOST_LABELS = 400;

/**
 * A band, with its neighbours in the rows above it if they are thin: the components of a vector.
 * @type {(panel: Panel, bands: Band[], window: Window) => Block[]}
 */
function blocksOf(panel, bands, { x }) {
  const byRow = grouped(bands, (band) => `${band.name} ${band.first}`);
  return bands.map((band) => {
    const middle = (band.from + band.end) / 2;
    let { last, from, end } = band;
    while ((last - band.first + 1) * panel.rowHeight < SMALLEST_SIZE) {
      const above = byRow.get(`${band.name} ${last + 1}`);
      const next = above?.find((each) => each.from <= middle && middle <= each.end);
      if (!next) break;
      [last, from, end] = [next.last, Math.max(from, next.from), Math.min(end, next.end)];
    }
    const [top, bottom] = [panel.y(band.first), panel.y(last + 1)].sort((a, b) => a - b);
    const hasOwnRow = last === band.last && bottom - top >= SMALLEST_SIZE;
    const text = band.name + (hasOwnRow ? band.part : "");
    return { name: band.name, text, left: x(from), right: x(end), top, bottom };
  });
}

/** @type {(subject: Subject, panel: Panel, bands: Band[], window: Window) => unknown} */
export function bandLabels(subject, panel, bands, window) {
  /** @type {(block: Block) => number} */
  const area = (block) => (block.right - block.left) * (block.bottom - block.top);
  /** @type {Block[]} */
  const placed = [];
  const shapes = [];
  for (const block of blocksOf(panel, bands, window).sort((a, b) => area(b) - area(a))) {
    if (placed.length === MOST_LABELS) break;
    if (block.right - block.left < SMALLEST_SIZE) continue;
    const isTag = block.bottom - block.top < SMALLEST_SIZE;
    const size = clamp(Math.floor(block.bottom - block.top), SMALLEST_SIZE, LARGEST_SIZE);
    const middle = (block.top + block.bottom) / 2;
    const [top, bottom] = [middle - size / 2, middle + size / 2];
    const level = placed.filter((other) => other.top < bottom && top < other.bottom);
    const isNamed = (isTag ? placed : level).some(
      (other) =>
        other.text === block.text && Math.abs(other.left - block.left) < (isTag ? TAG_SPACING : 60),
    );
    if (isNamed) continue;
    const fitting = [block.text, block.name].find(
      (each) => textWidth(each, size, "mono") + 3 <= block.right - block.left,
    );
    if (!fitting) continue;
    // Variables with one value share a register, and their names stand side by side.
    const width = textWidth(fitting, size, "mono");
    let left = block.left + 3;
    for (const other of level.sort((a, b) => a.left - b.left)) {
      if (other.left < left + width + 6 && left < other.right + 6) left = other.right + 6;
    }
    if (left + width > block.right) continue;
    placed.push({ ...block, left, right: left + width, top, bottom });
    const style = `--hue:${hueOf(subject, block.name)}`;
    const tag = { x: left - 2, y: top, width: width + 4, height: size, rx: 2, style };
    shapes.push(
      isTag && svg("rect.band.outlined", { ...tag, "data-variable": block.name }),
      svg("text.label", { x: left, y: middle + size * 0.35, "font-size": size }, fitting),
    );
  }
  return shapes;
}
