// What an edit changed: a line above the report, and a view with both runs side by side.
import { go } from "../../../../report/html/page/address.js";
import { heading, html, note } from "../../../../report/html/page/dom.js";
import { bytes, duration } from "../../../../report/html/page/numbers.js";
import { counterparts } from "../../../../report/html/page/subjects.js";
import { movedVariables, sideBySide } from "../../../../report/html/page/views/comparison.js";
import { kernelProblems, runProblems } from "../../../../report/html/page/views/problems.js";

/** @import {Scene, View} from "../../../../report/html/page/report.js" */
/** @import {Subject} from "../../../../report/html/page/subjects.js" */

const MOST_NAMES = 3;

/** @type {(subject: Subject, earlier: Subject[]) => Subject | undefined} On the same card, if it can be. */
function before(subject, earlier) {
  const matches = counterparts(subject, earlier)
    .map(({ match }) => match)
    .filter(Boolean);
  const same = matches.find((each) => each.label === `Before, ${subject.label}`);
  return same ?? matches[subject.column] ?? matches[0];
}

/** @type {(old: number, now: number) => unknown} */
function speedChange(old, now) {
  if (old === now) return `the same ${duration(now)}`;
  const ratio = Math.max(old / now, now / old);
  const words =
    ratio < 1.01 ? "within 1%" : `${ratio.toFixed(2)}× as ${now < old ? "fast" : "long"}`;
  const kind = ratio < 1.01 ? "b" : now < old ? "b.good" : "b.bad";
  return [`${duration(old)} → ${duration(now)}, `, html(kind, {}, words)];
}

/** @type {(subject: Subject, earlier: Subject[]) => unknown} */
export function changesInBrief(subject, earlier) {
  const old = subject?.launch.completed && before(subject, earlier);
  if (!old) return null;
  /** @type {Record<string, (subject: Subject) => string | number>} */
  const figures = {
    "bound by": ({ launch }) => launch.bound_by,
    waves: ({ launch }) => launch.occupancy.waves_per_cu,
    registers: ({ launch }) => launch.resources.vector_registers,
    LDS: ({ launch }) => bytes(launch.lds_bytes),
    scratch: ({ launch }) => bytes(launch.resources.scratch_bytes),
  };
  const common = movedVariables([old, subject]).filter((name) =>
    [old, subject].every(({ variables }) => variables.some((each) => each.name === name)),
  );
  const rest = common.length > MOST_NAMES ? ` and ${common.length - MOST_NAMES} more` : "";
  const parts = [
    speedChange(old.entry.time_ns, subject.entry.time_ns),
    ...Object.entries(figures)
      .filter(([, figure]) => figure(old) !== figure(subject))
      .map(([name, figure]) => `${name} ${figure(old)} → ${figure(subject)}`),
    common.length > 0 && `moved: ${common.slice(0, MOST_NAMES).join(", ")}${rest}`,
  ];
  return [
    html("button.link", { click: () => go({ view: "changes" }) }, "Against the baseline"),
    parts.map((part) => part && html("span", {}, part)),
  ];
}

/** @type {View} */
export const CHANGES_VIEW = {
  name: "Changes",
  fits: ({ earlier }) => earlier.length > 0,
  /** @param {Scene} scene */
  draw({ subject, subjects, earlier }) {
    const old = before(subject, earlier);
    if (!old) return [heading("Changes"), note(`The baseline has no kernel ${subject.name}.`)];
    const isSameCard = old.label === `Before, ${subject.label}`;
    return [
      kernelProblems(subject),
      runProblems(subject.run, subjects, subject),
      sideBySide([
        isSameCard ? { ...old, label: "Before" } : old,
        { ...subject, label: isSameCard ? "Now" : `Now, ${subject.label}` },
      ]),
    ];
  },
};
