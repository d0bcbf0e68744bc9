// Runs the work over several values of one macro or key, and draws the curve.
import { fill, html, input, note, select } from "../../../../report/html/page/dom.js";
import { dropCharts } from "../../../../report/html/page/views/charts.js";
import { sweepView } from "../../../../report/html/page/views/sweep.js";
import { MAIN_KEYS } from "../controls/card_controls.js";
import { tableIn } from "../launch.js";
import { launchMistake } from "../messages.js";
import { runOnce } from "../runner.js";
import { varied } from "../work.js";

/** @import {Scene} from "../../../../report/html/page/report.js" */
/** @import {Result} from "../runner.js" */
/** @import {Work} from "../work.js" */

const MOST_VALUES = 64;

/** @type {(text: string) => string[]} As --vary takes them: "8,16", "1:4", "0:100:25" or "1:32:x2". */
function valuesOf(text) {
  const range = text.match(/^\s*(\d+):(\d+)(?::(x?)(\d+))?\s*$/);
  if (!range) return text.split(/[\s,]+/).filter(Boolean);
  const [, first, last, isFactor, step = 1] = range;
  const values = [];
  for (let value = +first; value <= +last && values.length <= MOST_VALUES; ) {
    values.push(`${value}`);
    value = isFactor ? value * +step : value + +step;
  }
  return values;
}

/** @type {(result: Result, index: number) => Partial<Results.SweepPoint>} */
function pointOf({ work, outcomes }, index) {
  const outcome = outcomes[index];
  const run = outcome.results;
  const launch = run?.summary[0]?.example;
  const failure = run
    ? (run.errors[0] ?? run.failed_expectations?.[0])?.message
    : outcome.stopped || (launchMistake(work, outcome)?.message ?? outcome.log.split("\n")[0]);
  if (failure) return { error: failure };
  return { time_ns: run.time_ns, bound_by: launch?.bound_by, occupancy: launch?.occupancy };
}

export class Sweep {
  /** @param {() => Work} workOf */
  constructor(workOf) {
    this.name = "Sweep";
    this.workOf = workOf;
    this.controller = new AbortController();
    this.key = select({ "aria-label": "What to vary" });
    this.values = input({ value: "1:32:x2", "aria-label": "Values", size: 16 });
    this.progress = html("span.note", { role: "status" });
    this.curve = html("div");
    /** @type {(event: Event) => void} */
    const submit = (event) => {
      event.preventDefault();
      this.run();
    };
    const form = html(
      "form.tools",
      { submit },
      "Vary",
      this.key,
      "over",
      this.values,
      html("button", {}, "Sweep"),
      this.progress,
    );
    this.node = html(
      "div",
      {},
      form,
      note("Values are a list, as in 8,16,24, or a range: 1:4, 0:100:25, or 1:32:x2 to double."),
      this.curve,
    );
    /** @type {{keys: string[], points: Partial<Results.SweepPoint>[]} | null} */
    this.results = null;
  }

  fits() {
    return true;
  }

  /** @param {Scene} scene */
  draw({ subject }) {
    const chosen = this.key.value;
    const macros = Object.keys(tableIn(this.workOf().tree, "defines"));
    const keys = [...macros, "group", ...MAIN_KEYS.filter((key) => key in subject.device.keys)];
    fill(
      this.key,
      keys.map((key) => html("option", { selected: key === chosen }, key)),
    );
    this.drawCurve();
    return this.node;
  }

  drawCurve() {
    dropCharts(this.curve);
    fill(this.curve, this.results && sweepView(this.results));
  }

  forget() {
    this.controller.abort();
    this.results = null;
    fill(this.progress);
  }

  async run() {
    this.forget();
    this.controller = new AbortController();
    const { signal } = this.controller;
    const [work, key, values] = [
      structuredClone(this.workOf()),
      this.key.value,
      valuesOf(this.values.value),
    ];
    if (values.length === 0 || values.length > MOST_VALUES) {
      fill(this.progress, `Give 1 to ${MOST_VALUES} values.`);
      return;
    }
    this.results = { keys: work.cards.length > 1 ? [key, "card"] : [key], points: [] };
    for (const [index, value] of values.entries()) {
      fill(this.progress, `Running ${index + 1} of ${values.length}…`);
      const result = await runOnce(varied(work, key, value), signal);
      if (signal.aborted) return;
      for (const [column, card] of work.cards.entries()) {
        const settings = { [key]: value, card: `${column + 1}: ${card.name}` };
        this.results.points.push({ ...pointOf(result, column), settings });
      }
      this.drawCurve();
    }
    fill(this.progress, "Done, for the kernel as it was when the sweep began.");
  }
}
