// The whole page. The address says what is on the bench: a launch file, or a stage of a lesson. The
// browser keeps each one's work apart.
import { addressed, addressedNumber, go, onAddress } from "../../../report/html/page/address.js";
import { fill, html, input, select } from "../../../report/html/page/dom.js";
import { NO_PICK } from "../../../report/html/page/picking.js";
import { themeButton } from "../../../report/html/page/theme.js";
import { Bench } from "./bench.js";
import { readLesson } from "./course/lesson.js";
import { LessonPanel, progressOf, stageOf } from "./course/lesson_panel.js";
import { textLeaf, tomlOf } from "./launch.js";
import { hasCompleted, runOnce } from "./runner.js";
import { saveLaunch, saveReport } from "./saving.js";
import { openLaunch } from "./server.js";
import { splitter } from "./splitter.js";
import { amend, keep, keptFiles, recall } from "./storage.js";
import { newWork, varied } from "./work.js";

/** @import {Evidence} from "./course/claims.js" */
/** @import {Setup, Step} from "./course/lesson.js" */
/** @import {Result} from "./runner.js" */
/** @import {Start} from "./server.js" */
/** @import {Work} from "./work.js" */

/** @type {import("../../../report/html/page/address.js").Changes} */
const FRESH_REPORT = { ...NO_PICK, kernel: null, column: null };

/** @type {(a: Work, b: Work) => boolean} */
const haveSameLaunch = (a, b) => tomlOf(a.tree).toml === tomlOf(b.tree).toml;

export class Playground {
  /** @param {Start} start */
  constructor(start) {
    this.start = start;
    this.lessons = Object.values(start.lessons).map(readLesson);
    // The key under which the work on the bench is kept.
    this.slot = "";
    /** @type {Result | null} The run that an exercise starts from. */
    this.exerciseStart = null;
    this.bench = new Bench(start, { onEdit: () => this.save(), onEvidence: () => this.judge() });
    this.panel = new LessonPanel(this.lessons, {
      runStep: (step) => this.runStep(step),
      onProgress: () => this.listChoices(),
    });
    this.chooser = select({
      id: "work",
      "aria-label": "Launch file or lesson",
      change: () => this.choose(),
    });
    this.notice = html("div.notice", { role: "alert" });
    const { editor, drawer } = this.bench;
    const left = html("div.workspace", {}, this.panel.node, editor.node, drawer.node);
    this.node = html(
      "div.playground",
      {},
      this.header(),
      this.notice,
      html("div.halves", {}, left, splitter(), this.bench.node),
    );
    onAddress((changed) => {
      if (["file", "lesson", "stage"].some((key) => changed.has(key))) this.open();
    });
  }

  header() {
    const { bench } = this;
    const picker = input({
      type: "file",
      accept: ".toml,.cl",
      hidden: true,
      change: () => this.openFile(picker),
    });
    /** @type {(text: string, title: string, action: () => unknown) => HTMLElement} */
    const button = (text, title, action) => {
      const click = () =>
        Promise.resolve()
          .then(action)
          .catch((error) => this.say(error.message));
      return html("button", { title, click }, text);
    };
    const report = () => {
      if (!bench.result?.outcomes.some(({ results }) => results))
        throw new Error("There are no results to save yet.");
      return saveReport(bench.work.name, bench.report.results);
    };
    return html(
      "header.top",
      {},
      html("h1", {}, "clscope"),
      this.chooser,
      bench.drawer.choosers,
      html(
        "span.actions",
        {},
        button("Start again", "Drop the edits to this kernel and its controls", () =>
          this.startAgain(),
        ),
        button("Open", "Open a launch file, or a source", () => picker.click()),
        button("Save launch", "Download the launch file", () => saveLaunch(bench.work)),
        button("Save report", "Download the report, as one HTML file", report),
        themeButton((scheme) => {
          amend("preferences", { scheme });
          bench.report.draw();
        }),
        picker,
      ),
    );
  }

  /** @param {string} [text] */
  say(text) {
    const close = html("button.small", { "aria-label": "Dismiss", click: () => this.say() }, "✕");
    fill(this.notice, text && html("p.error", {}, close, " ", text));
  }

  get lesson() {
    return this.lessons.find((each) => each.number === addressedNumber("lesson"));
  }

  get files() {
    return [...new Set([this.start.launch.name, ...keptFiles(this.start.folder)])];
  }

  get file() {
    return this.files.find((name) => name === addressed("file")) ?? this.start.launch.name;
  }

  listChoices() {
    const files = this.files.map((name) => html("option", { value: `file ${name}` }, name));
    const lessons = this.lessons.map((each) =>
      html(
        "option",
        { value: `lesson ${each.number}` },
        `${each.number}. ${each.title}`,
        progressOf(each).isSolved && " ✓",
      ),
    );
    fill(
      this.chooser,
      html("optgroup", { label: "Launch files" }, files),
      html("optgroup", { label: "The course" }, lessons),
    );
    this.chooser.value = this.lesson ? `lesson ${this.lesson.number}` : `file ${this.file}`;
  }

  choose() {
    const [, kind, name] = this.chooser.value.match(/(\w+) (.*)/s);
    go({ ...FRESH_REPORT, view: null, stage: null, file: null, lesson: null, [kind]: name });
  }

  /** @type {(setup: Setup) => Promise<Work>} */
  async workFor({ file, card, changes, machine }) {
    const example = this.start.examples.find(({ name }) => name === file);
    const work = await newWork(example, [card], this.start.default_card);
    return { ...changes.reduce((each, [key, value]) => varied(each, key, value), work), machine };
  }

  /** @returns {Promise<{slot: string, original: Work}>} What the address names, before any edit. */
  async addressedWork() {
    const { lesson, file, start } = this;
    if (lesson) {
      const isExercise = stageOf(lesson) === "exercise";
      const setup = isExercise ? lesson.goal.setup : lesson.steps[0].setup;
      return {
        slot: `lesson ${lesson.number} ${isExercise ? "exercise" : "run"}`,
        original: await this.workFor(setup),
      };
    }
    const slot = `file ${start.folder}/${file}`;
    if (file !== start.launch.name) return { slot, original: recall(slot).original };
    return { slot, original: await newWork(start.launch, start.chosen_cards, start.default_card) };
  }

  async open() {
    const opening = {};
    this.opening = opening;
    this.listChoices();
    this.panel.show(this.lesson);
    const { slot, original } = await this.addressedWork();
    if (this.opening !== opening || slot === this.slot) return;
    this.say();
    const kept = recall(slot);
    const work = kept?.work ?? structuredClone(original);
    if (kept && !this.lesson && !haveSameLaunch(kept.original, original)) {
      if (haveSameLaunch(kept.work, kept.original)) work.tree = structuredClone(original.tree);
      else
        this.say(
          `${work.name} is not the file that you began these edits from. “Start again” loads it as it is now.`,
        );
    }
    // Cards that the command line has just come to name go before those that were chosen here.
    if (kept && JSON.stringify(kept.original.cards) !== JSON.stringify(original.cards))
      work.cards = structuredClone(original.cards);
    await this.putOnBench(slot, original, work);
  }

  /** @type {(slot: string, original: Work, work: Work) => Promise<void>} */
  async putOnBench(slot, original, work) {
    const isSameSlot = slot === this.slot;
    this.slot = slot;
    /** @type {Work} */
    this.original = original;
    this.exerciseStart = null;
    this.bench.load(work, isSameSlot);
    this.bench.transcript = "";
    if (slot.endsWith(" exercise") && this.lesson) {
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
      this.say(`The browser did not keep this work, so save it as a launch file: ${error}`);
    }
  }

  async startAgain() {
    const isEdited = !haveSameLaunch(this.bench.work, this.original);
    if (isEdited && !confirm("Drop your edits, and start again?")) return;
    this.say();
    const running = this.putOnBench(this.slot, this.original, structuredClone(this.original));
    this.save();
    await running;
  }

  /** @param {HTMLInputElement} picker */
  async openFile(picker) {
    const [file] = picker.files;
    try {
      const text = await new Promise((resolve, reject) => {
        const reader = Object.assign(new FileReader(), {
          onload: () => resolve(reader.result),
          onerror: () => reject(reader.error),
        });
        reader.readAsText(file);
      });
      if (!file.name.toLowerCase().endsWith(".toml")) {
        this.bench.editor.load(text, true);
        this.bench.work.tree.code = textLeaf(text);
        return this.bench.edited();
      }
      const launch = await openLaunch(file.name, text);
      const work = await newWork(launch, [], this.bench.work.cards[0].name);
      // The launch file of the command line keeps its own name.
      if (work.name === this.start.launch.name)
        work.name = work.name.replace(/\.toml$/i, " (opened).toml");
      const slot = `file ${this.start.folder}/${work.name}`;
      const kept = recall(slot);
      if (
        kept &&
        !haveSameLaunch(kept.work, kept.original) &&
        !confirm(`Drop your edits to ${work.name}?`)
      )
        return;
      keep(slot, { work, original: work });
      this.slot = "";
      go({ ...FRESH_REPORT, view: null, stage: null, lesson: null, file: work.name });
      await this.open();
    } catch (error) {
      this.say(error.message);
    } finally {
      picker.value = "";
    }
  }

  /** @type {(step: Step) => Promise<Evidence | null>} Null if it did not run to its end. */
  async runStep({ setup, commands }) {
    const { bench } = this;
    const before = await this.workFor(setup);
    const work = setup.variant.reduce((each, [key, value]) => varied(each, key, value), before);
    work.commands = commands ?? [];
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
    if (!this.exerciseStart || !result?.isFinal || !this.lesson) return;
    const evidence = { now: result.runs[0], before: this.exerciseStart.runs[0], transcript };
    this.panel.judge(result.work, this.original, evidence);
  }
}
