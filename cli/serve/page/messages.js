// Reads what a run printed: errors go to their lines in the editor, or to the control that they
// concern, and whatever has no such place is explained above the report.
import { html } from "../../../report/html/page/dom.js";
import { stackOf } from "../../../report/html/page/texts.js";
import { errorText } from "../../../report/html/page/views/problems.js";
import { textOf } from "./launch.js";

/** @import {Diagnostic} from "./editor.js" */
/** @import {Result} from "./runner.js" */
/** @import {Outcome} from "./server.js" */
/** @import {Work} from "./work.js" */

const MOST_DIAGNOSTICS = 50;

/** @type {(work: Work, file: string) => boolean} Whether the editor holds that file. */
const isEdited = (work, file) =>
  file.replace(/^\.\//, "") === `${work.name} (code)` || file === textOf(work.tree.name);

/** @type {(work: Work, log: string) => Diagnostic[]} */
function buildDiagnostics(work, log) {
  const diagnostics = [];
  let includedAt = 0;
  for (const text of log.split("\n")) {
    const included = text.match(/^In file included from (.+):(\d+):$/);
    if (included && isEdited(work, included[1])) includedAt = +included[2];
    const found = text.match(/^(.+?):(\d+)(?::(\d+))?: (?:fatal )?(error|warning): (.*)/);
    if (!found) continue;
    const [, file, line, column, severity, message] = found;
    if (isEdited(work, file)) diagnostics.push({ line: +line, column: +column, severity, message });
    else if (includedAt)
      diagnostics.push({ line: includedAt, severity, message: `${file}:${line}: ${message}` });
  }
  return diagnostics;
}

/** @type {(error: Results.Error) => Diagnostic} At the call, if it is in a header's code. */
function kernelDiagnostic(error) {
  const frame = stackOf(error).find((each) => !each.header);
  return {
    line: frame?.text_line ?? frame?.line ?? 0,
    severity: error.kind,
    message: errorText(error),
  };
}

/** @type {(result: Result) => Diagnostic[]} What two cards both find stands once. */
export function diagnosticsOf({ work, outcomes }) {
  const all = outcomes.flatMap(({ log, results }) => [
    ...buildDiagnostics(work, log),
    ...(results?.errors ?? []).map(kernelDiagnostic),
  ]);
  const distinct = new Map(all.map((each) => [`${each.line} ${each.message}`, each]));
  return [...distinct.values()].filter(({ line }) => line > 0).slice(0, MOST_DIAGNOSTICS);
}

/**
 * A mistake in the launch file, which names the line of TOML that the user never sees.
 * @type {(work: Work, outcome: Outcome) => {line: number, message: string} | null}
 */
export function launchMistake(work, { log, results }) {
  const lead = `clscope: ${work.name}:`;
  const text = log.split("\n").find((line) => line.startsWith(lead));
  const found = !results && text?.slice(lead.length).match(/^(\d+): (.*)/);
  return found ? { line: +found[1], message: found[2] } : null;
}

/** @type {(work: Work, outcome: Outcome) => unknown} Why there are no results. */
function failure(work, outcome) {
  const { log, stopped } = outcome;
  if (stopped) return stopped;
  const mistake = launchMistake(work, outcome);
  if (mistake) return mistake.message;
  const whole = html("details", {}, html("summary", {}, "The whole log"), html("pre", {}, log));
  const death = log.match(/the compiler (died of|ended without|was stopped at) .*/);
  if (death)
    return [
      `The kernel was not built: ${death[0]}. Undo the last edit, or write it another way.`,
      whole,
    ];
  const first = buildDiagnostics(work, log).find(({ severity }) => severity === "error");
  if (first) return [`The kernel does not build. Line ${first.line}: ${first.message}`, whole];
  return html("pre", {}, log.replace(/^clscope: /gm, "").trim());
}

/** @type {(result: Result, remedy: (message: string) => unknown) => unknown} */
export function explanationOf({ work, outcomes, runs, remark }, remedy) {
  const failed = outcomes.filter(({ results }) => !results);
  const failAlike =
    failed.length === outcomes.length && failed.every(({ log }) => log === failed[0].log);
  const output = outcomes[0].output.trimEnd();
  return [
    (failAlike ? failed.slice(0, 1) : failed).map((outcome) =>
      html(
        "div.error",
        {},
        !failAlike && html("b", {}, `${runs[outcomes.indexOf(outcome)].label}: `),
        failure(work, outcome),
        remedy(launchMistake(work, outcome)?.message ?? ""),
      ),
    ),
    remark && html("p.note", {}, remark),
    output &&
      html(
        "details",
        { open: true },
        html("summary", {}, "The kernel printed"),
        html("pre", {}, output),
      ),
  ];
}
