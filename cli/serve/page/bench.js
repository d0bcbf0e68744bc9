// The editor, the controls and the report, kept in step: an edit runs the work, and the results go
// to the report, the editor's margin and the controls.
import { addressed, addressedNumber, go, onAddress } from "../../../report/html/page/address.js";
import { fill, html, input } from "../../../report/html/page/dom.js";
import { NO_PICK, rowsNaming } from "../../../report/html/page/picking.js";
import { Report } from "../../../report/html/page/report.js";
import { costsByRow } from "../../../report/html/page/texts.js";
import { Drawer } from "./controls/drawer.js";
import { argumentRemedy } from "./controls/launch_controls.js";
import { Editor } from "./editor.js";
import { launchesOf, textLeaf, textOf, tomlOf } from "./launch.js";
import { diagnosticsOf, explanationOf, launchMistake } from "./messages.js";
import { Runner } from "./runner.js";
import { CHANGES_VIEW, changesInBrief } from "./views/changes.js";
import { Debugger } from "./views/debugger.js";
import { Sweep } from "./views/sweep.js";

/** @import {Result} from "./runner.js" */
/** @import {Start} from "./server.js" */
/** @import {Work} from "./work.js" */

// Typing that pauses for this long starts a run.
const PAUSE_MS = 200;

export class Bench {
  /**
   * @param {Start} start
   * @param {{onEdit: () => void, onEvidence: () => void}} listeners `onEvidence` is called when a
   *   run or the debugger has answered.
   */
  constructor(start, { onEdit, onEvidence }) {
    this.onEdit = onEdit;
    this.onEvidence = onEvidence;
    this.pause = 0;
    this.transcript = "";
    /** @type {Result | null} */
    this.result = null;
    this.runner = new Runner((result) => this.present(result));
    this.editor = new Editor({
      onEdit: (code) => {
        this.work.tree.code = textLeaf(code);
        this.edited();
      },
      onPick: (line) => go({ ...NO_PICK, line }),
    });
    this.drawer = new Drawer(start, () => this.edited());
    this.sweep = new Sweep(() => this.work);
    this.debugger = new Debugger(
      () => this.work,
      onEdit,
      (transcript, line) => {
        this.transcript = transcript;
        this.editor.setLineClass("stopped-line", [line], true);
        onEvidence();
      },
    );
    this.report = new Report({ moreViews: [CHANGES_VIEW, this.sweep, this.debugger] });
    this.state = html("span.state", { role: "status" });
    this.changes = html("div.changes");
    this.pin = input({ type: "checkbox", change: () => this.pinBaseline() });
    const title = "Compare later edits with this run, and not each with the one before";
    this.messages = html("div.messages", { "aria-live": "polite" });
    this.node = html(
      "section.results",
      { "aria-label": "Results" },
      html(
        "div.status",
        {},
        this.changes,
        this.state,
        html("label", { title }, this.pin, " pin baseline"),
      ),
      this.messages,
      this.report.node,
    );
    onAddress((changed) => this.followReport(changed.has("line") || changed.has("variable")));
  }

  /**
   * It does not run it. Unless the work goes on from the last, the report and Undo start afresh.
   * @type {(work: Work, goesOn: boolean) => void}
   */
  load(work, goesOn) {
    /** @type {Work} */
    this.work = work;
    this.transcript = "";
    clearTimeout(this.pause);
    for (const part of [this.runner, this.sweep, this.debugger]) part.forget();
    this.present(null);
    if (!goesOn) this.report.clear();
    fill(this.changes);
    fill(this.messages);
    this.editor.load(textOf(work.tree.code), goesOn);
    this.editor.showDiagnostics([]);
    this.drawer.show(work);
  }

  get hasResults() {
    return Boolean(this.result?.outcomes.some(({ results }) => results));
  }

  edited() {
    this.onEdit();
    this.runner.cancel();
    this.present(null);
    clearTimeout(this.pause);
    this.pause = setTimeout(() => this.run(), PAUSE_MS);
  }

  run() {
    return this.runner.run(this.work);
  }

  pinBaseline() {
    const { runner } = this;
    runner.pin(this.pin.checked ? runner.latest : null);
    if (this.result) this.present(this.result);
  }

  /** @param {Result | null} result Null while a run is under way. */
  present(result) {
    this.result = result;
    const { hasResults } = this;
    const state = !result
      ? "running"
      : !hasResults
        ? "failed"
        : result.isFinal
          ? "done"
          : "refining";
    this.node.dataset.state = state;
    const words = {
      running: "Running…",
      refining: "Trying cures…",
      done: "",
      failed: "Showing the last run",
    };
    fill(this.state, (state !== "failed" || this.report.results) && words[state]);
    this.pin.checked = this.runner.isPinned;
    if (!result) return;

    const mistake = launchMistake(result.work, result.outcomes[0]);
    const owner = tomlOf(this.work.tree).owners;
    this.drawer.mark(owner.get(mistake?.line));
    const launches = launchesOf(this.work.tree);
    // A launch's own place is the line of its heading.
    const near = [mistake?.line, mistake?.line + 1].map((line) => owner.get(line)?.table);
    const launch = launches.find((each) => near.includes(each)) ?? launches[0];
    fill(
      this.messages,
      explanationOf(result, (message) => argumentRemedy(this.drawer.panel, launch, message)),
    );
    this.editor.showDiagnostics(diagnosticsOf(result));
    if (hasResults) {
      const { runs } = result;
      const baseline = this.runner.baseline?.runs.map((run) => ({
        ...run,
        label: `Before, ${run.label}`,
      }));
      const comparison = /** @type {Results.Document} */ ({ schema: 1, command: "compare", runs });
      this.report.show(runs.length > 1 ? comparison : runs[0], baseline);
    }
    this.followReport(false);
    this.onEvidence();
  }

  /** @param {boolean} revealsPick */
  followReport(revealsPick) {
    const { subject, earlier } = this.report;
    // While the user types, the report's lines are not those of the editor.
    if (!this.result) return;
    const isCurrent = Boolean(subject) && this.result.runs.includes(subject.run);
    const hint = !subject
      ? ""
      : earlier.length > 0
        ? ""
        : "Edit anything, and this line says what it changed.";
    fill(
      this.changes,
      (isCurrent && changesInBrief(subject, earlier)) || html("span.note", {}, hint),
    );
    const costs = isCurrent ? [...costsByRow(subject, true)] : [];
    const ownLines = subject?.texts.byHeader.get(undefined).count;
    this.editor.showCycles(
      new Map(
        costs
          .filter(([row]) => row <= ownLines)
          .map(([row, { cycles }]) => [row, cycles / subject.launch.cycles]),
      ),
    );
    const name = addressed("variable");
    const rows = !isCurrent ? [] : name ? rowsNaming(subject, name) : [addressedNumber("line")];
    this.editor.setLineClass(
      "picked-line",
      rows.filter((row) => row <= ownLines),
      revealsPick,
    );
    if (addressed("view") !== "debugger") this.editor.setLineClass("stopped-line", []);
  }
}
