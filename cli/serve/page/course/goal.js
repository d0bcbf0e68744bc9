// An exercise is solved only by work that does the same job as at its start, and does it right.
import { isTable, launchesOf, tableIn, textOf } from "../launch.js";
import { isRight } from "./claims.js";

/** @import {Work} from "../work.js" */
/** @import {Evidence} from "./claims.js" */
/** @import {Lesson} from "./lesson.js" */

/** @type {(work: Work, run: Partial<Results.Run>) => string} What the launch is asked to compute. */
function taskOf({ tree }, run) {
  const { buffers } = run.summary[0].example;
  const expected = Object.entries(tableIn(tree, "buffers")).map(
    ([name, buffer]) =>
      isTable(buffer) &&
      buffer.expect && [buffer.expect, buffers.find((each) => each.name === name)?.bytes],
  );
  return JSON.stringify([expected.filter(Boolean), launchesOf(tree).map(({ args }) => args)]);
}

/** @type {(goal: Lesson["goal"], work: Work, start: Work, evidence: Evidence) => string} Or "". */
export function obstacleTo({ setup, changesKeys }, work, start, { now, before }) {
  const [card] = work.cards;
  const macros = tableIn(work.tree, "defines");
  const moved = setup.changes.find(
    ([key, value]) => (textOf(macros[key]) || card.settings[key]) !== value,
  );
  if (card.name !== start.cards[0].name) return `Keep the ${start.cards[0].name}.`;
  if (moved) return `Keep ${moved.join("=")}.`;
  if (!changesKeys && JSON.stringify(card.settings) !== JSON.stringify(start.cards[0].settings))
    return "Keep the card's keys as they were.";
  if (now.summary.length === 0 || before.summary.length === 0) return "The kernel does not run.";
  if (taskOf(work, now) !== taskOf(start, before))
    return "Keep the arguments, and the size and expected contents of the results.";
  return isRight(now) ? "" : "The results are not right.";
}
