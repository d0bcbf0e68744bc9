// One build of a kernel in several columns: on several cards, or before and after an edit.
import { heading, html, note, table } from "../dom.js";
import { heaviestPath, mapKey, memoryMap } from "../map/map.js";
import { bytes, count, duration, times } from "../numbers.js";
import { homesOf } from "../picking.js";
import { counterparts } from "../subjects.js";
import { runProblems } from "./problems.js";

/** @import {Scene} from "../report.js" */
/** @import {Subject} from "../subjects.js" */

const MOST_ROWS = 2000;

/** @type {(subject: Subject, name: string) => string} */
const homesIn = ({ variables }, name) =>
  [...new Set(variables.filter((each) => each.name === name).map(homesOf))].join("; ");

/** @type {(columns: Subject[]) => string[]} The variables whose home is not the same in all. */
export const movedVariables = (columns) =>
  [...new Set(columns.flatMap((each) => each.variables.map(({ name }) => name)))].filter((name) =>
    columns.some((each) => homesIn(each, name) !== homesIn(columns[0], name)),
  );

/** @type {(columns: Subject[]) => unknown} */
function figures(columns) {
  const labels = columns.map((each) => each.label);
  /** @type {(name: string, cell: (subject: Subject) => unknown) => unknown[]} */
  const row = (name, cell) => [name, ...columns.map(cell)];
  const isTimed = columns.every((each) => each.launch?.causes);
  const timed = () => [
    row("Time", (each) => html("b", {}, duration(each.entry.time_ns))),
    row("Speed", (each) => times(columns[0].entry.time_ns / each.entry.time_ns)),
    row("Bound by", (each) => each.launch.bound_by),
  ];
  const needs = [
    row("Waves per CU", ({ launch, kernel }) => {
      const { occupancy } = launch ?? kernel;
      return `${occupancy.waves_per_cu} of ${occupancy.max_waves_per_cu}`;
    }),
    row("Vector registers", (each) => each.kernel.resources.vector_registers),
    row("LDS", (each) => bytes(each.launch?.lds_bytes ?? each.kernel.resources.lds_bytes)),
    row("Scratch", (each) => bytes(each.kernel.resources.scratch_bytes)),
  ];
  const causes = () =>
    [...new Set(columns.flatMap((each) => Object.keys(each.launch.causes)))].map((cause) =>
      row(cause, ({ entry, launch }) =>
        launch.causes[cause]
          ? duration((entry.time_ns * launch.causes[cause]) / launch.cycles)
          : "–",
      ),
    );
  return [
    table(["", ...labels], [...(isTimed ? timed() : []), ...needs], "figures"),
    isTimed && table(["Time by cause", ...labels], causes(), "figures"),
  ].map((each) => each && html("div.card", {}, each));
}

/** @type {(columns: Subject[]) => unknown} */
function homesTable(columns) {
  const names = movedVariables(columns);
  if (names.length === 0) return note("There is none.");
  /** @type {(name: string, subject: Subject) => unknown} */
  const cell = (name, subject) =>
    homesIn(subject, name)
      ? html(
          "button.link",
          { "data-variable": name, "data-column": subject.column },
          homesIn(subject, name),
        )
      : "–";
  return [
    table(
      ["Variable", ...columns.map((each) => each.label)],
      names
        .slice(0, MOST_ROWS)
        .map((name) => [html("code", {}, name), ...columns.map((each) => cell(name, each))]),
      "figures",
    ),
    names.length > MOST_ROWS &&
      note(`The other ${count(names.length - MOST_ROWS)} are in the maps.`),
  ];
}

/** @type {(columns: Subject[]) => unknown} Their maps have one scale. */
export function sideBySide(columns) {
  const mostBytes = heaviestPath(columns);
  const maps = html(
    "div.maps",
    {},
    columns.map((each) =>
      html(
        "div",
        {},
        html("h3", {}, each.label, each.entry?.time_ns > 0 && `: ${duration(each.entry.time_ns)}`),
        memoryMap(each, { mostBytes }).node,
      ),
    ),
  );
  const tables = html(columns.length > 3 ? "div.stacked" : "div.row", {}, figures(columns));
  return [
    columns.length > 2 ? [tables, maps, mapKey(columns[0])] : [maps, mapKey(columns[0]), tables],
    heading("Variables whose home differs"),
    homesTable(columns),
  ];
}

/** @type {(scene: Scene) => unknown} */
export function comparisonView({ subject, subjects, runs }) {
  const columns = counterparts(subject, subjects);
  const lacking = columns.filter(({ match }) => !match).map(({ label }) => label);
  return [
    heading(html("span.name", {}, subject.name), ", side by side"),
    runs.map((run) => runProblems(run, subjects)),
    lacking.length > 0 && note(`This build of the kernel is not in: ${lacking.join("; ")}.`),
    sideBySide(columns.map(({ match }) => match).filter(Boolean)),
  ];
}
