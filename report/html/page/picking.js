// Picking a variable or a line lights it up in every view. Whatever can be picked has a
// data-variable or a data-line, and the bar at the foot explains the pick. A data-line is a row of
// texts.js, and data-calls lists the rows of the calls that inlined it.
import { bytes, count, html, percent, ranked } from "./dom.js";
import { costsByRow } from "./texts.js";

let subject = null;
let pick = null;

const wordsOn = (line) =>
  new Set(subject.lines[line - 1]?.replace(/\/\/.*/, "").match(/\w+/g) ?? []);

/** @type {(variable: {file?: string, line: number, function: string}) => number} */
export const declaredRow = (variable) =>
  subject.texts.rowNear(
    variable.file ?? subject.kernel.stack?.[0].file,
    variable.line,
    variable.function,
  );

export function variableChip(variable, isData = false) {
  return html(
    isData ? "button.chip.data" : "button.chip",
    {
      type: "button",
      "data-variable": variable.name,
      title: isData ? `the data of ${variable.name}` : variable.detail,
    },
    variable.name,
    isData && "[ ]",
  );
}

/** @type {(row: number, label?: string) => HTMLElement | false} */
export const lineChip = (row, label) =>
  row > 0 &&
  html("button.chip", { type: "button", "data-line": row }, label ?? subject.texts.labelOf(row));

/** @type {(record: import("./texts.js").Placed) => unknown[]} Its line, then each call. */
export const stackChips = (record) =>
  subject.texts.rowsOf(record).map((row, depth) => [depth > 0 && " from ", lineChip(row)]);

/** @type {(variable: {file?: string, line: number, function: string}) => unknown} */
export function declarationChip(variable) {
  const label = variable.file && `${variable.file.split("/").at(-1)}:${variable.line}`;
  return lineChip(declaredRow(variable), label) || label;
}

export const homesOf = (variable) =>
  variable.homes.join(", ") + (variable.points_to ? ` → ${variable.points_to}` : "");

function describeVariable(variable) {
  const traffic = variable.traffic;
  return html(
    "p",
    {},
    html("b", {}, `${variable.type} ${variable.name}`),
    " ",
    declarationChip(variable),
    ` ${homesOf(variable)}${variable.detail ? ` (${variable.detail})` : ""}: ${variable.why}.`,
    traffic && ` ${count(traffic.reads)} reads and ${count(traffic.writes)} writes`,
    traffic && ranked(traffic.served).map(([level, size]) => `; ${bytes(size)} read from ${level}`),
  );
}

// Those that the source has declared by this line, and names on it or later.
function registersAround(line) {
  const later = new Set();
  const text = subject.texts.textOf(line);
  const next = subject.run.kernels
    .filter((other) => other.source_index === subject.kernel.source_index)
    .map((other) => subject.texts.rowsOf(other)[0])
    .filter((start) => start > line);
  const end = Math.min(text.before + text.count, ...next.map((start) => start - 1));
  for (let each = line; each <= end; ++each) for (const word of wordsOn(each)) later.add(word);
  const isDeclared = (row) => row > text.before && row <= line;
  return subject.variables.filter(
    (variable) =>
      later.has(variable.name) &&
      variable.homes.some((home) => home.includes("register")) &&
      isDeclared(declaredRow(variable)),
  );
}

function describeLine(line) {
  const cost = costsByRow(subject, false).get(line);
  const withCallees = costsByRow(subject, true).get(line)?.cycles ?? 0;
  const held = registersAround(line).slice(0, 40);
  return [
    html(
      "p",
      {},
      html("b", {}, `${subject.texts.labelOf(line).replace(/^line /, "Line ")}: `),
      html("code", {}, (subject.lines[line - 1] ?? "").trim().slice(0, 120)),
      cost?.cycles > 0 &&
        ` takes ${count(cost.cycles)} cycles (${ranked(cost.causes)
          .slice(0, 4)
          .map(([cause, cycles]) => `${cause} ${percent(cycles / cost.cycles)}`)
          .join(", ")})`,
      withCallees > (cost?.cycles ?? 0) &&
        ` With the functions that it calls, ${count(withCallees)} cycles.`,
    ),
    held.length > 0 &&
      html(
        "p",
        {},
        "In registers, declared by here and used from here on: ",
        held.map((variable) => [variableChip(variable), `${variable.detail.slice(0, 24)} `]),
      ),
  ];
}

export function showPick() {
  const names = new Set();
  const lines = new Set();
  let description = html(
    "p.note",
    {},
    "Pick a variable or a line to follow it through every view. Escape lets go.",
  );
  if (pick?.variable !== undefined) {
    const variables = subject.variables.filter((variable) => variable.name === pick.variable);
    names.add(pick.variable);
    subject.lines.forEach((text, index) => {
      if (text.includes(pick.variable) && wordsOn(index + 1).has(pick.variable))
        lines.add(index + 1);
    });
    description = variables.slice(0, 20).map(describeVariable);
  } else if (pick) {
    lines.add(pick.line);
    for (const word of wordsOn(pick.line)) names.add(word);
    description = describeLine(pick.line);
  }
  for (const node of document.querySelectorAll("main [data-variable], main [data-line]")) {
    const { variable, line, calls } = node.dataset;
    const isCalled = pick?.line > 0 && calls?.split(" ").includes(`${pick.line}`);
    node.classList.toggle("lit", names.has(variable) || lines.has(Number(line)) || !!isCalled);
  }
  document.getElementById("picked").replaceChildren(html("div", {}, subject && description));
}

// Scrolls each pane to what is lit in it, except the one that the reader is in.
export function revealPick(except) {
  for (const pane of document.querySelectorAll(".pane")) {
    if (!pane.contains(except)) pane.querySelector(".lit")?.scrollIntoView({ block: "center" });
  }
}

export function pickWithin(next) {
  if (next?.lines !== subject?.lines) pick = null;
  subject = next;
}

function onPick(event) {
  const node = event.target.closest?.("[data-variable], [data-line]");
  if (!node) return;
  const { variable, line } = node.dataset;
  pick = variable !== undefined ? { variable } : { line: Number(line) };
  showPick();
  revealPick(node);
}

document.addEventListener("click", onPick);
document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target.tagName !== "BUTTON") onPick(event);
  if (event.key !== "Escape") return;
  pick = null;
  showPick();
});
