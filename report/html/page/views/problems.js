// What went wrong in a run. A kernel's errors stand under that kernel, and the others only point to
// them.
import { go } from "../address.js";
import { html, note } from "../dom.js";
import { count, counted, grouped } from "../numbers.js";
import { NO_PICK, stackChips } from "../picking.js";
import { frameLabel, stackOf } from "../texts.js";

/** @import {Subject} from "../subjects.js" */

const MOST_ERRORS = 200;

/** @type {(...text: unknown[]) => HTMLElement} */
const problem = (...text) => html("p.error", {}, text);

/** @type {(error: Results.Error) => string} */
export const errorText = (error) =>
  error.message +
  (error.count > 1 ? ` (${count(error.count)} times)` : "") +
  (error.launch > 1 ? ` (launch ${error.launch})` : "");

/** @type {(errors: Results.Error[], placeOf: (error: Results.Error) => unknown) => unknown} */
const errorList = (errors, placeOf) => [
  errors
    .slice(0, MOST_ERRORS)
    .map((error) => problem(html("b", {}, error.kind), placeOf(error), ": ", errorText(error))),
  errors.length > MOST_ERRORS &&
    note(`The other ${count(errors.length - MOST_ERRORS)} errors are in the JSON.`),
];

/**
 * The problems of the run as a whole, and a pointer to each kernel with errors, but for `shown`.
 * @type {(run: Partial<Results.Run>, subjects: Subject[], shown?: Subject) => unknown}
 */
export function runProblems(run, subjects, shown) {
  const byKernel = grouped(run.errors ?? [], (error) => error.kernel);
  const lead = run.label && !shown ? `${run.label}: ` : "";
  const isExplained = byKernel.size > 0 || run.failed_expectations;
  return [
    run.error && !isExplained && problem(html("b", {}, `${lead}This run failed: `), run.error),
    run.failed_expectations?.map(({ message }) =>
      problem(html("b", {}, `${lead}Wrong result: `), message),
    ),
    [...byKernel].map(([name, errors]) => {
      if (name === shown?.kernel.kernel) return null;
      const owner = subjects.find((each) => each.run === run && each.kernel.kernel === name);
      if (!owner) {
        return errorList(errors, (error) =>
          name
            ? ` in ${name}, ${stackOf(error).map(frameLabel).join(" from ")}`
            : " in the host's commands",
        );
      }
      const click = () =>
        go({ ...NO_PICK, kernel: owner.name, column: owner.column, view: "source" });
      return html(
        "p.error.elsewhere",
        {},
        lead,
        html("button.link", { click }, name),
        ` has ${counted(errors.length, "error")}.`,
      );
    }),
  ];
}

/** @type {(subject: Subject) => unknown} */
export const kernelProblems = (subject) => [
  errorList(subject.errors, (error) => [error.line > 0 && " at ", stackChips(subject, error)]),
  subject.kernel.unknown_opcodes &&
    problem(
      `clscope does not know the cost of ${subject.kernel.unknown_opcodes.join(", ")}, so this kernel's time may be wrong.`,
    ),
  subject.launch?.inconsistencies?.map((fault) =>
    problem(`clscope's model contradicts itself, so this time may be wrong. ${fault}`),
  ),
];
