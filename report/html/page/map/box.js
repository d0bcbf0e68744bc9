// One box of the map: its title, facts and variables, which flow in lines as words do.
import { svg } from "../dom.js";
import { shortened, textWidth } from "../fitting.js";
import { percent } from "../numbers.js";

/** @import {Part} from "./parts.js" */

/**
 * `place` stands after the name. `isData` is for what a pointer points to.
 * @typedef {{name: string, title: string, place?: string, isData?: boolean, hue?: number}} Chip
 * @typedef {{width: number, gap: number, startsLine?: boolean, draw: (x: number, y: number) => unknown}} Item
 */

const PADDING = 7;
const TEXT_LINE = 16;
const CHIP_LINE = 23;
const MOST_CHIP_LINES = 4;
const TITLE_SIZE = 13;
const FACT_SIZE = 11.5;
const CHIP_SIZE = 12.5;

/** @type {(share?: number) => string} The class of a colour, in fifths of the peak. */
export const heatOf = (share) =>
  share === undefined ? "heat-none" : `heat-${Math.min(4, Math.floor(5 * share))}`;

/**
 * One item if it fits on a line, and else one for each word.
 * @type {(text: string, kind: string, room: number) => Item[]}
 */
function phrase(text, kind, room) {
  const size = kind === "title" ? TITLE_SIZE : FACT_SIZE;
  /** @type {(words: string) => number} */
  const widthOf = (words) => textWidth(words, size, kind === "faint" ? "sans" : "bold");
  const pieces = widthOf(text) <= room ? [text] : text.split(" ");
  return pieces.map((piece, index) => ({
    width: widthOf(piece),
    gap: index + 1 < pieces.length ? 4 : 11,
    startsLine: index === 0 && pieces.length > 1,
    draw: (x, y) => {
      const squeezed = widthOf(piece) > room && room;
      const fit = { textLength: squeezed, lengthAdjust: squeezed && "spacingAndGlyphs" };
      return svg(`text.${kind}`, { x, y: y + 12, "font-size": size, ...fit }, piece);
    },
  }));
}

/** @type {(chip: Chip, room: number, attributes: import("../dom.js").Attributes) => Item} */
function chipItem({ name, title, place, isData, hue }, room, attributes) {
  const label = shortened(isData ? `${name}[]` : name, room - 10, CHIP_SIZE);
  const labelWidth = textWidth(label, CHIP_SIZE, "mono");
  const placeWidth = place ? textWidth(` ${place}`, 11, "mono") : 0;
  const showsPlace = Boolean(place) && labelWidth + placeWidth + 10 <= room;
  const width = labelWidth + (showsPlace ? placeWidth : 0) + 10;
  const kind = `g.chip${isData ? ".data" : ""}${hue === undefined ? "" : ".tinted"}`;
  return {
    width,
    gap: 4,
    draw: (x, y) =>
      svg(
        kind,
        { tabindex: 0, role: "button", style: hue !== undefined && `--hue:${hue}`, ...attributes },
        svg("title", {}, title),
        svg("rect", { x, y: y + 3, width, height: CHIP_LINE - 4, rx: 4 }),
        svg(
          "text",
          { x: x + 5, y: y + 17, "font-size": CHIP_SIZE },
          label,
          showsPlace && svg("tspan", { "font-size": 11 }, ` ${place}`),
        ),
      ),
  };
}

/** @type {(items: Item[], room: number) => {item: Item, x: number, line: number}[]} */
function flow(items, room) {
  let [x, line] = [0, 0];
  return items.map((item) => {
    if (x > 0 && (item.startsLine || x + item.width > room)) [x, line] = [0, line + 1];
    const placed = { item, x, line };
    x += item.width + item.gap;
    return placed;
  });
}

/**
 * @typedef {object} Contents
 * @property {(homes: string[]) => Chip[]} chipsIn
 * @property {(() => void) | null} showAll If set, a box that is too full hides some variables.
 */

/**
 * Measures a box. It is drawn once the height of its row is known.
 * @type {(part: Omit<Part, "row" | "span">, width: number, contents: Contents) =>
 *   {height: number, draw: (x: number, y: number, height: number) => SVGElement}}
 */
export function layOutBox(part, width, contents) {
  const room = width - 2 * PADDING;
  const words = flow(
    [
      ...phrase(part.title, "title", room),
      ...(part.share >= 0.005 ? phrase(`${percent(part.share)} of peak`, "share", room) : []),
      ...part.facts.flatMap((fact) => (fact ? phrase(fact, "faint", room) : [])),
    ],
    room,
  );
  const chips = contents.chipsIn(part.homes ?? []);
  const items = chips.map((chip) => chipItem(chip, room, { "data-variable": chip.name }));
  let placed = flow(items, room);
  if (contents.showAll && placed.at(-1)?.line > MOST_CHIP_LINES) {
    const shown = placed.findIndex(({ line }) => line === MOST_CHIP_LINES);
    const more = { name: `${items.length - shown} more…`, title: "Show all" };
    /** @type {(event: KeyboardEvent) => unknown} */
    const keydown = (event) => event.key === "Enter" && contents.showAll();
    const button = chipItem(more, room, { click: contents.showAll, keydown, "data-more": true });
    placed = flow([...items.slice(0, shown), button], room);
  }
  const chipsTop = PADDING - 2 + TEXT_LINE * (words.at(-1).line + 1);
  const insetTop = chipsTop + CHIP_LINE * ((placed.at(-1)?.line ?? -1) + 1) + 5;
  const inset = part.inset ? layOutBox(part.inset, room, contents) : null;
  return {
    height: insetTop + (inset ? inset.height + PADDING : 3),
    draw: (x, y, height) =>
      svg(
        `g.box.${heatOf(part.share)}${chips.length > 0 ? ".full" : ""}`,
        { "data-box": part.name },
        svg("rect.outline", { x, y, width, height, rx: 6 }),
        part.share >= 0.005 &&
          svg("rect.busy", {
            x: x + 3,
            y: y + height - 5,
            width: part.share * (width - 6),
            height: 3,
            rx: 1.5,
          }),
        words.map((each) =>
          each.item.draw(x + PADDING + each.x, y + PADDING - 2 + TEXT_LINE * each.line),
        ),
        placed.map((each) =>
          each.item.draw(x + PADDING + each.x, y + chipsTop + CHIP_LINE * each.line),
        ),
        inset?.draw(x + PADDING, y + insetTop, inset.height),
      ),
  };
}
