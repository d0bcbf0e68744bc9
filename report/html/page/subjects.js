// What the views are about. A subject is one build of a kernel on one card, with one of its
// launches if it ran.
import { grouped } from "./numbers.js";
import { restoreStacks, Texts } from "./texts.js";

/**
 * @typedef {object} Subject
 * @property {string} name The kernel's, with what tells this build from its others.
 * @property {number} column Its place among the runs and cards that are compared.
 * @property {string} label That column's heading.
 * @property {Partial<Results.Run>} run
 * @property {Results.Kernel} kernel
 * @property {Results.Device} device
 * @property {Results.KernelSummary} [entry]
 * @property {Results.Launch} [launch]
 * @property {Results.Variable[]} variables With the launch's buffers and traffic.
 * @property {Results.Error[]} errors
 * @property {Texts} texts
 */

/** @type {(results: Results.Document) => Partial<Results.Run>[]} */
export const runsOf = (results) => results.runs ?? (results.kernels ? [results] : []);

/** @type {(runs: Partial<Results.Run>[]) => Subject[]} */
export function subjectsOf(runs) {
  /** @type {Map<string, Texts>} */
  const textsBySource = new Map();
  /** @type {string[]} */
  const columns = [];
  /** @type {(run: Partial<Results.Run>, kernel: Results.Kernel, entry?: Results.KernelSummary) => Subject} */
  const make = (run, kernel, entry) => {
    const source = run.sources[kernel.source_index];
    const key = JSON.stringify([source.text, source.headers]);
    if (!textsBySource.has(key)) textsBySource.set(key, new Texts(source));
    const texts = textsBySource.get(key);
    restoreStacks(kernel.code ?? []);
    texts.learn([kernel, ...(kernel.code ?? []), ...(entry?.example.lines ?? [])]);
    const column = `${runs.indexOf(run)} ${kernel.device_index}`;
    if (!columns.includes(column)) columns.push(column);
    const device = run.devices[kernel.device_index];
    return {
      name: kernel.build_name ?? kernel.kernel,
      column: columns.indexOf(column),
      label: run.label ?? device.product,
      run,
      kernel,
      device,
      entry,
      launch: entry?.example,
      variables: (entry?.example ?? kernel).variables,
      errors: (run.errors ?? []).filter((error) => error.kernel === kernel.kernel),
      texts,
    };
  };
  return runs.flatMap((run) =>
    run.summary
      ? run.summary.map((entry) => make(run, run.kernels[entry.example.kernel_index], entry))
      : run.kernels.map((kernel) => make(run, kernel)),
  );
}

/**
 * The same build in each column, by the columns' labels. It is missing where there is none. A
 * kernel that has one build in each of two columns is the same kernel, whatever its macros.
 * @type {(subject: Subject, subjects: Subject[]) => {label: string, match?: Subject}[]}
 */
export function counterparts(subject, subjects) {
  /** @type {(column: number) => Subject[]} */
  const buildsIn = (column) =>
    subjects.filter(
      (each) => each.column === column && each.kernel.kernel === subject.kernel.kernel,
    );
  const isOnlyBuild = buildsIn(subject.column).length <= 1;
  return [...grouped(subjects, (each) => each.column)].map(([column, [{ label }]]) => {
    const builds = buildsIn(column);
    const match =
      isOnlyBuild && builds.length === 1
        ? builds[0]
        : builds.find((each) => each.name === subject.name);
    return { label, match };
  });
}

/** @type {(subject: Subject) => Map<number, {cycles: number, cause: string}>} By position. */
export const instructionCosts = ({ launch }) =>
  new Map(
    (launch?.details?.instructions ?? []).map(([position, , cycles, cause]) => [
      position,
      { cycles, cause },
    ]),
  );

/**
 * A line's instructions, with those of the functions that it calls. The costliest come first.
 * @type {(subject: Subject, row: number) => Results.Instruction[]}
 */
export function instructionsOf(subject, row) {
  const costs = instructionCosts(subject);
  /** @type {(instruction: Results.Instruction) => number} */
  const cycles = ({ position }) => costs.get(position)?.cycles ?? 0;
  return (subject.kernel.code ?? [])
    .filter((each) =>
      (each.slots ?? [each]).some((part) => subject.texts.rowsOf(part).includes(row)),
    )
    .sort((a, b) => cycles(b) - cycles(a));
}

/** @type {(instruction: Results.Instruction) => string} */
export const instructionText = ({ slots, text }) =>
  slots ? slots.map((slot) => slot.text).join(" ‖ ") : text;
