// Whether what a lesson says in bold is true of a run. Predictions and exercises are judged by the
// simulator, and no lesson stores its answer. docs/course/README.md lists the forms.

/**
 * `before` is the run that `now` is compared with, and `transcript` the debugger's.
 * @typedef {{now?: Partial<Results.Run>, before?: Partial<Results.Run>, transcript?: string}} Evidence
 * @typedef {{launch: Results.Launch, run: Partial<Results.Run>, ratio: number}} Facts
 */

/** @type {(run: Partial<Results.Run>) => boolean} */
export const isRight = (run) => run.errors.length === 0 && !run.failed_expectations;

/** @type {(launch: Results.Launch, name: string) => string[]} Of a pointer, those of its data. */
function homesOf(launch, name) {
  const variable = launch.variables.find((each) => each.name === name);
  return variable?.points_to ? [variable.points_to] : (variable?.homes ?? []);
}

/** @type {[RegExp, (facts: Facts, ...words: string[]) => boolean][]} */
const FORMS = [
  [/^at least ([\d.]+) times as long$/, ({ ratio }, factor) => ratio >= +factor],
  [/^at least ([\d.]+) times as fast$/, ({ ratio }, factor) => 1 / ratio >= +factor],
  [/^within (\d+)%$/, ({ ratio }, share) => Math.abs(ratio - 1) <= +share / 100],
  [/^`(\w+)` is in `(.+)`$/, ({ launch }, name, home) => homesOf(launch, name).includes(home)],
  [/^finding `(.+)`$/, ({ launch }, kind) => launch.findings.some((each) => each.kind === kind)],
  [/^bound by `(.+)`$/, ({ launch }, unit) => launch.bound_by === unit],
  [/^(\d+) waves per CU$/, ({ launch }, waves) => launch.occupancy.waves_per_cu === +waves],
  [/^right results$/, ({ run }) => isRight(run)],
];

/** @type {(claim: string, evidence: Evidence) => boolean} */
export function holds(claim, { now, before, transcript = "" }) {
  const [pattern, check] = FORMS.find(([form]) => form.test(claim)) ?? [];
  // What the debugger printed, and not what was typed into it.
  if (!pattern)
    return transcript.replace(/^\(clscope\) .*/gm, "").includes(claim.replaceAll("`", ""));
  if (!now?.summary[0]?.example.completed) return false;
  const facts = { run: now, launch: now.summary[0].example, ratio: now.time_ns / before?.time_ns };
  return check(facts, ...claim.match(pattern).slice(1));
}
