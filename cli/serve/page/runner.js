// Runs the work whenever it changes. A quick run gives the map at once, and a second one tries the
// findings' cures and looks for races. The run before stays as the baseline.
import { perform } from "./server.js";
import { jobOf, labelOf } from "./work.js";
/** @import {Outcome} from "./server.js" */
/** @import {Work} from "./work.js" */

/**
 * @typedef {object} Result
 * @property {Work} work As it was when the run started.
 * @property {Outcome[]} outcomes One for each card.
 * @property {Partial<Results.Run>[]} runs The same. One that gave no results has only its error.
 * @property {boolean} isFinal No second run will follow.
 * @property {string} [remark] Why the second run is not shown.
 */

/** @type {(run: Partial<Results.Run>) => boolean} */
export const hasCompleted = (run) =>
  run.summary.length > 0 && run.summary.every((entry) => entry.example.completed);

/** @type {(work: Work) => string} */
const signatureOf = (work) => JSON.stringify(work.cards.map((card) => jobOf(work, card)));

/** @type {(work: Work, signal: AbortSignal, inFull?: boolean) => Promise<Result>} */
export async function runOnce(work, signal, inFull = false) {
  const depth = { trials: inFull, check: inFull && work.check };
  const outcomes = await Promise.all(
    work.cards.map((card) => perform("run", { ...jobOf(work, card), ...depth }, signal)),
  );
  // Their places are in a launch file that the user never sees.
  for (const failure of outcomes.flatMap(({ results }) => results?.failed_expectations ?? []))
    failure.message = failure.message.replace(/^.*?\.toml:\d+: /i, "");
  const runs = outcomes.map(({ results }, index) => ({
    ...(results ?? { error: "see the message above", summary: [], kernels: [], errors: [] }),
    label: labelOf(work.cards[index]),
  }));
  return { work, outcomes, runs, isFinal: inFull || !runs.every(hasCompleted) };
}

/** @type {(what: string, result: Result) => string} */
function whyUnfinished(what, { outcomes }) {
  const reasons = outcomes.map(
    ({ stopped, results, log }) =>
      stopped ||
      (results ? results.errors.find(({ kind }) => /stopped|deadlock/.test(kind))?.message : log),
  );
  return `${what} did not finish: ${reasons.find(Boolean) ?? "a launch was not completed"}`;
}

/**
 * The checks can take too long for a launch that is quick without them.
 * @type {(quick: Result, signal: AbortSignal) => Promise<Result>}
 */
async function refined(quick, signal) {
  const full = await runOnce(quick.work, signal, true);
  if (full.runs.every(hasCompleted) || signal.aborted) return full;
  const unchecked = quick.work.check
    ? await runOnce({ ...quick.work, check: false }, signal, true)
    : full;
  return unchecked.runs.every(hasCompleted)
    ? { ...unchecked, remark: whyUnfinished("Looking for races", full) }
    : { ...quick, isFinal: true, remark: whyUnfinished("Trying the findings' cures", unchecked) };
}

export class Runner {
  /** @param {(result: Result | null) => void} onResult It gets null when a run starts. */
  constructor(onResult) {
    this.onResult = onResult;
    this.controller = new AbortController();
    /** @type {Result | null} The newest that ran to its end. */
    this.latest = null;
    /** @type {Result | null} */
    this.baseline = null;
    this.isPinned = false;
  }

  /** @returns {AbortSignal} For the next run. */
  cancel() {
    this.controller.abort();
    this.controller = new AbortController();
    return this.controller.signal;
  }

  forget() {
    this.cancel();
    this.latest = this.baseline = null;
    this.isPinned = false;
  }

  /** @param {Result} result */
  accept(result) {
    if (result.runs.every(hasCompleted)) {
      const isNew = this.latest && signatureOf(this.latest.work) !== signatureOf(result.work);
      if (isNew && !this.isPinned) this.baseline = this.latest;
      this.latest = result;
    }
    this.onResult(result);
  }

  /**
   * Gives the last result, or null if a newer run took its place.
   * @type {(work: Work) => Promise<Result | null>}
   */
  async run(work) {
    const signal = this.cancel();
    const snapshot = structuredClone(work);
    this.onResult(null);
    const quick = await runOnce(snapshot, signal);
    if (signal.aborted) return null;
    this.accept(quick);
    if (quick.isFinal) return quick;
    const result = await refined(quick, signal);
    if (signal.aborted) return null;
    this.accept(result);
    return result;
  }

  /** @param {Result | null} result It stays the baseline through later edits. */
  pin(result) {
    this.isPinned = Boolean(result?.runs.every(hasCompleted));
    if (this.isPinned) this.baseline = result;
  }
}
