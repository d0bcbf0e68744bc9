// Picking a variable or a line lights it up in every view. Whatever can be picked has a
// data-variable or a data-line, and the bar at the foot explains the pick.
import { bytes, count, html, percent, ranked } from "./dom.js";

let subject = null;
let pick = null;

const wordsOn = (line) =>
  new Set(subject.lines[line - 1]?.replace(/\/\/.*/, "").match(/\w+/g) ?? []);
const ownVariables = () => subject.variables.filter((variable) => !variable.file);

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

export const lineChip = (line) =>
  line > 0 && html("button.chip", { type: "button", "data-line": line }, `line ${line}`);
export const homesOf = (variable) =>
  variable.homes.join(", ") + (variable.points_to ? ` → ${variable.points_to}` : "");

function describeVariable(variable) {
  const traffic = variable.traffic;
  return html(
    "p",
    {},
    html("b", {}, `${variable.type} ${variable.name}`),
    " ",
    lineChip(variable.file ? 0 : variable.line),
    ` ${homesOf(variable)}${variable.detail ? ` (${variable.detail})` : ""}: ${variable.why}.`,
    traffic && ` ${count(traffic.reads)} reads and ${count(traffic.writes)} writes`,
    traffic && ranked(traffic.served).map(([level, size]) => `; ${bytes(size)} read from ${level}`),
  );
}

// Those that the source has declared by this line, and names on it or later.
function registersAround(line) {
  const later = new Set();
  const next = subject.run.kernels.filter(
    (other) => other.source_index === subject.kernel.source_index && other.line > line,
  );
  const end = Math.min(subject.lines.length, ...next.map((other) => other.line - 1));
  for (let each = line; each <= end; ++each) for (const word of wordsOn(each)) later.add(word);
  return ownVariables().filter(
    (variable) =>
      variable.line <= line &&
      later.has(variable.name) &&
      variable.homes.some((home) => home.includes("register")),
  );
}

function describeLine(line) {
  const cost = subject.launch?.lines?.find((each) => each.line === line);
  const held = registersAround(line).slice(0, 40);
  return [
    html(
      "p",
      {},
      html("b", {}, `Line ${line}: `),
      html("code", {}, (subject.lines[line - 1] ?? "").trim().slice(0, 120)),
      cost?.cycles > 0 &&
        ` takes ${count(cost.cycles)} cycles (${ranked(cost.causes)
          .slice(0, 4)
          .map(([cause, cycles]) => `${cause} ${percent(cycles / cost.cycles)}`)
          .join(", ")})`,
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
    node.classList.toggle(
      "lit",
      names.has(node.dataset.variable) || lines.has(Number(node.dataset.line)),
    );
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
