// A kernel's first view: the time, what bounds it, the memory map and the findings.
import { bars, card, heading, html, note, table, worded } from "../dom.js";
import { mapKey, memoryMap } from "../map/map.js";
import { bytes, count, counted, duration, percent, ranked, times } from "../numbers.js";
import { declarationChip, homesOf, stackChips, variableChip } from "../picking.js";
import { kernelProblems, runProblems } from "./problems.js";

/** @import {Scene} from "../report.js" */
/** @import {Subject} from "../subjects.js" */

const MOST_ROWS = 200;
const MOST_BARS = 6;

/** @type {(title: string, figure: string, remark: unknown) => HTMLElement} */
const fact = (title, figure, remark) =>
  html("div.fact", {}, html("h3", {}, title), html("div.figure", {}, figure), note(remark));

/** @type {(subject: Subject) => HTMLElement} */
function facts({ kernel, launch }) {
  const { occupancy, resources } = launch ?? kernel;
  const isFull = occupancy.waves_per_cu >= occupancy.max_waves_per_cu;
  const range = launch?.time_range_ns;
  return html(
    "div.facts",
    {},
    launch &&
      fact("Time", duration(launch.time_ns), range && `likely ${range.map(duration).join(" to ")}`),
    launch?.bound_by && fact("Bound by", launch.bound_by, `${count(launch.cycles)} cycles`),
    fact(
      "Waves per CU",
      `${occupancy.waves_per_cu} of ${occupancy.max_waves_per_cu}`,
      isFull ? "every slot is filled" : `limited by ${occupancy.limited_by}`,
    ),
    fact(
      "Vector registers",
      `${resources.vector_registers}`,
      resources.scratch_bytes > 0
        ? `and ${bytes(resources.scratch_bytes)} of scratch`
        : "no scratch",
    ),
  );
}

/** @type {(subject: Subject) => unknown} */
function launchInWords({ launch, entry, kernel, device }) {
  const { occupancy } = launch ?? kernel;
  const isSampled = launch?.simulated_fraction > 0 && launch.simulated_fraction < 1;
  const sentences = [
    launch?.bound_reason,
    occupancy.advice,
    launch?.cycles > 0 && `Achieved: ${launch.mean_waves_per_cu.toFixed(1)} waves on average.`,
    launch &&
      `${launch.global_size.join(" × ")} work-items in groups of ${launch.group_size.join(" × ")}.`,
    entry?.launches > 1 &&
      `One of ${counted(entry.launches, "launch", "launches")}${entry.time_ns > 0 ? `, which take ${duration(entry.time_ns)} in all` : ""}.`,
    isSampled &&
      `${(100 * launch.simulated_fraction).toPrecision(2)}% of the groups were timed in detail.`,
    launch?.unsure && "The others may be far slower or faster.",
    device.settings.length > 0 && `Changed: ${device.settings.join(", ")}.`,
    ...device.held_fixed,
  ];
  return html("p", {}, sentences.filter(Boolean).join(" "));
}

/** @type {(subject: Subject) => unknown} */
function findings(subject) {
  const { launch } = subject;
  if (!launch?.findings) return null;
  /** @type {(record: Record<string, number>, whole: number) => HTMLElement} */
  const shares = (record, whole) =>
    bars(
      ranked(record)
        .slice(0, MOST_BARS)
        .map(([name, part]) => [name, part / whole]),
      percent,
    );
  return [
    heading("Findings"),
    launch.findings.length === 0 && note("Nothing stands out."),
    launch.findings.map((finding) =>
      html(
        "div.card.finding",
        {},
        html(
          "h3",
          {},
          finding.speedup &&
            html("span.gain", { title: "As fast, when tried without it" }, times(finding.speedup)),
          `${finding.kind} `,
          stackChips(subject, finding),
          finding.variable && variableChip(finding.variable),
        ),
        html("p", {}, worded(finding.message)),
        html("p.cure", {}, worded(finding.cure)),
        !finding.speedup &&
          note(`Not tried; costs an estimated ${percent(finding.cycles / launch.cycles)}.`),
      ),
    ),
    html(
      "div.row",
      {},
      card("The largest causes of cycles", shares(launch.causes, launch.cycles)),
      card("The busiest units, against their peaks", shares(launch.units, 1)),
    ),
  ];
}

/** @type {(subject: Subject) => unknown} */
function functionsTable(subject) {
  const { launch } = subject;
  if (!launch?.functions) return null;
  /** @type {(cycles: number) => string} */
  const share = (cycles) => `${((100 * cycles) / launch.cycles).toFixed(1)}%`;
  return [
    heading("Functions"),
    table(
      ["Function", "With callees", "Alone", "Declared"],
      launch.functions
        .slice(0, MOST_ROWS)
        .map((each) => [
          each.function,
          share(each.cycles),
          share(each.own_cycles),
          declarationChip(subject, each),
        ]),
      "figures",
    ),
    launch.functions.length > MOST_ROWS &&
      note(`The other ${count(launch.functions.length - MOST_ROWS)} are in the JSON.`),
  ];
}

/** @type {(subject: Subject) => unknown} */
function variablesTable(subject) {
  const { variables } = subject;
  return [
    heading("Variables"),
    table(
      ["Variable", "Declared", "Home", "Where", "Why"],
      variables.slice(0, MOST_ROWS).map((variable) => [
        variableChip(variable.name),
        declarationChip(subject, variable),
        homesOf(variable)
          .split(" ")
          .map((word) => [html("span.word", {}, word), " "]),
        variable.detail,
        variable.why,
      ]),
      "prose",
    ),
    variables.length > MOST_ROWS &&
      note(`The other ${count(variables.length - MOST_ROWS)} are in the map.`),
  ];
}

/** @type {(scene: Scene) => unknown} */
export function summaryView({ subject, subjects }) {
  return [
    heading(html("span.name", {}, subject.name), ` on the ${subject.device.product}`),
    kernelProblems(subject),
    runProblems(subject.run, subjects, subject),
    html(
      "div.summary",
      {},
      facts(subject),
      html("div.drawing", { "aria-label": "Memory map" }, memoryMap(subject).node, mapKey(subject)),
      html("div.reading", {}, launchInWords(subject), findings(subject)),
    ),
    functionsTable(subject),
    variablesTable(subject),
  ];
}
