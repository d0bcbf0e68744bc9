// The bar at the foot of the report, which explains the pick.
import { addressed, addressedNumber, go } from "./address.js";
import { html, note } from "./dom.js";
import { bytes, count, percent, ranked } from "./numbers.js";
import { declarationChip, homesOf, NO_PICK, variableChip } from "./picking.js";
import { brief, whereAt } from "./places.js";
import { instructionCosts, instructionsOf, instructionText } from "./subjects.js";
import { costsByRow } from "./texts.js";

/** @import {Subject} from "./subjects.js" */

const MOST_INSTRUCTIONS = 3;
const MOST_NAMES = 20;
const MOST_DETAIL = 120;

/** @type {<T>(items: T[], draw: (item: T) => unknown) => unknown} */
const firstOf = (items, draw) => [
  items.slice(0, MOST_NAMES).map(draw),
  items.length > MOST_NAMES && ` and ${count(items.length - MOST_NAMES)} more`,
];

/** @type {(subject: Subject, variable: Results.Variable) => HTMLElement} */
function describeVariable(subject, variable) {
  const { traffic, detail } = variable;
  const where = detail.length > MOST_DETAIL ? `${detail.slice(0, MOST_DETAIL)}…` : detail;
  return html(
    "p",
    {},
    html("b", {}, `${variable.type} ${variable.name}`),
    " ",
    declarationChip(subject, variable),
    ` ${homesOf(variable)}${where ? ` (${where})` : ""}: ${variable.why}.`,
    traffic && [
      ` ${count(traffic.reads)} reads and ${count(traffic.writes)} writes`,
      ranked(traffic.served).map(([level, size]) => `; ${bytes(size)} read from ${level}`),
      ".",
    ],
  );
}

/** @type {(subject: Subject, instructions: Results.Instruction[]) => unknown} */
function costliest(subject, instructions) {
  const costs = instructionCosts(subject);
  /** @type {(instruction: Results.Instruction) => HTMLElement} */
  const button = (instruction) => {
    const cycles = costs.get(instruction.position)?.cycles;
    return html(
      "button.chip.instruction",
      {
        title: instructionText(instruction),
        click: () => go({ view: "source", column: subject.column, at: instruction.position }),
      },
      cycles > 0 && html("b", {}, `${((100 * cycles) / subject.launch.cycles).toFixed(1)}% `),
      instructionText(instruction).split(" ")[0],
    );
  };
  return [
    costs.size > 0 ? "Its costliest instructions: " : "Its first instructions: ",
    instructions.slice(0, MOST_INSTRUCTIONS).map(button),
  ];
}

/** @type {(subject: Subject, row: number) => unknown} */
function describeLine(subject, row) {
  const cost = costsByRow(subject, false).get(row);
  const withCallees = costsByRow(subject, true).get(row)?.cycles ?? 0;
  const instructions = instructionsOf(subject, row);
  const position = addressedNumber("at") ?? instructions[0]?.position;
  const held = whereAt(subject, position).filter(({ home }) => home.includes("register"));
  return [
    html(
      "p",
      {},
      html("b", {}, `${subject.texts.labelOf(row).replace(/^line /, "Line ")}: `),
      html("code", {}, subject.texts.lines[row - 1].trim().slice(0, MOST_DETAIL)),
      cost?.cycles > 0 &&
        ` takes ${count(cost.cycles)} cycles (${ranked(cost.causes)
          .slice(0, 4)
          .map(([cause, cycles]) => `${cause} ${percent(cycles / cost.cycles)}`)
          .join(", ")}).`,
      withCallees > (cost?.cycles ?? 0) &&
        ` With the functions that it calls, ${count(withCallees)} cycles.`,
      instructions.length === 0 && subject.kernel.code && " It has no machine code.",
    ),
    instructions.length > 0 &&
      html(
        "p",
        {},
        costliest(subject, instructions),
        held.length > 0 && [
          ` In registers at instruction ${position}: `,
          firstOf(held, ({ variable, places }) => [
            html("span.pair", {}, variableChip(variable.name), brief(places)),
            " ",
          ]),
        ],
      ),
  ];
}

/** @type {(subject: Subject, namesColumn: boolean) => unknown} */
export function pickBar(subject, namesColumn) {
  const name = addressed("variable");
  const row = addressedNumber("line");
  const variables = subject.variables.filter((variable) => variable.name === name);
  const isLine = row > 0 && row <= subject.texts.lines.length;
  if (!name && !isLine) return note("Pick a variable or a line to follow it through every view.");
  const description = !name
    ? describeLine(subject, row)
    : variables.length > 0
      ? firstOf(variables, (variable) => describeVariable(subject, variable))
      : html("p", {}, `${subject.name} has no variable ${name}.`);
  const letGo = () => go({ ...NO_PICK, at: addressed("at") });
  return [
    html(
      "div",
      { "data-column": subject.column },
      namesColumn && html("h3.column", {}, subject.label),
      description,
    ),
    html("button.close", { title: "Let go (Escape)", "aria-label": "Let go", click: letGo }, "×"),
  ];
}
