// The source beside its machine code, with what each line and instruction costs.
import { addressed, addressedNumber } from "../address.js";
import { html, input, note } from "../dom.js";
import { highlighted } from "../highlight.js";
import { grouped, largest, percent, ranked, sequence } from "../numbers.js";
import { light, lineChip, rowsNaming } from "../picking.js";
import { instructionCosts, instructionsOf } from "../subjects.js";
import { costsByRow, frameLabel, stackOf } from "../texts.js";
import { errorText } from "./problems.js";

/** @import {Scene} from "../report.js" */
/** @import {Subject} from "../subjects.js" */
/** @import {Placed, Text, Texts} from "../texts.js" */

const CHUNK_ROWS = 100;
const LONG_HEADER_LINES = 2000;
const NEAR_LINES = 30;
// Of a longer text, only the lines that have code are coloured.
const MOST_COLOURED_LINES = 5000;

/** @type {(...text: unknown[]) => HTMLElement} */
const span = (...text) => html("span", {}, text);

/**
 * The browser lays out only the chunks that can be seen.
 * @type {(kind: string, titles: HTMLElement[], rows: unknown[]) => HTMLElement}
 */
function pane(kind, titles, rows) {
  const chunks = sequence(Math.ceil(rows.length / CHUNK_ROWS)).map((number) =>
    html(
      rows.length > 3 * CHUNK_ROWS ? "div.chunk" : "div",
      {},
      rows.slice(number * CHUNK_ROWS, (number + 1) * CHUNK_ROWS),
    ),
  );
  return html(
    `div.pane.${kind}`,
    { tabindex: 0, "aria-label": kind },
    html("div.rows", {}, html("div.code.head", {}, titles), chunks),
  );
}

/** @type {(subject: Subject, cycles: number | undefined, most: number) => HTMLElement} */
function heat({ launch }, cycles, most) {
  if (!(cycles > 0)) return span();
  return html(
    "span.heat",
    { style: `--share:${(100 * cycles) / most}%` },
    `${((100 * cycles) / launch.cycles).toFixed(1)}%`,
  );
}

/**
 * Of a long header, only the lines near those that the kernel has code from are drawn.
 * @type {(text: Text, withCode: Set<number>) => number[]}
 */
function shownLines(text, withCode) {
  const all = sequence(text.count, 1);
  if (text.before === 0 || text.count <= LONG_HEADER_LINES) return all;
  const near = new Set(
    [...withCode].flatMap((row) => sequence(2 * NEAR_LINES + 1, row - NEAR_LINES)),
  );
  return all.filter((number) => near.has(text.before + number));
}

/**
 * For each row that calls functions: each of them, with its costliest row and its cycles from there.
 * @type {(subject: Subject) => Map<number, Map<string, {row: number, most: number, cycles: number}>>}
 */
function callsByRow({ texts, launch, kernel }) {
  const calls = new Map();
  const records = launch?.lines?.length > 0 ? launch.lines : (kernel.code ?? []);
  for (const record of records) {
    const cycles = "cycles" in record ? record.cycles : 0;
    const rows = texts.rowsOf(record);
    for (const [depth, { function: callee }] of stackOf(record).slice(0, -1).entries()) {
      const caller = rows[depth + 1];
      if (!calls.has(caller)) calls.set(caller, new Map());
      const call = calls.get(caller).get(callee) ?? { row: rows[depth], most: 0, cycles: 0 };
      if (cycles > call.most) Object.assign(call, { row: rows[depth], most: cycles });
      call.cycles += cycles;
      calls.get(caller).set(callee, call);
    }
  }
  return calls;
}

/** @type {(subject: Subject, withCallees: boolean) => HTMLElement} */
function sourcePane(subject, withCallees) {
  const { texts, launch, kernel } = subject;
  const costs = costsByRow(subject, withCallees);
  const calls = callsByRow(subject);
  const errors = grouped(subject.errors, (error) => texts.rowsOf(error)[0]);
  const packing = new Map((kernel.packing ?? []).map((each) => [texts.rowsOf(each)[0], each]));
  const withCode = new Set([
    ...(kernel.code ?? []).flatMap((each) => texts.rowsOf(each)),
    ...packing.keys(),
    ...errors.keys(),
  ]);
  const most = largest([...costs.values()].map((cost) => cost.cycles));
  /** @type {(row: number, number: number, pieces: unknown) => unknown} */
  const rowAt = (row, number, pieces) => {
    const cost = costs.get(row);
    const packed = packing.get(row);
    const remark = launch?.causes
      ? ranked(cost?.causes)[0]?.[0]
      : packed && `${percent(packed.density)}, ${packed.in_slot_t} in t`;
    const callees = [...(calls.get(row) ?? [])].map(([name, call]) =>
      lineChip(
        subject,
        call.row,
        name + (call.cycles ? ` ${percent(call.cycles / launch.cycles)}` : ""),
      ),
    );
    return [
      html(
        errors.has(row) ? "div.code.faulty" : "div.code",
        { "data-line": row, tabindex: withCode.has(row) && 0 },
        span(number),
        heat(subject, cost?.cycles, most),
        html("span.text", {}, pieces),
        html("span.extra", {}, remark),
        html("span.extra", {}, cost?.lanes > 0 && percent(cost.lanes)),
      ),
      callees.some(Boolean) && html("div.under", {}, "↳ inlines ", callees),
      errors
        .get(row)
        ?.map((error) =>
          html("div.under.fault", {}, html("b", {}, error.kind), ": ", errorText(error)),
        ),
    ];
  };
  const rows = [...texts.byHeader.values()].flatMap((text) => {
    const lines = texts.lines.slice(text.before, text.before + text.count);
    const coloured = text.count <= MOST_COLOURED_LINES && highlighted(lines);
    return shownLines(text, withCode).map((number, index, all) => {
      const [row, line] = [text.before + number, lines[number - 1]];
      const pieces = coloured
        ? coloured[number - 1]
        : withCode.has(row)
          ? highlighted([line])
          : line;
      const isAfterGap = all[index - 1] !== number - 1;
      return [
        isAfterGap && texts.byHeader.size > 1 && html("div.mark", {}, text.name),
        rowAt(row, number, pieces),
      ];
    });
  });
  const [cycles, ...extras] = launch?.causes
    ? ["cycles", "mostly", "lanes"]
    : ["", kernel.packing ? "slots filled" : "", ""];
  const titles = [span("line"), span(cycles), span("source")];
  return pane("source", [...titles, ...extras.map((each) => html("span.extra", {}, each))], rows);
}

/** @type {(texts: Texts, record: Placed, position: number) => import("../dom.js").Attributes} */
function pickable(texts, record, position) {
  const [row, ...calls] = texts.rowsOf(record);
  return {
    "data-line": row || false,
    "data-calls": calls.join(" ") || false,
    "data-position": position,
  };
}

/** @type {(code: {names?: string, spill?: string}) => unknown} What it does, in the source's names. */
const namesOf = (code) =>
  code.names && [" ", html(code.spill ? "span.names.spill" : "span.names", {}, code.names)];

/** @type {(subject: Subject) => HTMLElement} */
function machinePane(subject) {
  const { kernel, device, texts } = subject;
  const slots = [
    ...sequence(device.keys["vliw.vector_slots"] ?? 0),
    ...sequence(device.keys["vliw.transcendental_slots"] ?? 0, 4),
  ];
  const costs = instructionCosts(subject);
  const most = largest([...costs.values()].map((cost) => cost.cycles));
  /** @type {(instruction: Results.Instruction) => HTMLElement} */
  const bundle = ({ slots: filled, position }) =>
    html(
      "div.slots",
      {},
      slots.map((number) => {
        const slot = filled.find((each) => each.slot === number);
        return slot
          ? html("span", pickable(texts, slot, position), slot.text, namesOf(slot))
          : html("span.empty");
      }),
    );
  const rows = kernel.code.map((instruction) => {
    const { position, live_vector: vector, live_scalar: scalar } = instruction;
    const cost = costs.get(position);
    const stack = stackOf(instruction);
    const own = instruction.slots
      ? { "data-position": position }
      : pickable(texts, instruction, position);
    return [
      instruction.label && html("div.mark", {}, `${instruction.label}:`),
      html(
        "div.code",
        { ...own, title: cost?.cause },
        html(
          stack[0].header ? "span.elsewhere" : "span",
          { title: stack.map(frameLabel).join(" from ") },
          stack[0].line || "",
        ),
        heat(subject, cost?.cycles, most),
        instruction.slots
          ? bundle(instruction)
          : html("span.text", {}, instruction.text, namesOf(instruction)),
        html("span.extra", {}, slots.length > 0 ? `${vector}R` : `${vector}v ${scalar}s`),
      ),
    ];
  });
  const letters = slots.map((number) => span("xyzwt"[Math.min(number, 4)]));
  const title = slots.length > 0 ? html("div.slots", {}, letters) : span("machine code");
  const titles = [
    span("line"),
    span(costs.size > 0 && "cycles"),
    title,
    html("span.extra", {}, "live"),
  ];
  return pane(slots.length > 0 ? "machine.bundles" : "machine", titles, rows);
}

/**
 * Brings a row to the middle of its pane, unless it can be seen already. Chunks get their real
 * heights as they come into view, so it looks again in the next frames.
 * @type {(pane: HTMLElement, row: Element | null, tries?: number) => void}
 */
function reveal(pane, row, tries = 3) {
  if (!row) return;
  const [outer, inner] = [pane.getBoundingClientRect(), row.getBoundingClientRect()];
  const head = pane.querySelector(".head").clientHeight;
  if (inner.top >= outer.top + head && inner.bottom <= outer.top + pane.clientHeight && tries === 3)
    return;
  pane.scrollTop += inner.top - outer.top - pane.clientHeight / 2;
  if (tries > 0) requestAnimationFrame(() => reveal(pane, row, tries - 1));
}

/** @type {(subject: Subject) => number} Its first error, its costliest line, or else its start. */
function openingRow(subject) {
  const costs = [...costsByRow(subject, false)].sort((a, b) => b[1].cycles - a[1].cycles);
  const [faulty] = subject.errors.map((error) => subject.texts.rowsOf(error)[0]);
  return faulty || costs[0]?.[0] || subject.texts.rowsOf(subject.kernel)[0];
}

/** @type {(scene: Scene) => unknown} */
export function sourceView({ subject, follow }) {
  let source = sourcePane(subject, false);
  const machine = subject.kernel.code && machinePane(subject);
  const withCallees = input({
    type: "checkbox",
    id: "with-callees",
    change: () => {
      const { scrollTop } = source;
      const next = sourcePane(subject, withCallees.checked);
      source.replaceWith(next);
      source = next;
      source.scrollTop = scrollTop;
      light(source);
    },
  });
  let hasOpened = false;
  follow(() => {
    const name = addressed("variable");
    const start = subject.texts.rowsOf(subject.kernel)[0];
    const naming = name ? rowsNaming(subject, name) : [];
    const picked = addressedNumber("line") ?? naming.find((row) => row >= start) ?? naming[0];
    const row = picked ?? (hasOpened ? 0 : openingRow(subject));
    hasOpened = true;
    reveal(source, source.querySelector(`.code[data-line="${row}"]`));
    if (!machine) return;
    const position = addressedNumber("at") ?? instructionsOf(subject, row || -1)[0]?.position;
    const instruction = machine.querySelector(`.code[data-position="${position}"]`);
    machine.querySelector(".current")?.classList.remove("current");
    instruction?.classList.add("current");
    reveal(machine, instruction);
  });
  return [
    note(
      html(
        "span.terms",
        {},
        "“lanes” is the share of a wave that is active, and “live” counts the registers that hold a value. ",
      ),
      subject.launch?.functions &&
        html("label", {}, withCallees, " Add each function's cycles to the lines that call it"),
    ),
    html(
      "div.panes",
      {},
      source,
      machine || note("The machine code was left out, to keep the file small."),
    ),
  ];
}
