// The whole page. The address says what is on the bench: a launch file, or a stage of a lesson.
import { addressed, addressedNumber, go, onAddress } from "../../../report/html/page/address.js";
import { html } from "../../../report/html/page/dom.js";
import { NO_PICK } from "../../../report/html/page/picking.js";
import { Bench } from "./bench.js";
import { readLesson } from "./course/lesson.js";
import { LessonPanel } from "./course/lesson_panel.js";
import { Header } from "./header.js";
import { textLeaf } from "./launch.js";
import { hasCompleted, runOnce } from "./runner.js";
import { saveLaunch, saveReport } from "./saving.js";
import { openLaunch } from "./server.js";
import { filesOf, isEdited, openFile, openLesson, slotOfFile, workFor } from "./slots.js";
import { splitter } from "./splitter.js";
import { forget, keep, onOtherTab, recall } from "./storage.js";
import { newWork, varied } from "./work.js";

/** @import {Changes} from "../../../report/html/page/address.js" */
/** @import {Evidence} from "./course/claims.js" */
/** @import {Step} from "./course/lesson.js" */
/** @import {Result} from "./runner.js" */
/** @import {Start} from "./server.js" */
/** @import {Opened} from "./slots.js" */
/** @import {Work} from "./work.js" */

/** @type {Changes} */
const FRESH_REPORT = { ...NO_PICK, kernel: null, column: null, view: null };
/** @type {Changes} */
const FRESH_PAGE = { ...FRESH_REPORT, file: null, lesson: null, stage: null };

export class Playground {
  /** @param {Start} start */
  constructor(start) {
    this.start = start;
    this.lessons = Object.values(start.lessons).map(readLesson);
    this.slot = "";
    /** @type {Result | null} The run that an exercise starts from. */
    this.exerciseStart = null;
    this.bench = new Bench(start, { onEdit: () => this.save(), onEvidence: () => this.judge() });
    this.panel = new LessonPanel(this.lessons, {
      runStep: (step) => this.runStep(step),
      onProgress: () => this.list(),
    });
    const { editor, drawer, report } = this.bench;
    this.header = new Header(drawer.choosers, {
      choose: (kind, name) => go({ ...FRESH_PAGE, [kind]: name }),
      startAgain: () => this.startAgain(),
      forget: () => this.forgetFile(),
      open: (name, text) =>
        /\.toml$/i.test(name) ? this.takeLaunch(name, text) : this.takeSource(text),
      saveLaunch: () => saveLaunch(this.bench.work),
      saveReport: () => {
        if (!this.bench.hasResults) throw new Error("There are no results to save yet.");
        return saveReport(this.bench.work.name, report.results);
      },
      redraw: () => report.draw(),
    });
    const left = html("div.workspace", {}, this.panel.node, editor.node, drawer.node);
    const halves = html("div.halves", {}, left, splitter(), this.bench.node);
    this.node = html("div.playground", {}, this.header.nodes, halves);
    onAddress((changed) => {
      if (["file", "lesson", "stage"].some((key) => changed.has(key))) this.open();
    });
    // Or else this tab's next edit would be saved over that one's.
    onOtherTab((slot) => {
      if (slot === this.slot && recall(slot)) this.putOnBench({ ...recall(slot), slot });
    });
  }

  get lesson() {
    return this.lessons.find((each) => each.number === addressedNumber("lesson"));
  }

  get file() {
    return filesOf(this.start).find((name) => name === addressed("file")) ?? this.start.launch.name;
  }

  list() {
    this.header.list(filesOf(this.start), this.lessons, this.lesson ?? this.file);
  }

  async open() {
    const { start, lesson } = this;
    this.list();
    this.panel.show(lesson);
    const opening = lesson ? openLesson(start, lesson) : openFile(start, this.file);
    this.opening = opening;
    const opened = await opening;
    if (this.opening !== opening) return;
    if (opened.slot === this.slot) return this.judge();
    this.header.say(opened.warning);
    await this.putOnBench(opened);
  }

  /** @param {Opened} opened */
  async putOnBench({ slot, original, work }) {
    const isSameSlot = slot === this.slot;
    this.slot = slot;
    /** @type {Work} */
    this.original = original;
    this.exerciseStart = null;
    this.bench.load(work, isSameSlot);
    if (/^lesson .* exercise$/.test(slot)) {
      const start = await runOnce(original, new AbortController().signal);
      if (this.bench.work !== work) return;
      this.exerciseStart = start;
      this.bench.runner.pin(start);
    }
    await this.bench.run();
  }

  save() {
    try {
      keep(this.slot, { work: this.bench.work, original: this.original });
    } catch (error) {
      this.header.say(`The browser did not keep this work, so save it as a launch file: ${error}`);
    }
  }

  /** @param {string} purpose */
  mayDropEdits(purpose) {
    const { original } = this;
    return (
      !isEdited({ work: this.bench.work, original }) || confirm(`Drop your edits, and ${purpose}?`)
    );
  }

  startAgain() {
    if (!this.mayDropEdits("start again")) return;
    const { slot, original } = this;
    this.header.say();
    this.putOnBench({ slot, original, work: structuredClone(original) });
    this.save();
  }

  forgetFile() {
    if (!this.mayDropEdits("forget this file")) return;
    forget(this.slot);
    go(FRESH_PAGE);
  }

  /** @param {string} code */
  takeSource(code) {
    if (!this.mayDropEdits("take this source")) return;
    this.bench.editor.load(code, true);
    this.bench.work.tree.code = textLeaf(code);
    this.bench.edited();
  }

  /** @type {(name: string, text: string) => Promise<void>} */
  async takeLaunch(name, text) {
    const work = await newWork(await openLaunch(name, text), [], this.bench.work.cards[0].name);
    const slot = slotOfFile(this.start, work.name);
    const kept = recall(slot);
    if (kept && isEdited(kept) && !confirm(`Drop your edits to ${work.name}?`)) return;
    keep(slot, { work, original: work });
    this.slot = "";
    go({ ...FRESH_PAGE, file: work.name });
    await this.open();
    // A browser does not say which folder a file came from.
    if (
      work.name !== name &&
      /"(file|source|headers|included)":|\.(npy|npz|csv|bin)\\"/i.test(JSON.stringify(work.tree))
    )
      this.header.say(
        `The files that ${name} names are looked for in ${this.start.folder}, and not beside it.`,
      );
  }

  /** @type {(step: Step) => Promise<Evidence | null>} Null if it did not run to its end. */
  async runStep({ setup, commands }) {
    const { bench, slot } = this;
    if (!this.mayDropEdits("run the lesson's own kernel")) return null;
    const before = await workFor(this.start, setup);
    if (slot !== this.slot) return null;
    const work = setup.variant.reduce((each, [key, value]) => varied(each, key, value), before);
    work.commands = commands ?? [];
    this.original = structuredClone(work);
    bench.load(work, true);
    this.save();
    go({
      ...FRESH_REPORT,
      view: commands ? "debugger" : setup.variant.length > 0 ? "changes" : null,
    });
    const baseline = work === before ? null : await runOnce(before, new AbortController().signal);
    if (bench.work !== work) return null;
    if (baseline) bench.runner.pin(baseline);
    const result = await bench.run();
    if (!result?.runs.every(hasCompleted)) return null;
    const transcript = commands && (await bench.debugger.replay());
    return { now: result.runs[0], before: baseline?.runs[0], transcript };
  }

  judge() {
    const { result, transcript } = this.bench;
    // Only the second run finds races.
    if (
      !this.exerciseStart ||
      !result?.isFinal ||
      this.slot !== `lesson ${this.lesson?.number} exercise`
    )
      return;
    const evidence = { now: result.runs[0], before: this.exerciseStart.runs[0], transcript };
    this.panel.judge(result.work, this.original, evidence);
  }
}
