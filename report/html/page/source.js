// The source beside its machine code, with what each line and instruction costs.
import { grouped, heading, html, note, percent, ranked } from "./dom.js";
import { showPick } from "./picking.js";
import { costsByRow, frameLabel, stackOf } from "./texts.js";

const CHUNK_ROWS = 100;
const LONG_HEADER_LINES = 2000;
const NEAR_LINES = 30;
const span = (text) => html("span", {}, text);

// The browser lays out only the chunks that can be seen.
function pane(kind, titles, rows) {
  const chunks = grouped(rows.keys(), (index) => Math.floor(index / CHUNK_ROWS));
  return html(
    `div.pane.${kind}`,
    { tabindex: 0, "aria-label": kind },
    html("div.code.head", {}, titles.map(span)),
    [...chunks.values()].map((indices) =>
      html(
        "div.chunk",
        {},
        indices.map((index) => rows[index]),
      ),
    ),
  );
}

function heat(cycles, launch, most) {
  if (!(cycles > 0)) return span("");
  return html(
    "span.heat",
    { style: `--share:${(100 * cycles) / most}%` },
    `${((100 * cycles) / launch.cycles).toFixed(1)}%`,
  );
}

/**
 * Of a long header, only the lines near those that the kernel has code from are drawn.
 * @type {(text: import("./texts.js").Text, withCode: Set<number>) => number[]}
 */
function shownLines(text, withCode) {
  const all = Array.from({ length: text.count }, (_, index) => index + 1);
  if (text.before === 0 || text.count <= LONG_HEADER_LINES) return all;
  const near = new Set();
  for (const row of withCode) {
    for (let step = -NEAR_LINES; step <= NEAR_LINES; ++step) near.add(row + step);
  }
  return all.filter((number) => near.has(text.before + number));
}

/** @type {(subject: object, withCallees: boolean) => HTMLElement} */
function sourcePane(subject, withCallees) {
  const { texts, launch, kernel } = subject;
  const costs = costsByRow(subject, withCallees);
  const packing = new Map((kernel.packing ?? []).map((each) => [texts.rowsOf(each)[0], each]));
  const withCode = new Set([
    ...(kernel.code ?? []).flatMap((each) => texts.rowsOf(each)),
    ...packing.keys(),
  ]);
  const most = [...costs.values()].reduce((top, cost) => Math.max(top, cost.cycles), 1);
  const rowAt = (text, number, isAfterGap) => {
    const row = text.before + number;
    const cost = costs.get(row);
    const packed = packing.get(row);
    const remark = launch?.causes
      ? ranked(cost?.causes)[0]?.[0]
      : packed && `${percent(packed.density)}, ${packed.in_slot_t} in t`;
    return [
      isAfterGap && texts.byHeader.size > 1 && html("div.mark", {}, text.name),
      html(
        "div.code",
        { "data-line": row, tabindex: withCode.has(row) && 0 },
        span(number),
        heat(cost?.cycles, launch, most),
        span(remark),
        span(cost?.lanes > 0 && percent(cost.lanes)),
        span(texts.lines[row - 1]),
      ),
    ];
  };
  const rows = [...texts.byHeader.values()].flatMap((text) =>
    shownLines(text, withCode).map((number, index, all) =>
      rowAt(text, number, all[index - 1] !== number - 1),
    ),
  );
  const titles = launch?.causes
    ? ["cycles", "mostly", "lanes"]
    : ["", kernel.packing ? "slots filled" : "", ""];
  return pane("source", ["line", ...titles, "source"], rows);
}

/** @type {(texts: import("./texts.js").Texts, record: import("./texts.js").Placed) => object} */
function pickable(texts, record) {
  const [row, ...calls] = texts.rowsOf(record);
  return { "data-line": row || false, "data-calls": calls.join(" ") || false };
}

/** @type {(code: {names?: string, spill?: string}) => unknown} What it does, in the source's names. */
const namesOf = (code) =>
  code.names && html(code.spill ? "span.names.spill" : "span.names", {}, code.names);

function machinePane({ kernel, launch, device, texts }) {
  const { keys } = device;
  const numbers = (first, length) =>
    Array.from({ length: length ?? 0 }, (_, index) => first + index);
  const slots = [
    ...numbers(0, keys["vliw.vector_slots"]),
    ...numbers(4, keys["vliw.transcendental_slots"]),
  ];
  const costs = new Map(
    (launch?.details?.instructions ?? []).map(([position, , cycles, cause]) => [
      position,
      { cycles, cause },
    ]),
  );
  const most = [...costs.values()].reduce((top, cost) => Math.max(top, cost.cycles), 1);
  const bundle = (instruction) =>
    html(
      "div.slots",
      {},
      slots.map((number) => {
        const slot = instruction.slots.find((each) => each.slot === number);
        return slot
          ? html("span", pickable(texts, slot), slot.text, namesOf(slot))
          : html("span.empty");
      }),
    );
  const rows = kernel.code.map((instruction) => {
    const cost = costs.get(instruction.position);
    const stack = stackOf(instruction);
    const live =
      slots.length > 0
        ? `${instruction.live_vector}R`
        : `${instruction.live_vector}v ${instruction.live_scalar}s`;
    return [
      instruction.label && html("div.mark", {}, `${instruction.label}:`),
      html(
        "div.code",
        { ...(instruction.slots ? {} : pickable(texts, instruction)), title: cost?.cause },
        html(
          stack[0].header ? "span.elsewhere" : "span",
          { title: stack.map(frameLabel).join(" from ") },
          stack[0].line || "",
        ),
        heat(cost?.cycles, launch, most),
        span(live),
        instruction.slots
          ? bundle(instruction)
          : html("span", {}, instruction.text, namesOf(instruction)),
      ),
    ];
  });
  const title =
    slots.length > 0
      ? html(
          "div.slots",
          {},
          slots.map((number) => span("xyzwt"[Math.min(number, 4)])),
        )
      : "machine code";
  return pane("machine", ["line", costs.size > 0 && "cycles", "live", title], rows);
}

export function sourceView(subject) {
  let source = sourcePane(subject, false);
  const redraw = (event) => {
    const { scrollTop } = source;
    const next = sourcePane(subject, event.target.checked);
    source.replaceWith(next);
    source = next;
    source.scrollTop = scrollTop;
    showPick();
  };
  return [
    heading("Source beside machine code"),
    note(
      "Pick a line to see its instructions, its stalls and the variables in registers there. ",
      "“lanes” is the share of a wave that is active; “live” counts the registers that hold a value.",
    ),
    subject.launch?.functions &&
      html(
        "label.note",
        {},
        html("input", { type: "checkbox", id: "with-callees", change: redraw }),
        " Add the cycles of each function to the lines that call it",
      ),
    html(
      "div.panes",
      {},
      source,
      subject.kernel.code
        ? machinePane(subject)
        : note("The machine code was left out, to keep the file small."),
    ),
  ];
}
