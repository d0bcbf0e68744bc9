// Views of several runs: comparisons, sweeps and sensitivity.
import { chart, dropCharts } from "./charts.js";
import { bars, bytes, card, count, duration, grouped, heading, html, note, table } from "./dom.js";
import { memoryMap } from "./memory_map.js";
import { homesOf, variableChip } from "./picking.js";

const MOST_COLUMNS = 6;
const MOST_POINTS = 2000;
const speed = (factor) => (Number.isFinite(factor) && factor > 0 ? `${factor.toFixed(2)}×` : "–");

export function comparisonView(subject, subjects) {
  const columns = subjects
    .filter((each) => each.kernel.kernel === subject.kernel.kernel)
    .slice(0, MOST_COLUMNS);
  const labels = columns.map((each) => each.column);
  const row = (name, cell) => [name, ...columns.map(cell)];
  const isTimed = columns.every((each) => each.launch?.causes);
  const causes = isTimed ? new Set(columns.flatMap((each) => Object.keys(each.launch.causes))) : [];
  const homes = [
    ...new Set(columns.flatMap((each) => each.variables.map((variable) => variable.name))),
  ]
    .map((name) =>
      row(
        variableChip({ name }),
        (each) =>
          [
            ...new Set(each.variables.filter((variable) => variable.name === name).map(homesOf)),
          ].join("; ") || "–",
      ),
    )
    .filter(([, first, ...rest]) => rest.some((cell) => cell !== first));
  return [
    heading(`${subject.kernel.kernel}, side by side`),
    html(
      "div.row",
      {},
      html(
        "div.card",
        {},
        table(
          ["", ...labels],
          [
            ...(isTimed
              ? [
                  row("Time", (each) => html("b", {}, duration(each.entry.time_ns))),
                  row("Speed", (each) => speed(columns[0].entry.time_ns / each.entry.time_ns)),
                  row("Bound by", (each) => each.launch.bound_by),
                ]
              : []),
            row(
              "Waves per CU",
              (each) =>
                `${each.kernel.occupancy.waves_per_cu} of ${each.kernel.occupancy.max_waves_per_cu}`,
            ),
            row("Vector registers", (each) => each.kernel.resources.vector_registers),
            row("LDS", (each) => bytes(each.kernel.resources.lds_bytes)),
            row("Scratch", (each) => bytes(each.kernel.resources.scratch_bytes)),
          ],
        ),
      ),
      isTimed &&
        html(
          "div.card",
          {},
          table(
            ["Time by cause", ...labels],
            [...causes].map((cause) =>
              row(cause, (each) =>
                duration(
                  (each.entry.time_ns * (each.launch.causes[cause] ?? 0)) / each.launch.cycles,
                ),
              ),
            ),
          ),
        ),
    ),
    columns.map((each) => [heading(`Memory map: ${each.column}`), memoryMap(each)]),
    heading("Variables whose home differs"),
    homes.length > 0
      ? table(["Variable", ...labels], homes.slice(0, MOST_POINTS))
      : note("There is none."),
  ];
}

const settingsText = (point, keys) =>
  keys.map((key) => `${key} = ${point.settings[key]}`).join(", ");

function heatMap(points, across, others) {
  const columns = [...grouped(points, (point) => point.settings[across]).keys()];
  const times = points.filter((point) => point.time_ns > 0).map((point) => Math.log(point.time_ns));
  const [low, high] = [Math.min(...times), Math.max(...times)];
  const cell = (point) =>
    point?.time_ns > 0
      ? html(
          "td",
          {
            style: `--share:${(55 * (Math.log(point.time_ns) - low)) / (high - low || 1)}%`,
            title: point.bound_by,
          },
          Math.log(point.time_ns) === low
            ? html("b", {}, `★ ${duration(point.time_ns)}`)
            : duration(point.time_ns),
        )
      : html("td", { title: point?.error }, point?.error ? "failed" : "–");
  return html(
    "div.scroll",
    {},
    html(
      "table.heatmap",
      {},
      html(
        "tr",
        {},
        [across, ...columns].map((value) => html("th", {}, `${value}`)),
      ),
      [...grouped(points, (point) => settingsText(point, others))].map(([name, row]) =>
        html(
          "tr",
          {},
          html("th", {}, name),
          columns.map((value) => cell(row.find((point) => point.settings[across] === value))),
        ),
      ),
    ),
  );
}

function curves(points, across, others) {
  const labels = [...new Set(points.map((point) => `${point.settings[across]}`))];
  const series = [...grouped(points, (point) => settingsText(point, others))]
    .slice(0, 12)
    .map(([label, row]) => ({
      label: label || "time",
      data: row.map((point) => ({
        x: `${point.settings[across]}`,
        y: point.time_ns ? point.time_ns / 1000 : null,
      })),
    }));
  return html(
    "div.card",
    {},
    chart({
      series,
      x: { title: across, type: "category", labels },
      y: { title: "time in µs", min: 0 },
      tall: true,
    }),
  );
}

export function sweepView({ keys, points: all }) {
  const points = all.slice(0, MOST_POINTS);
  const body = html("div");
  const draw = (across) => {
    const others = keys.filter((key) => key !== across);
    dropCharts();
    body.replaceChildren(
      html(
        "div",
        {},
        curves(points, across, others),
        others.length > 0 && [
          heading("Heat map"),
          note("Darker is slower; a star marks the fastest."),
          heatMap(points, across, others),
        ],
      ),
    );
  };
  draw(keys[0]);
  return [
    heading(`A sweep of ${count(all.length)} points`),
    all.length > points.length && note(`These are the first ${count(points.length)}.`),
    html(
      "p",
      {},
      html(
        "label",
        {},
        "Across: ",
        html(
          "select",
          { change: (event) => draw(event.target.value) },
          keys.map((key) => html("option", {}, key)),
        ),
      ),
    ),
    body,
    heading("Points"),
    table(
      [...keys, "Time", "Waves per CU", "Bound by"],
      points.map((point) => [
        ...keys.map((key) => `${point.settings[key]}`),
        point.error ? "failed" : duration(point.time_ns),
        point.occupancy?.waves_per_cu,
        point.error ?? point.bound_by,
      ]),
    ),
  ];
}

export function sensitivityView({ device, time_ns: time, resources }) {
  const side = (title, name) =>
    card(
      title,
      bars(
        resources.map((resource) => [resource.name, resource[name].speed ?? 0]),
        speed,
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
