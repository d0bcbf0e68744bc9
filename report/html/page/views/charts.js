// Charts, drawn by Chart.js: occupancy against what limits it, and the roofline.
import { card, heading, html, note } from "../dom.js";

/** @import {Scene} from "../report.js" */
/** @import {Subject} from "../subjects.js" */

/** @typedef {{title: string} & Record<string, unknown>} Axis With any options of Chart.js. */

const MARKERS = ["circle", "rect", "triangle", "rectRot", "cross", "star"];
const DASHES = [[], [7, 4], [2, 3], [10, 3, 2, 3]];

/** @type {(name: string) => string} A canvas cannot read the theme's colours itself. */
function colour(name) {
  const probe = document.body.appendChild(html("span", { style: `color:var(--${name})` }));
  const value = getComputedStyle(probe).color;
  probe.remove();
  return value;
}

/**
 * Series differ in marker and dash as well as in colour.
 * @type {(options: {series: object[], x: Axis, y: Axis, tall?: boolean}) => HTMLElement}
 */
export function chart({ series, x, y, tall = false }) {
  const canvas = html("canvas", { role: "img", "aria-label": `${y.title} against ${x.title}` });
  const colours = ["accent", "warm", "good", "faint", "ink"].map(colour);
  /** @type {(axis: Axis) => object} */
  const axis = ({ title, ...rest }) => ({
    type: "linear",
    title: { display: true, text: title },
    ...rest,
  });
  const datasets = series.map((each, index) => ({
    borderColor: colours[index % colours.length],
    backgroundColor: colours[index % colours.length],
    pointStyle: MARKERS[index % MARKERS.length],
    borderDash: DASHES[index % DASHES.length],
    pointRadius: 4,
    ...each,
  }));
  Chart.defaults.color = colour("ink");
  Chart.defaults.borderColor = colour("well");
  // Once the canvas is in the page, and has its size.
  queueMicrotask(
    () =>
      canvas.isConnected &&
      new Chart(canvas, {
        type: "line",
        data: { datasets },
        options: {
          animation: false,
          maintainAspectRatio: false,
          scales: { x: axis(x), y: axis(y) },
          plugins: { legend: { display: series.length > 1, labels: { usePointStyle: true } } },
        },
      }),
  );
  return html(
    tall ? "div.chart.tall" : "div.chart",
    { style: `--series:${series.length}` },
    canvas,
  );
}

/** @type {(root: Element) => void} Chart.js keeps a chart until it is told to let go. */
export function dropCharts(root) {
  for (const canvas of root.querySelectorAll("canvas")) Chart.getChart(canvas)?.destroy();
}

/** @type {(x: number, y: number) => object} */
const here = (x, y) => ({
  label: "this kernel",
  data: [{ x, y }],
  pointRadius: 8,
  showLine: false,
  borderDash: [],
  clip: false,
  order: -1,
});

/** @type {(subject: Subject) => HTMLElement} */
function occupancyCharts({ kernel }) {
  /** @type {[keyof Results.OccupancyCurves, string, number][]} */
  const curves = [
    ["vector_registers", "vector registers", kernel.resources.vector_registers],
    ["lds_bytes", "LDS bytes per group", kernel.group_lds_bytes],
    ["group_size", "work-items per group", kernel.work_items_per_group],
  ];
  return html(
    "div.row",
    {},
    curves.map(([key, title, value]) =>
      card(
        `Against ${title}`,
        chart({
          series: [
            {
              label: "occupancy",
              data: kernel.occupancy_curves[key].map(([x, y]) => ({ x, y })),
              stepped: true,
              pointRadius: 0,
            },
            here(value, kernel.occupancy.waves_per_cu),
          ],
          x: {
            title,
            ticks: { maxTicksLimit: 5 },
            min: 0,
            max: kernel.occupancy_curves[key].at(-1)?.[0],
          },
          y: { title: "waves per CU", min: 0, suggestedMax: kernel.occupancy.max_waves_per_cu + 2 },
        }),
      ),
    ),
  );
}

/** @type {(subject: Subject) => unknown} */
function roofline({ launch, device }) {
  const moved = launch.counters.vram_read_bytes + launch.counters.vram_write_bytes;
  if (!(launch.flops > 0 && moved > 0))
    return note("This launch has no floating-point work, or no traffic to video memory.");
  const intensity = launch.flops / moved;
  const ridge = device.fp32_gflops / device.bandwidth_gbs;
  const corners = [Math.min(intensity, ridge) / 16, ridge, Math.max(intensity, ridge) * 16];
  const roof = corners.map((x) => ({
    x,
    y: Math.min(device.fp32_gflops, x * device.bandwidth_gbs),
  }));
  /** @type {{callback: (value: number) => number | undefined}} */
  const ticks = { callback: (value) => (Number.isInteger(Math.log10(value)) ? value : undefined) };
  return [
    note("Under the slope, memory bandwidth is the limit; under the flat roof, the fp32 peak is."),
    html(
      "div.card",
      {},
      chart({
        series: [
          { label: "the card's limit", data: roof, pointRadius: 0 },
          here(intensity, launch.flops / launch.time_ns),
        ],
        x: { title: "operations per byte of video memory", type: "logarithmic", ticks },
        y: { title: "GFLOPS", type: "logarithmic", ticks },
      }),
    ),
  ];
}

/** @type {(scene: Scene) => unknown} */
export function chartsView({ subject }) {
  return [
    heading("Occupancy"),
    note("Each chart changes one need of the kernel and keeps the others."),
    occupancyCharts(subject),
    subject.launch?.causes && [heading("Roofline"), roofline(subject)],
  ];
}
