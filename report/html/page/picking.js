// Picking a variable or a line lights it up in every view. Whatever can be picked has a
// data-variable or a data-line. A data-line is a row of texts.js, and data-calls lists the rows of
// the calls that inlined it. Where cards stand side by side, a data-column says whose it is.
import { addressed, addressedNumber, go } from "./address.js";
import { html } from "./dom.js";
/** @import {Subject} from "./subjects.js" */
/** @import {Placed} from "./texts.js" */

/** @type {import("./address.js").Changes} */
export const NO_PICK = { variable: null, line: null, of: null, at: null, access: null };

let lit = { names: new Set(), rows: new Set(), caller: 0 };

/** @type {(subject: Subject, row: number) => Set<string>} */
const wordsOn = ({ texts }, row) =>
  new Set(texts.lines[row - 1]?.replace(/\/\/.*/, "").match(/\w+/g) ?? []);

/** @type {(subject: Subject, name: string) => number[]} The rows that name a variable. */
export const rowsNaming = (subject, name) =>
  subject.texts.lines.flatMap((text, index) =>
    text.includes(name) && wordsOn(subject, index + 1).has(name) ? [index + 1] : [],
  );

/** @type {(root: Element) => void} */
export function light(root) {
  for (const node of root.querySelectorAll("[data-variable], [data-line]")) {
    const { variable, line, calls } = /** @type {HTMLElement} */ (node).dataset;
    const isCalled = lit.caller > 0 && Boolean(calls?.split(" ").includes(`${lit.caller}`));
    node.classList.toggle("lit", lit.names.has(variable) || lit.rows.has(+line) || isCalled);
  }
}

/** @type {(subject?: Subject) => void} Works out what the address's pick lights. */
export function readPick(subject) {
  const name = subject && addressed("variable");
  const row = (subject && addressedNumber("line")) || 0;
  lit = {
    names: name ? new Set([name]) : row ? wordsOn(subject, row) : new Set(),
    rows: new Set(name ? rowsNaming(subject, name) : row ? [row] : []),
    caller: row,
  };
}

/** @type {(root: HTMLElement) => void} */
export function listenForPicks(root) {
  /** @type {(event: Event) => void} */
  const pick = (event) => {
    // The picture under the pointer may have been drawn anew since the event began.
    const path = event.composedPath().filter((node) => node instanceof Element);
    /** @type {(selector: string) => DOMStringMap | undefined} */
    const dataOf = (selector) =>
      /** @type {HTMLElement} */ (path.find((node) => node.matches(selector)))?.dataset;
    const picked = dataOf("[data-variable], [data-line]");
    if (!picked) return;
    event.preventDefault();
    const { variable = null, line = null, position = null } = picked;
    const of = dataOf("[data-column]")?.column ?? null;
    go({ ...NO_PICK, variable, line, of, at: variable ? addressed("at") : position });
  };
  root.addEventListener("click", pick);
  root.addEventListener("keydown", (event) => {
    const isButton = event.target instanceof HTMLButtonElement;
    if ((event.key === "Enter" || event.key === " ") && !isButton) pick(event);
    if (event.key === "Escape") go({ ...NO_PICK, at: addressed("at") });
  });
}

/** @type {(name: string) => HTMLElement} */
export const variableChip = (name) => html("button.chip", { "data-variable": name }, name);

/** @type {(subject: Subject, row: number, label?: string) => HTMLElement | false} */
export const lineChip = ({ texts }, row, label) =>
  row > 0 && html("button.chip.line", { "data-line": row }, label ?? texts.labelOf(row));

/** @type {(subject: Subject, record: Placed) => unknown[]} Its line, then each call. */
export const stackChips = (subject, record) =>
  subject.texts.rowsOf(record).map((row, depth) => [depth > 0 && " from ", lineChip(subject, row)]);

/** @type {(subject: Subject, declared: {file?: string, line: number, function: string}) => unknown} */
export function declarationChip(subject, { file, line, function: owner }) {
  const row = subject.texts.rowNear(file ?? subject.kernel.stack?.[0].file, line, owner);
  return lineChip(subject, row) || (file && `${file.split("/").at(-1)}:${line}`);
}

/** @type {(variable: Results.Variable) => string} */
export const homesOf = (variable) =>
  variable.homes.join(", ") + (variable.points_to ? ` → ${variable.points_to}` : "");
