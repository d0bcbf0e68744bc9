// A program's first view: where its time goes, kernel by kernel.
import { go } from "../address.js";
import { heading, html, meter, note, table, worded } from "../dom.js";
import { count, counted, duration, grouped, percent, sum, times } from "../numbers.js";
import { NO_PICK } from "../picking.js";
import { runProblems } from "./problems.js";

/** @import {Scene} from "../report.js" */
/** @import {Subject} from "../subjects.js" */

/** @type {(subject: Subject) => HTMLElement} */
const link = ({ name, column }) =>
  html("button.link", { click: () => go({ ...NO_PICK, kernel: name, column, view: null }) }, name);

/** @type {(subject: Subject) => string} */
function waves({ launch, kernel }) {
  const { occupancy } = launch ?? kernel;
  return `${occupancy.waves_per_cu} of ${occupancy.max_waves_per_cu}`;
}

/** @type {(subjects: Subject[]) => HTMLElement} */
const compiledTable = (subjects) =>
  table(
    ["Kernel", "Waves per CU", "Vector registers", "LDS bytes", "Scratch bytes", "Instructions"],
    subjects.map((each) => [
      link(each),
      waves(each),
      each.kernel.resources.vector_registers,
      count(each.kernel.resources.lds_bytes),
      count(each.kernel.resources.scratch_bytes),
      count(each.kernel.instructions),
    ]),
    "figures",
  );

/** @type {(subjects: Subject[]) => HTMLElement} */
function launchedTable(subjects) {
  const { time_split: split, time_ns: total } = subjects[0].run;
  const whole = split ? sum([split.kernel_ns, split.transfer_ns, split.idle_ns]) : total;
  /** @type {(ns: number) => unknown[]} */
  const timeCells = (ns) =>
    ns > 0 ? [duration(ns), [meter(ns / whole), ` ${percent(ns / whole)}`]] : ["not timed", ""];
  const rows = subjects.map((each) => {
    const [finding] = each.launch.findings ?? [];
    return [
      link(each),
      ...timeCells(each.entry.time_ns),
      count(each.entry.launches),
      each.launch.bound_by,
      waves(each),
      each.errors.length > 0
        ? html("b.bad", {}, counted(each.errors.length, "error"))
        : finding && `${finding.kind}${finding.speedup ? `, ${times(finding.speedup)}` : ""}`,
    ];
  });
  for (const [name, ns] of Object.entries({
    "Transfers alone": split?.transfer_ns,
    Idle: split?.idle_ns,
  })) {
    if (ns > 0) rows.push([html("i", {}, name), ...timeCells(ns), "", "", "", ""]);
  }
  const headings = ["Kernel", "Time", "Share", "Launches", "Bound by", "Waves per CU", "Look at"];
  return table(headings, rows, "figures");
}

/** @type {(scene: Scene) => unknown} */
export const kernelsView = ({ subjects, runs }) =>
  runs.map((run) => {
    const own = subjects.filter((each) => each.run === run);
    return [
      runProblems(run, subjects),
      [...grouped(own, (each) => each.column).values()].map((column) => [
        heading(`${counted(column.length, "kernel")} on ${run.label ?? `the ${column[0].label}`}`),
        run.summary ? launchedTable(column) : compiledTable(column),
      ]),
      run.kernels_left_out > 0 &&
        note(
          `${count(run.kernels_left_out)} shorter kernels are left out of this page; --json has all.`,
        ),
      run.findings?.length > 0 && [
        heading("Findings for the whole program"),
        run.findings.map(({ speedup, kind, message, cure }) =>
          html(
            "div.card.finding",
            {},
            html("h3", {}, html("span.gain", {}, times(speedup)), kind),
            html("p", {}, worded(message)),
            html("p.cure", {}, worded(cure)),
          ),
        ),
      ],
    ];
  });
