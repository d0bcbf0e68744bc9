// The source beside its machine code, with what each line and instruction costs.
import { grouped, heading, html, note, percent, ranked } from "./dom.js";

const CHUNK_ROWS = 100;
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

function sourcePane({ lines, launch, kernel }) {
  const costs = new Map((launch?.lines ?? []).map((cost) => [cost.line, cost]));
  const packing = new Map((kernel.packing ?? []).map((each) => [each.line, each]));
  const withCode = new Set([...(kernel.code ?? []).map((each) => each.line), ...packing.keys()]);
  const most = Math.max(1, ...[...costs.values()].map((cost) => cost.cycles));
  const rows = lines.map((text, index) => {
    const cost = costs.get(index + 1);
    const packed = packing.get(index + 1);
    const remark = launch?.causes
      ? ranked(cost?.causes)[0]?.[0]
      : packed && `${percent(packed.density)}, ${packed.in_slot_t} in t`;
    return html(
      "div.code",
      { "data-line": index + 1, tabindex: withCode.has(index + 1) && 0 },
      span(index + 1),
      heat(cost?.cycles, launch, most),
      span(remark),
      span(cost?.active_lanes > 0 && percent(cost.active_lanes)),
      span(text),
    );
  });
  const titles = launch?.causes
    ? ["cycles", "mostly", "lanes"]
    : ["", kernel.packing ? "slots filled" : "", ""];
  return pane("source", ["line", ...titles, "source"], rows);
}

function machinePane({ kernel, launch, device }) {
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
          ? html("span", { "data-line": slot.line || false }, slot.text)
          : html("span.empty");
      }),
    );
  const rows = kernel.code.map((instruction) => {
    const cost = costs.get(instruction.position);
    const live =
      slots.length > 0
        ? `${instruction.live_vector}R`
        : `${instruction.live_vector}v ${instruction.live_scalar}s`;
    return [
      instruction.label && html("div.mark", {}, `${instruction.label}:`),
      html(
        "div.code",
        { "data-line": (!instruction.slots && instruction.line) || false, title: cost?.cause },
        span(instruction.line || ""),
        heat(cost?.cycles, launch, most),
        span(live),
        instruction.slots ? bundle(instruction) : span(instruction.text),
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
  return [
    heading("Source beside machine code"),
    note(
      "Pick a line to see its instructions, its stalls and the variables in registers there. ",
      "“lanes” is the share of a wave that is active; “live” counts the registers that hold a value.",
    ),
    html(
      "div.panes",
      {},
      sourcePane(subject),
      subject.kernel.code
        ? machinePane(subject)
        : note("The machine code was left out, to keep the file small."),
    ),
  ];
}
