// The memory map: a diagram of the card, with the kernel's variables in the boxes where they live.
// A path is as wide as its traffic, and coloured by how near its peak the level that it leads to ran.
import { html, note, svg } from "../dom.js";
import { fitted, textWidth } from "../fitting.js";
import { bytes, counted, grouped, largest, sequence } from "../numbers.js";
import { variableChip } from "../picking.js";
import { brief, hueOf, whereAt } from "../places.js";
import { heatOf, layOutBox } from "./box.js";
import { LAST_ROW_OF_CU, partsOf, pathsOf } from "./parts.js";

/** @import {Subject} from "../subjects.js" */
/** @import {Chip} from "./box.js" */
/** @import {Part, Path} from "./parts.js" */

/** @typedef {{part: Part, left: number, top: number, bottom: number}} Frame */

const ROW_GAP = 34;
const ZONE_TITLE = 24;
const ZONE_PADDING = 8;
const THINNEST = 2;
const MOST_LISTED = 60;

/** @type {(subject: Subject, position: number | null) => (homes: string[]) => Chip[]} */
function chipFinder(subject, position) {
  const held =
    position === null
      ? subject.variables.flatMap((variable) =>
          variable.homes.map((home) => ({ variable, home, places: /** @type {string[]} */ ([]) })),
        )
      : whereAt(subject, position);
  return (homes) => {
    /** @type {Map<string, Chip>} */
    const chips = new Map();
    /** @type {(name: string) => number | undefined} */
    const hue = (name) => (position === null ? undefined : hueOf(subject, name));
    for (const { name, points_to: target } of subject.variables) {
      if (homes.includes(target))
        chips.set(`${name}[]`, { name, title: `the data of ${name}`, isData: true });
    }
    for (const { variable, home, places } of held) {
      if (!homes.includes(home)) continue;
      const { name, detail } = variable;
      const title = `${name}: ${places.join(", ") || detail || home}`;
      chips.set(name, { name, title, place: brief(places), hue: hue(name) });
    }
    return [...chips.values()];
  };
}

/**
 * Beside its path where the picture is wide enough, and else on it.
 * @type {(x: number, y: number, text: string, offset: number | null) => SVGElement}
 */
function pathLabel(x, y, text, offset) {
  if (offset !== null) return svg("text.traffic", { x: x + offset, y: y + 4 }, text);
  const width = textWidth(text, 11, "bold") + 6;
  const left = Math.max(0, x - width / 2);
  return svg(
    "g.pill",
    {},
    svg("rect", { x: left, y: y - 7, width, height: 14, rx: 7 }),
    svg("text.traffic", { x: left + 3, y: y + 4 }, text),
  );
}

/**
 * @param {Path} path
 * @param {Map<string, Frame>} frames
 * @param {{x: (share: number) => number, margin: number, pixelsPerByte: number, isWide: boolean}} scale
 */
function drawPath(path, frames, { x, margin, pixelsPerByte, isWide }) {
  const [from, to] = [frames.get(path.from), frames.get(path.to)];
  const thickness = path.bytes > 0 ? Math.max(THINNEST, path.bytes * pixelsPerByte) : 1.2;
  const bend = to.top - ROW_GAP;
  const [start, end] = path.across?.map(x) ?? [margin, margin];
  const side = (to.top + to.bottom) / 2;
  const shape = path.across
    ? `M${start} ${from.bottom}V${bend}C${start} ${to.top - 8} ${end} ${bend + 8} ${end} ${to.top}`
    : `M${from.left} ${(from.top + from.bottom) / 2}H${margin}V${side}H${to.left}`;
  const kind = path.bytes === 0 ? "unused" : heatOf(path.bytes > 0 ? to.part.share : undefined);
  const line = svg(
    `path.path.${kind}`,
    { d: shape, "stroke-width": thickness, "data-path": `${path.from} ${path.to}` },
    svg(
      "title",
      {},
      `${from.part.title} to ${to.part.title}`,
      path.bytes !== undefined && `: ${bytes(path.bytes)}`,
    ),
  );
  // A path that passes other rows has its figure where it starts.
  const passesRows = bend > from.bottom;
  const middle = passesRows ? start : (start + end) / 2;
  const offset = isWide ? thickness / 2 + 4 : null;
  const y = path.across
    ? from.bottom + ROW_GAP / 2 + (from.part.row === LAST_ROW_OF_CU ? 3 : 0)
    : to.top - ROW_GAP / 2;
  const labels = path.bytes > 0 && [
    pathLabel(middle, y, bytes(path.bytes), offset),
    path.caption && pathLabel(end, to.top - ROW_GAP / 2 + 3, path.caption, offset),
  ];
  return { line, labels };
}

/** @type {(subject: Subject, width: number, mostBytes: number, contents: import("./box.js").Contents) => SVGElement} */
function diagram(subject, width, mostBytes, contents) {
  const paths = pathsOf(subject);
  const widest = Math.min(44, width / 15);
  const margin = paths.some((path) => !path.across) ? widest + 8 : 0;
  const [left, right] = [ZONE_PADDING + margin, width - ZONE_PADDING - 5];
  /** @type {(share: number) => number} */
  const x = (share) => Math.round(left + share * (right - left));

  /** @type {Map<string, Frame>} */
  const frames = new Map();
  let top = ZONE_TITLE + 5;
  let zoneBottom = 0;
  const rows = [...grouped(partsOf(subject), (part) => part.row)].sort((a, b) => a[0] - b[0]);
  const boxes = rows.map(([row, parts]) => {
    const laidOut = parts.map((part) =>
      layOutBox(part, x(part.span[1]) - x(part.span[0]), contents),
    );
    const height = largest(laidOut.map((box) => box.height));
    const drawn = parts.map((part, index) => {
      frames.set(part.name, { part, left: x(part.span[0]), top, bottom: top + height });
      return laidOut[index].draw(x(part.span[0]), top, height);
    });
    if (row === LAST_ROW_OF_CU) zoneBottom = top + height + 6;
    top += height + ROW_GAP;
    return drawn;
  });
  const scale = {
    x,
    margin: ZONE_PADDING + margin / 2 - 2,
    pixelsPerByte: widest / mostBytes,
    isWide: right - left > 500,
  };
  const drawn = paths
    .filter((path) => frames.has(path.from) && frames.has(path.to))
    .map((path) => drawPath(path, frames, scale));
  const { product, compute_units: units } = subject.device;
  return svg(
    "svg.diagram",
    { width, height: top - ROW_GAP + 2, role: "group", "aria-label": `The ${product}'s memories` },
    // One behind the other, since there are many.
    [4, 0].map((shift) =>
      svg("rect.zone", {
        x: 0.5 + shift,
        y: 4.5 - shift,
        width: width - 5,
        height: zoneBottom - 4,
        rx: 9,
      }),
    ),
    svg(
      "text.title",
      { x: left, y: 21, "font-size": 13 },
      `Each of ${counted(units, "compute unit")}`,
    ),
    drawn.map(({ line }) => line),
    boxes,
    drawn.map(({ labels }) => labels),
  );
}

/** @type {(subjects: Subject[]) => number} The traffic of the widest path. */
export const heaviestPath = (subjects) =>
  largest(
    subjects.flatMap((each) => pathsOf(each).map((path) => path.bytes ?? 0)),
    1,
  );

/** @type {(chipsIn: (homes: string[]) => Chip[]) => unknown} Variables that take no room. */
const homeless = (chipsIn) =>
  [
    ["immediate", "Constants in the code: "],
    ["optimized-out", "Optimised away, so nowhere: "],
    ["unknown", "Not traced: "],
  ].map(([home, lead]) => {
    const chips = chipsIn([home]).map(({ name }) => variableChip(name));
    const rest = chips.splice(MOST_LISTED);
    const summary = html("summary", {}, `${rest.length} more`);
    return (
      chips.length > 0 &&
      html(
        "div.note",
        { "data-box": home },
        lead,
        chips,
        rest.length > 0 && html("details", {}, summary, rest),
      )
    );
  });

/**
 * With `positionOf`, it shows where the variables are at that instruction, and else all the places
 * that each has.
 * @param {Subject} subject
 * @param {{mostBytes?: number, positionOf?: () => number}} [options]
 */
export function memoryMap(subject, { mostBytes = heaviestPath([subject]), positionOf } = {}) {
  let showsAll = false;
  const showAll = () => {
    showsAll = true;
    picture.redraw();
  };
  const picture = fitted((width) => {
    const chipsIn = chipFinder(subject, positionOf?.() ?? null);
    const contents = { chipsIn, showAll: showsAll ? null : showAll };
    return [diagram(subject, width, mostBytes, contents), homeless(chipsIn)];
  });
  return {
    node: html("section.map", { "data-column": subject.column }, picture.node),
    redraw: picture.redraw,
  };
}

/** @type {(subject: Subject) => unknown} */
export function mapKey({ launch }) {
  const swatches = sequence(5).map((fifth) => html(`i.${heatOf(fifth / 5)}`));
  return [
    launch?.units && note("Share of the peak: 0% ", html("span.swatches", {}, swatches), " 100%"),
    note(
      launch?.details?.paths && "A path is as wide as its traffic, and dotted if it had none. ",
      launch?.units && !launch.details?.paths && "These results do not hold the paths' traffic. ",
      "name[] is the data that a pointer points to. ",
      "Clocks are those of a load that the level answers on an idle card; ~ marks an estimate.",
    ),
  ];
}
