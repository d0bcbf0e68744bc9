// Reads the results, and draws whichever view is chosen.
import { accessView } from "./access.js";
import { chartsView, dropCharts } from "./charts.js";
import { duration, heading, html } from "./dom.js";
import { pickWithin, revealPick, showPick } from "./picking.js";
import { sourceView } from "./source.js";
import { comparisonView, sensitivityView, sweepView } from "./studies.js";
import { errorList, summaryView } from "./summary.js";
import { restoreStacks, Texts } from "./texts.js";
import { timelineView, wavesView } from "./timelines.js";

const results = JSON.parse(document.getElementById("results").textContent);
const textsBySource = new Map();

// A subject is one kernel on one card, with one of its launches if it ran.
function subjectsOf(run) {
  const make = (kernel, entry) => {
    const source = run.sources[kernel.source_index];
    const key = JSON.stringify([source.text, source.headers]);
    if (!textsBySource.has(key)) textsBySource.set(key, new Texts(source));
    const texts = textsBySource.get(key);
    restoreStacks(kernel.code ?? []);
    texts.learn([kernel, ...(kernel.code ?? []), ...(entry?.example.lines ?? [])]);
    const device = run.devices[kernel.device_index];
    return {
      run,
      kernel,
      entry,
      device,
      launch: entry?.example,
      variables: (entry?.example ?? kernel).variables,
      texts,
      lines: texts.lines,
      column: run.label ?? device.product,
    };
  };
  if (run.command === "inspect") return run.kernels.map((kernel) => make(kernel));
  return (run.summary ?? []).map((entry) => make(run.kernels[entry.example.kernel_index], entry));
}

const subjects = (results.runs ?? [results]).flatMap(subjectsOf);
const isComparison =
  results.command === "compare" || (results.command === "inspect" && results.devices.length > 1);
const VIEWS = [
  {
    name: "Comparison",
    draw: (subject) => [results.runs?.map(errorList), comparisonView(subject, subjects)],
    fits: () => isComparison,
  },
  { name: "Summary", draw: summaryView, fits: () => true },
  { name: "Source", draw: sourceView, fits: () => true },
  { name: "Access", draw: accessView, fits: ({ launch }) => launch?.details?.accesses.length > 0 },
  { name: "Waves", draw: wavesView, fits: ({ launch }) => launch?.details?.waves.length > 0 },
  { name: "Timeline", draw: timelineView, fits: ({ run }) => run.timeline?.length > 0 },
  { name: "Charts", draw: chartsView, fits: ({ kernel }) => kernel.occupancy_curves },
];

const chooser = document.getElementById("subject");
let chosenView = null;

function drawWithoutSubject() {
  if (results.command === "sweep") return sweepView(results);
  if (results.command === "sensitivity") return sensitivityView(results);
  return [heading("No kernel was launched"), (results.runs ?? [results]).map(errorList)];
}

function show() {
  const subject = subjects[chooser.selectedIndex];
  const views = subject ? VIEWS.filter((each) => each.fits(subject)) : [];
  const view = views.includes(chosenView) ? chosenView : views[0];
  const choose = (next) => {
    chosenView = next;
    show();
    document.querySelector("[aria-current=true]").focus();
  };
  document
    .getElementById("tabs")
    .replaceChildren(
      ...views.map((each) =>
        html(
          "button",
          { type: "button", "aria-current": `${each === view}`, click: () => choose(each) },
          each.name,
        ),
      ),
    );
  dropCharts();
  pickWithin(subject);
  document
    .getElementById("view")
    .replaceChildren(html("div", {}, subject ? view.draw(subject) : drawWithoutSubject()));
  showPick();
  revealPick(null);
}

for (const { kernel, column, entry } of subjects) {
  chooser.append(
    html(
      "option",
      {},
      `${kernel.kernel}, ${column}${entry?.time_ns > 0 ? `: ${duration(entry.time_ns)}` : ""}`,
    ),
  );
}
chooser.hidden = subjects.length < 2;
document.getElementById("picked").hidden = subjects.length === 0;
chooser.addEventListener("change", show);
document.getElementById("theme").addEventListener("click", () => {
  const { style } = document.documentElement;
  const isDark = style.colorScheme
    ? style.colorScheme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
  show();
});
if (subjects.length > 0) document.title = `${subjects[0].kernel.kernel} – clscope`;
show();
