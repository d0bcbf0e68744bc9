// The first view: the time, what bounds it, the memory map and the findings.
import {
  bars,
  bytes,
  card,
  count,
  duration,
  heading,
  html,
  note,
  percent,
  ranked,
  table,
} from "./dom.js";
import { memoryMap } from "./memory_map.js";
import {
  declarationChip,
  declaredRow,
  homesOf,
  lineChip,
  stackChips,
  variableChip,
} from "./picking.js";
import { frameLabel, stackOf } from "./texts.js";

const MOST_ROWS = 200;
const figure = (text) => html("div.figure", {}, text);
const speedupOf = (finding) => `${finding.speedup?.toFixed(2)}×`;

function timeCard({ launch, entry }) {
  const sampled = launch.simulated_fraction > 0 && launch.simulated_fraction < 1;
  return card(
    "Time",
    figure(duration(launch.time_ns)),
    note(
      launch.time_range_ns?.length === 2 &&
        `Likely from ${launch.time_range_ns.map(duration).join(" to ")}. `,
      launch.cycles !== null && `${count(launch.cycles)} cycles for `,
      `${launch.global_size.join(" × ")} work-items in groups of ${launch.group_size.join(" × ")}. `,
      entry.launches > 1 &&
        `One of ${count(entry.launches)} launches${entry.time_ns > 0 ? `, which take ${duration(entry.time_ns)} in all` : ""}. `,
      sampled &&
        `${(100 * launch.simulated_fraction).toPrecision(2)}% of the groups were timed in detail.`,
      launch.unsure && " The others may be far slower or faster.",
    ),
  );
}

function cards(subject) {
  const { kernel, launch } = subject;
  const { occupancy, resources } = launch ?? kernel;
  const isFull = occupancy.waves_per_cu >= occupancy.max_waves_per_cu;
  return html(
    "div.row",
    {},
    launch && timeCard(subject),
    launch?.bound_by && card("Bound by", figure(launch.bound_by), note(launch.bound_reason)),
    card(
      "Occupancy",
      figure(`${occupancy.waves_per_cu} of ${occupancy.max_waves_per_cu} waves`),
      note(
        isFull
          ? "Every wave slot of a compute unit is filled."
          : `Limited by ${occupancy.limited_by}. ${occupancy.advice}`,
        launch?.cycles > 0 && ` Achieved: ${launch.mean_waves_per_cu.toFixed(1)} on average.`,
      ),
    ),
    card(
      "Uses",
      figure(`${resources.vector_registers} registers`),
      note(
        `${bytes(launch?.lds_bytes ?? resources.lds_bytes)} of LDS per group, ${bytes(resources.scratch_bytes)} of scratch per work-item.`,
      ),
    ),
  );
}

/** @type {(run: {findings?: object[]}) => unknown} */
function programFindings(run) {
  if (!run.findings?.length) return null;
  return [
    heading("Findings for the whole program"),
    table(
      ["Speedup", "What", "Cure"],
      run.findings.map((finding) => [speedupOf(finding), finding.message, finding.cure]),
    ),
  ];
}

function findings(launch) {
  if (!launch?.findings) return null;
  const shares = (record, whole) =>
    bars(
      ranked(record)
        .slice(0, 6)
        .map(([name, part]) => [name, part / whole]),
    );
  return [
    heading("Findings"),
    launch.findings.length === 0
      ? note("Nothing stands out.")
      : table(
          ["Speedup", "Where", "What", "Cure"],
          launch.findings.map((finding) => [
            finding.speedup
              ? speedupOf(finding)
              : `Not tried; costs an estimated ${percent(finding.cycles / launch.cycles)}`,
            [stackChips(finding), finding.variable && variableChip({ name: finding.variable })],
            finding.message,
            finding.cure,
          ]),
        ),
    html(
      "div.row",
      { style: "margin-top:0.8rem" },
      card("Where the cycles go", shares(launch.causes, launch.cycles)),
      card("Each unit's share of its peak", shares(launch.units, 1)),
    ),
  ];
}

/** @type {(subject: {launch?: object}) => unknown} */
function functionsTable({ launch }) {
  if (!launch?.functions) return null;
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
          lineChip(declaredRow(each)),
        ]),
    ),
    launch.functions.length > MOST_ROWS &&
      note(`The other ${count(launch.functions.length - MOST_ROWS)} are in the JSON.`),
  ];
}

function variablesTable({ variables }) {
  return [
    heading("Variables"),
    table(
      ["Variable", "Declared", "Home", "Where", "Why"],
      variables
        .slice(0, MOST_ROWS)
        .map((variable) => [
          variableChip(variable),
          declarationChip(variable),
          homesOf(variable),
          variable.detail,
          variable.why,
        ]),
    ),
    variables.length > MOST_ROWS &&
      note(`The other ${count(variables.length - MOST_ROWS)} are in the map.`),
  ];
}

export function errorList(run) {
  return [
    run.error && html("p.error", {}, `This run failed: ${run.error}`),
    (run.errors ?? [])
      .slice(0, MOST_ROWS)
      .map((error) =>
        html(
          "p.error",
          {},
          html(
            "b",
            {},
            error.kernel
              ? `${error.kind} in ${error.kernel}, ${stackOf(error).map(frameLabel).join(" from ")}: `
              : `${error.kind} in the host's commands: `,
          ),
          error.message,
          error.launch && ` (launch ${error.launch})`,
        ),
      ),
  ];
}

export function summaryView(subject) {
  const { device, kernel, launch, run } = subject;
  return [
    heading(`${kernel.kernel} on the ${device.product}`),
    errorList(run),
    device.settings.length > 0 &&
      note(`Changed: ${device.settings.join(", ")}. ${device.held_fixed.join(" ")}`),
    kernel.unknown_opcodes &&
      html(
        "p.error",
        {},
        `clscope does not know the cost of ${kernel.unknown_opcodes.join(", ")}, so this kernel's time may be wrong.`,
      ),
    ...(launch?.inconsistencies ?? []).map((fault) =>
      html(
        "p.error",
        {},
        `clscope's model contradicts itself, so this time may be wrong. ${fault}`,
      ),
    ),
    run.kernels_left_out > 0 &&
      note(
        `${count(run.kernels_left_out)} shorter kernels are left out of this page; --json has all.`,
      ),
    cards(subject),
    heading("Memory map"),
    memoryMap(subject),
    findings(launch),
    programFindings(run),
    functionsTable(subject),
    variablesTable(subject),
  ];
}
