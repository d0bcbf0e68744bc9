// The register files against the instructions. Each variable is a band in the registers that hold
// it, and spills drop from there into scratch.
import { svg } from "../dom.js";
import { grouped, largest, sequence } from "../numbers.js";
import { CHANNELS, hueOf, rowsOfPlace, WORD_BYTES } from "../places.js";
import { instructionCosts } from "../subjects.js";
import { bandLabels } from "./band_labels.js";

/** @import {Rows, Storage} from "../places.js" */
/** @import {Subject} from "../subjects.js" */
/** @import {Window} from "../zoom.js" */

/**
 * It covers the instructions from `from` to just before `end`.
 * @typedef {Rows & {name: string, part: string, from: number, end: number}} Band
 *
 * @typedef {object} Panel One register file, or scratch.
 * @property {Storage} storage
 * @property {string} title
 * @property {number} rows
 * @property {number} rowHeight
 * @property {(row: number) => string} nameOf
 * @property {Band[]} bands
 * @property {number} top
 * @property {number} bottom
 * @property {(row: number) => number} y Where the row starts. Registers count up, and scratch down.
 */

const TITLE_HEIGHT = 22;
const CYCLES_HEIGHT = 22;
const SPILL_GAP = 14;
const ARROW_SPACING = 4;
const KINDS_OF_SPILL = /** @type {const} */ (["stores", "reloads"]);

/** @type {(subject: Subject) => Band[]} Ranges that follow each other in one place are joined. */
export const bandsOf = ({ kernel }) =>
  kernel.variables.flatMap(({ name, ranges = [] }) =>
    [...grouped(ranges, ({ place, part }) => `${place} ${part}`).values()].flatMap((own) => {
      /** @type {{from: number, end: number}[]} */
      const spans = [];
      for (const { from, to } of own.toSorted((a, b) => a.from - b.from)) {
        const last = spans.at(-1);
        if (last?.end >= from) last.end = Math.max(last.end, to + 1);
        else spans.push({ from, end: to + 1 });
      }
      const [{ place, part }] = own;
      return rowsOfPlace(place).flatMap((rows) =>
        spans.map((span) => ({ ...rows, ...span, name, part })),
      );
    }),
  );

/** @type {(subject: Subject, bands: Band[], top: number) => Panel[]} */
function panelsOf({ kernel, device }, bands, top) {
  const isVliw = device.keys.core === "terascale";
  const used = kernel.resources;
  const byStorage = grouped(bands, (band) => band.storage);
  /** @type {(letter: string) => (row: number) => string} */
  const channelled = (letter) => (row) => `${letter}${row >> 2}.${CHANNELS[row % 4]}`;
  /** @type {[Storage, string, number, number, (row: number) => string][]} With the most pixels. */
  const kinds = [
    [
      "vector",
      "Vector registers",
      used.vector_registers * (isVliw ? CHANNELS.length : 1),
      Math.max(260, innerHeight * (used.scratch_bytes > 0 ? 0.4 : 0.5)),
      isVliw ? channelled("R") : (row) => `v${row}`,
    ],
    [
      "scratch",
      "Scratch, by byte",
      Math.ceil(used.scratch_bytes / WORD_BYTES),
      Math.max(120, innerHeight * 0.2),
      (row) => `+${row * WORD_BYTES}`,
    ],
    ["scalar", "Scalar registers", 0, 200, (row) => `s${row}`],
    ["temporary", "Clause temporaries", 0, 180, channelled("T")],
  ];
  let next = top;
  return kinds.flatMap(([storage, title, least, pixels, nameOf]) => {
    const own = byStorage.get(storage) ?? [];
    const rows = largest(
      own.map((band) => band.last + 1),
      least,
    );
    if (rows === 0) return [];
    const isOneArray = own.length === 1 && storage === "scratch";
    const rowHeight = Math.min(storage === "vector" ? 18 : 13, (isOneArray ? 60 : pixels) / rows);
    const start = next + TITLE_HEIGHT + (storage === "scratch" ? SPILL_GAP : 0);
    const bottom = start + rows * rowHeight;
    next = bottom + 4;
    /** @type {(row: number) => number} */
    const y = (row) => (storage === "scratch" ? start + row * rowHeight : bottom - row * rowHeight);
    return [{ storage, title, rows, rowHeight, nameOf, bands: own, top: start, bottom, y }];
  });
}

/** @type {(subject: Subject, panel: Panel, window: Window) => unknown} */
function drawPanel(subject, panel, window) {
  const { x, left, right, from, to } = window;
  const bands = panel.bands.filter((band) => band.end > from && band.from < to);
  /** @type {(band: Band) => string} */
  const outline = (band) =>
    `M${x(band.from)} ${panel.y(band.first)}H${x(band.end)}V${panel.y(band.last + 1)}H${x(band.from)}Z`;
  const step = 2 ** Math.ceil(Math.log2(Math.max(1, 13 / panel.rowHeight)));
  const height = panel.bottom - panel.top;
  return svg(
    "g",
    { "data-storage": panel.storage },
    svg("rect.panel", { x: left, y: panel.top, width: right - left, height }),
    sequence(Math.ceil(panel.rows / step)).map((number) =>
      svg(
        "text.faint",
        { x: left - 5, y: panel.y(number * step + 0.5) + 4, "text-anchor": "end" },
        panel.nameOf(number * step),
      ),
    ),
    [...grouped(bands, (band) => band.name)].map(([name, own]) =>
      svg(
        panel.rowHeight >= 6 ? "path.band.outlined" : "path.band",
        {
          d: own.map(outline).join(""),
          style: `--hue:${hueOf(subject, name)}`,
          "data-variable": name,
        },
        svg("title", {}, name),
      ),
    ),
    bandLabels(subject, panel, bands, window),
  );
}

/** @type {(subject: Subject, window: Window) => Results.Instruction[]} */
const inView = ({ kernel }, { from, to }) =>
  kernel.code.filter(({ position }) => position + 1 > from && position < to);

/** @type {(subject: Subject, panel: Panel, registers: number) => number} */
const heightOf = ({ device }, panel, registers) =>
  panel.y(
    Math.min(panel.rows, registers * (device.keys.core === "terascale" ? CHANNELS.length : 1)),
  );

/** @type {(subject: Subject, panel: Panel, window: Window) => SVGElement} How many are live. */
function liveCount(subject, panel, window) {
  const steps = inView(subject, window).map(
    ({ position, live_vector: live }) =>
      `V${heightOf(subject, panel, live)}H${window.x(position + 1)}`,
  );
  return svg("path.live", {
    d: `M${window.left} ${panel.bottom}${steps.join("")}V${panel.bottom}`,
  });
}

/**
 * The count of registers at which one more wave would fit.
 * @type {(subject: Subject, panel: Panel, window: Window) => unknown}
 */
function threshold(subject, panel, window) {
  const { left, right } = window;
  const gain = (subject.launch ?? subject.kernel).occupancy.next_step;
  const allowed = subject.kernel.resources.vector_registers - gain?.shed_vector_registers;
  const text = `${allowed} registers would fit ${gain?.waves_per_cu} waves per CU`;
  if (!(gain?.shed_vector_registers > 0)) return null;
  const y = heightOf(subject, panel, allowed);
  return svg(
    "g.threshold",
    {},
    svg("line", { x1: left, x2: right, y1: y, y2: y }),
    svg(
      "text.haloed",
      { x: right - 4, y: y + (y - panel.top < 16 ? 13 : -5), "text-anchor": "end" },
      text,
    ),
  );
}

/**
 * A line from the register to the slot, with an arrowhead where the value arrives.
 * @type {(subject: Subject, vector: Panel, scratch: Panel, window: Window) => unknown}
 */
function spills({ kernel }, vector, scratch, { x, from, to, left, right }) {
  const byValue = grouped(vector.bands, (band) => band.name + band.part);
  const moves = (kernel.spills ?? []).flatMap((slot) => {
    const [rows] = rowsOfPlace(slot.place);
    if (rows?.storage !== "scratch") return [];
    return KINDS_OF_SPILL.flatMap((kind) =>
      slot[kind]
        .flatMap((traffic) => traffic.positions)
        .filter((position) => position >= from && position < to)
        .map((position) => ({ kind, position, value: slot.holds, row: rows.first })),
    );
  });
  // So many would hide the bands, and stay in the gap between the panels until the reader zooms in.
  const areCrowded = moves.length > (right - left) / ARROW_SPACING;
  const gap = (vector.bottom + scratch.top) / 2;
  /** @type {(move: (typeof moves)[0]) => string} */
  const arrow = ({ kind, position, value, row }) => {
    const isStore = kind === "stores";
    const at = position + (isStore ? 0 : 1);
    const band = byValue.get(value)?.find((each) => each.from <= at && at < each.end);
    const register = band ? vector.y(band.first + 0.5) : vector.bottom;
    const slot = scratch.y(row + 0.5);
    const ends = isStore ? [register, slot] : [slot, register];
    const [tail, head] = areCrowded ? [gap, isStore ? scratch.top : vector.bottom] : ends;
    const back = isStore ? -5 : 5;
    return `M${x(position + 0.5)} ${tail}V${head}m-2.5 ${back}l2.5 ${-back}l2.5 ${back}`;
  };
  return KINDS_OF_SPILL.map((kind) =>
    svg(`path.spills.${kind}`, {
      d: moves
        .filter((move) => move.kind === kind)
        .map(arrow)
        .join(""),
    }),
  );
}

/** @type {(subject: Subject, window: Window) => unknown} A bar for each instruction. */
function cycles(subject, window) {
  const costs = instructionCosts(subject);
  const most = largest([...costs.values()].map((cost) => cost.cycles));
  const { x, left, top } = window;
  const base = top + CYCLES_HEIGHT;
  const bars = inView(subject, window).map(({ position }) => {
    const height = (CYCLES_HEIGHT * (costs.get(position)?.cycles ?? 0)) / most;
    return `M${x(position)} ${base}v${-height}H${Math.max(x(position + 1), x(position) + 1)}V${base}Z`;
  });
  return [
    svg("text.faint", { x: left - 5, y: base - 2, "text-anchor": "end" }, "cycles"),
    svg("path.cycles", { d: bars.join("") }),
  ];
}

/** @type {(subject: Subject, bands: Band[], window: Window) => {bottom: number, shapes: unknown}} */
export function registerChart(subject, bands, window) {
  const isTimed = subject.launch?.details?.instructions.some(([, , spent]) => spent > 0);
  const top = window.top + (isTimed ? CYCLES_HEIGHT : 0);
  const panels = panelsOf(subject, bands, top);
  const [vector, scratch] = ["vector", "scratch"].map((storage) =>
    panels.find((panel) => panel.storage === storage),
  );
  return {
    bottom: panels.at(-1)?.bottom ?? top,
    shapes: [
      isTimed && cycles(subject, window),
      vector && liveCount(subject, vector, window),
      panels.map((panel) => drawPanel(subject, panel, window)),
      vector && scratch && spills(subject, vector, scratch, window),
      panels.map(({ title, top: y }) =>
        svg("text.title.haloed", { x: window.left, y: y - 6 }, title),
      ),
      vector && threshold(subject, vector, window),
    ],
  };
}
