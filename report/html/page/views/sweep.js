// Views of many runs: sweeps and sensitivity.
import { bars, card, fill, heading, html, note, select, table } from "../dom.js";
import { count, duration, grouped, sequence, times } from "../numbers.js";
import { chart, dropCharts } from "./charts.js";

/** @typedef {Partial<Results.SweepPoint>} Point */

const MOST_POINTS = 2000;
const CURVES_AT_A_TIME = 12;

/** @type {(point: Point, keys: string[]) => string} */
const settingsText = (point, keys) =>
  keys.map((key) => `${key} = ${point.settings[key]}`).join(", ");

/** @type {(points: Point[], across: string, others: string[]) => unknown} */
function heatMap(points, across, others) {
  const columns = [...grouped(points, (point) => point.settings[across]).keys()];
  const timed = points.map((point) => point.time_ns).filter((ns) => ns > 0);
  if (timed.length === 0) return null;
  const [fastest, slowest] = [Math.min(...timed), Math.max(...timed)];
  /** @type {(ns: number) => string} */
  const shade = (ns) =>
    `--share:${(55 * Math.log(ns / fastest)) / (Math.log(slowest / fastest) || 1)}%`;
  /** @type {(point?: Point) => HTMLElement} */
  const cell = (point) =>
    point?.time_ns > 0
      ? html(
          "td.shaded",
          { style: shade(point.time_ns), title: point.bound_by },
          point.time_ns === fastest
            ? html("b", {}, `★ ${duration(fastest)}`)
            : duration(point.time_ns),
        )
      : html("td", { title: point?.error }, point?.error ? "failed" : "–");
  // The key is drawn as the cells are, so it holds in either theme.
  const swatches = sequence(5).map((step) =>
    html("i.shaded", { style: shade(fastest * (slowest / fastest) ** (step / 4)) }),
  );
  const rows = [...grouped(points, (point) => settingsText(point, others))].map(([name, row]) =>
    html(
      "tr",
      {},
      html("th", {}, name),
      columns.map((value) => cell(row.find((point) => point.settings[across] === value))),
    ),
  );
  const titles = [across, ...columns].map((value) => html("th", {}, `${value}`));
  return [
    heading("Heat map"),
    html(
      "p.note.heat-key",
      {},
      `★ Fastest, ${duration(fastest)} `,
      html("span.swatches", {}, swatches),
      ` slowest, ${duration(slowest)}`,
    ),
    html("div.scroll", {}, html("table.heatmap", {}, html("tr", {}, titles), rows)),
  ];
}

/** @type {(points: Point[], across: string, others: string[]) => unknown} */
function curves(points, across, others) {
  const labels = [...new Set(points.map((point) => `${point.settings[across]}`))];
  const all = [...grouped(points, (point) => settingsText(point, others))].map(([label, row]) => ({
    label: label || "time",
    data: row.map((point) => ({
      x: `${point.settings[across]}`,
      y: point.time_ns ? point.time_ns / 1000 : null,
    })),
  }));
  const frame = html("div.card");
  /** @type {(page: number) => void} */
  const draw = (page) => {
    dropCharts(frame);
    const series = all.slice(page * CURVES_AT_A_TIME, (page + 1) * CURVES_AT_A_TIME);
    const x = { title: across, type: "category", labels };
    fill(frame, chart({ series, x, y: { title: "time in µs", min: 0 }, tall: true }));
  };
  draw(0);
  const pages = sequence(Math.ceil(all.length / CURVES_AT_A_TIME)).map((page) => {
    const first = page * CURVES_AT_A_TIME;
    return html("option", {}, `${first + 1} to ${Math.min(all.length, first + CURVES_AT_A_TIME)}`);
  });
  const pager = select({ id: "curves", change: () => draw(pager.selectedIndex) }, pages);
  return [
    pages.length > 1 && html("p", {}, html("label", {}, "Curves ", pager, ` of ${all.length}`)),
    frame,
  ];
}

/** @type {(sweep: {keys?: string[], points?: Point[]}) => unknown} */
export function sweepView({ keys, points: all }) {
  const points = all.slice(0, MOST_POINTS);
  const body = html("div");
  /** @type {(across: string) => void} */
  const draw = (across) => {
    const others = keys.filter((key) => key !== across);
    dropCharts(body);
    fill(
      body,
      curves(points, across, others),
      others.length > 0 && heatMap(points, across, others),
    );
  };
  draw(keys[0]);
  const chooser = select(
    { change: () => draw(keys[chooser.selectedIndex]) },
    keys.map((key) => html("option", {}, key)),
  );
  return [
    heading(`A sweep of ${count(all.length)} points`),
    all.length > points.length &&
      note(`These are the first ${count(points.length)}; --csv has all.`),
    keys.length > 1 && html("p", {}, html("label", {}, "Across: ", chooser)),
    body,
    heading("Points"),
    table(
      [...keys, "Time", "Waves per CU", "Bound by"],
      points.map((point) => [
        ...keys.map((key) => `${point.settings[key]}`),
        point.error ? "failed" : duration(point.time_ns),
        point.occupancy?.waves_per_cu,
        point.error ? html("span.text", {}, point.error) : point.bound_by,
      ]),
      "figures",
    ),
  ];
}

/** @type {(sensitivity: Results.Document) => unknown} */
export function sensitivityView({ device, time_ns: time, resources }) {
  /** @type {(title: string, name: "better" | "worse") => HTMLElement} */
  const side = (title, name) =>
    card(
      title,
      bars(
        resources.map((resource) => [resource.name, resource[name].speed ?? 0]),
        times,
      ),
    );
  return [
    heading(`What would speed this up on the ${device}, from ${duration(time)}`),
    html(
      "div.row",
      {},
      side("Speed with twice as much, or half the latency or cost", "better"),
      side("Speed with the opposite change", "worse"),
    ),
  ];
}
