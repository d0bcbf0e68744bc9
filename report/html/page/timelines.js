// Things over time: the waves of one compute unit, and the commands of queues and engines.
import { bytes, count, duration, grouped, heading, html, note, svg } from "./dom.js";

const WIDTH = 1240;
const MOST_WAVES = 80;

// Shapes differ in height as well as in colour.
const STATES = [
  {
    name: "computing",
    text: "computing, or queueing to",
    height: 1,
    causes: ["alu", "scalar", "dependency", "branch"],
  },
  { name: "near", text: "waiting for LDS", height: 0.55, causes: ["lds", "bank-conflict"] },
  {
    name: "far",
    text: "waiting for memory",
    height: 0.22,
    causes: ["memory-latency", "memory-queue", "scalar-memory", "atomic", "instruction-fetch"],
  },
  { name: "idle", text: "at a barrier, starting, or changing clause", height: 0.7, causes: [] },
];
const stateOf = (cause) => STATES.find((state) => state.causes.includes(cause)) ?? STATES.at(-1);

// `draw` gets an item, its left edge and width, and the top of its row.
function gantt({ rows, rowHeight, margin, wording, draw, label }) {
  const items = [...rows.values()].flat();
  const first = items.reduce((least, item) => Math.min(least, item.start), Infinity);
  const length = items.reduce((most, item) => Math.max(most, item.end - first), 1);
  const x = (time) => margin + ((time - first) / length) * (WIDTH - margin - 10);
  const height = rows.size * rowHeight + 28;
  const ticks = [0, 1, 2, 3, 4].map((quarter) => first + (length * quarter) / 4);
  return svg(
    "svg",
    { viewBox: `0 0 ${WIDTH} ${height}`, role: "img", "aria-label": label },
    ticks.map((time, index) => [
      svg("line", { x1: x(time), x2: x(time), y1: 16, y2: height }),
      svg(
        "text",
        { x: x(time), y: 12, "text-anchor": index === 4 ? "end" : "middle" },
        wording(time),
      ),
    ]),
    [...rows].map(([name, row], index) => {
      const top = 22 + index * rowHeight;
      return [
        svg("text", { x: 4, y: top + rowHeight / 2 + 3 }, name),
        row.map((item) =>
          draw(item, x(item.start), Math.max(0.6, x(item.end) - x(item.start)), top),
        ),
      ];
    }),
  );
}

const stateShape = (state, attributes, top, ...children) =>
  svg(
    "rect",
    {
      class: state.name,
      y: top + 5 * (1 - state.height),
      height: 10 * state.height,
      ...attributes,
    },
    children,
  );

export function wavesView({ launch, kernel, texts }) {
  const rows = new Map();
  const rowOf = (line) => {
    if (!rows.has(line)) rows.set(line, texts.rowNear(kernel.stack?.[0].file, line, kernel.kernel));
    return rows.get(line);
  };
  const spans = launch.details.waves
    .filter(([wave]) => wave < MOST_WAVES)
    .map(([wave, simd, group, start, end, cause, line]) => ({
      wave,
      simd,
      group,
      start,
      end,
      cause,
      line,
    }))
    .sort((a, b) => a.simd - b.simd || a.wave - b.wave);
  const draw = (span, x, width, top) =>
    stateShape(
      stateOf(span.cause),
      { x, width, "data-line": rowOf(span.line) || false },
      top,
      svg(
        "title",
        {},
        `${span.cause} at line ${span.line}: ${count(span.end - span.start)} cycles`,
      ),
    );
  return [
    heading("Waves over time"),
    note(
      "The first waves of one compute unit. Latency is hidden where some wave of a SIMD is computing while the others wait, and exposed where all of them wait.",
    ),
    html(
      "p.key",
      {},
      STATES.map((state) => [
        svg("svg", { viewBox: "0 0 24 10" }, stateShape(state, { width: 24 }, 0)),
        state.text,
      ]),
    ),
    gantt({
      rows: grouped(spans, (span) => `SIMD ${span.simd}, group ${span.group}, wave ${span.wave}`),
      rowHeight: 13,
      margin: 200,
      wording: (cycles) => `${count(cycles)} cycles`,
      draw,
      label: "Waves over time",
    }),
  ];
}

export function timelineView({ run }) {
  const items = run.timeline
    .flatMap((command) => {
      const item = { ...command, start: command.start_ns, end: command.end_ns };
      const device = `GPU ${run.devices[command.device_index]?.number ?? 0}`;
      const queue = command.queue === undefined ? "driver's copies" : `queue ${command.queue}`;
      return [
        { ...item, row: `${device}: ${queue}` },
        command.engine && { ...item, row: `${device} engine: ${command.engine}` },
      ];
    })
    .filter(Boolean)
    .sort((a, b) => a.row.localeCompare(b.row, "en", { numeric: true }));
  const draw = (item, x, width, top) => [
    svg(
      "rect",
      { class: item.direction ? "job transfer" : "job", x, width, y: top + 3, height: 22 },
      svg(
        "title",
        {},
        `${item.name}: ${duration(item.end - item.start)}${item.direction ? `, ${bytes(item.bytes)} ${item.direction}` : ""}`,
      ),
    ),
    width > 7 * item.name.length + 6 &&
      svg("text", { x: x + 4, y: top + 18, "pointer-events": "none" }, item.name),
  ];
  return [
    heading("Queues and engines"),
    note(
      "Each command stands in its queue and in the engine that carried it. Kernels have solid frames, and transfers dashed ones. ",
      run.command_count > run.timeline.length &&
        `These are the first ${count(run.timeline.length)} of ${count(run.command_count)}; --trace has all.`,
    ),
    gantt({
      rows: grouped(items, (item) => item.row),
      rowHeight: 28,
      margin: 170,
      wording: duration,
      draw,
      label: "Commands over time",
    }),
  ];
}
