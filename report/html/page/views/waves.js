// The waves of one compute unit over time.
import { heading, html, note, svg } from "../dom.js";
import { count, grouped, largest } from "../numbers.js";
import { zoomable } from "../zoom.js";

/** @import {Attributes} from "../dom.js" */
/** @import {Scene} from "../report.js" */

const MOST_WAVES = 80;
const ROW_HEIGHT = 13;

/** @typedef {{name: string, text: string, height: number, causes: string[]}} State */

/** @type {State[]} Shapes differ in height as well as in colour. */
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

/** @type {(cause: string) => State} */
const stateOf = (cause) => STATES.find((state) => state.causes.includes(cause)) ?? STATES.at(-1);

/** @type {(state: State, attributes: Attributes, top: number, ...children: unknown[]) => SVGElement} */
const stateShape = (state, attributes, top, ...children) =>
  svg(
    `rect.${state.name}`,
    { y: top + 5 * (1 - state.height), height: 10 * state.height, ...attributes },
    children,
  );

/** @type {(scene: Scene) => unknown} */
export function wavesView({ subject: { launch, kernel, texts } }) {
  const all = launch.details.waves.map(([wave, simd, group, start, end, cause, line]) => ({
    wave,
    simd,
    group,
    start,
    end,
    cause,
    line,
  }));
  const spans = all
    .filter(({ wave }) => wave < MOST_WAVES)
    .sort((a, b) => a.simd - b.simd || a.wave - b.wave);
  const rowOfLine = new Map(
    [...new Set(spans.map(({ line }) => line))].map((line) => [
      line,
      texts.rowNear(kernel.stack?.[0].file, line, kernel.kernel),
    ]),
  );
  const waves = [...grouped(spans, ({ wave }) => wave).values()];
  const picture = zoomable({
    label: "Waves over time",
    first: Math.min(...spans.map(({ start }) => start)),
    last: largest(spans.map(({ end }) => end)),
    narrowest: 16,
    margin: (width) => (width < 600 ? 56 : 190),
    wording: count,
    draw: ({ x, from, to, left, top }) => ({
      bottom: top + waves.length * ROW_HEIGHT,
      shapes: waves.map((own, index) => {
        const [{ simd, group, wave }] = own;
        const y = top + index * ROW_HEIGHT;
        const name = `SIMD ${simd}${left > 100 ? `, group ${group}, wave ${wave}` : ""}`;
        return [
          svg("text", { x: 4, y: y + 9 }, name),
          own
            .filter(({ start, end }) => end > from && start < to)
            .map(({ start, end, cause, line }) =>
              stateShape(
                stateOf(cause),
                {
                  x: x(start),
                  width: Math.max(0.6, x(end) - x(start)),
                  "data-line": rowOfLine.get(line) || false,
                },
                y,
                svg("title", {}, `${cause} at line ${line}: ${count(end - start)} cycles`),
              ),
            ),
        ];
      }),
    }),
  });
  return [
    heading("Waves over time, in cycles"),
    note(
      `The first ${count(waves.length)} waves of one compute unit, for as long as they were recorded. `,
      "Latency is hidden where some wave of a SIMD is computing while the others wait, and exposed where all of them wait.",
    ),
    html(
      "p.key",
      {},
      STATES.map((state) =>
        html(
          "span",
          {},
          svg("svg", { viewBox: "0 0 24 10" }, stateShape(state, { width: 24 }, 0)),
          state.text,
        ),
      ),
    ),
    picture.node,
  ];
}
