// A lesson beside the editor: read and predict, run and see, then the exercise.
import { addressed, go } from "../../../../report/html/page/address.js";
import { fill, html, input } from "../../../../report/html/page/dom.js";
import { duration } from "../../../../report/html/page/numbers.js";
import { NO_PICK } from "../../../../report/html/page/picking.js";
import { amend, recall } from "../storage.js";
import { holds } from "./claims.js";
import { obstacleTo } from "./goal.js";
import { rendered } from "./lesson.js";

/** @import {Work} from "../work.js" */
/** @import {Evidence} from "./claims.js" */
/** @import {Lesson, Step} from "./lesson.js" */

/**
 * `prediction` and `verdict` are the texts of the choice that was made, and of the one that held
 * after `decidedAt` steps.
 * @typedef {{prediction?: string, verdict?: string, decidedAt?: number, stepsRun?: number, isSolved?: boolean}} Progress
 */

const STAGES = { predict: "Predict", run: "Run", exercise: "Exercise" };

/** @type {(lesson: Lesson) => Progress} */
export const progressOf = (lesson) => recall(`progress ${lesson.number}`) ?? {};

/** @type {(lesson: Lesson) => string} The one that the address names, once it has been earned. */
export function stageOf(lesson) {
  const { prediction, verdict } = progressOf(lesson);
  const wanted = addressed("stage");
  if (!prediction || !(wanted in STAGES)) return "predict";
  return wanted === "exercise" && !verdict ? "run" : wanted;
}

/** @type {<T>(items: T[]) => T | false} */
const onlyOne = (items) => items.length === 1 && items[0];

/** @type {(stage: string) => void} */
const goToStage = (stage) => go({ ...NO_PICK, stage, view: null });

export class LessonPanel {
  /**
   * @param {Lesson[]} lessons
   * @param {{runStep: (step: Step) => Promise<Evidence | null>, onProgress: () => void}} actions
   */
  constructor(lessons, { runStep, onProgress }) {
    this.lessons = lessons;
    this.runStep = runStep;
    this.onProgress = onProgress;
    this.node = html("section.lesson", { "aria-label": "Lesson", hidden: true });
    this.body = html("div.text", { tabindex: -1 });
    this.standing = html("div.standing", { role: "status" });
  }

  /** @param {Progress} changes */
  record(changes) {
    amend(`progress ${this.lesson.number}`, changes);
    this.onProgress();
  }

  /** @param {Lesson | undefined} lesson */
  show(lesson) {
    /** @type {Lesson | undefined} */
    this.lesson = lesson;
    this.node.hidden = !lesson;
    if (!lesson) return;
    const stage = stageOf(lesson);
    const { prediction, verdict } = progressOf(lesson);
    const hadFocus = this.node.contains(document.activeElement);
    const tabs = Object.entries(STAGES).map(([name, title], index) => {
      const disabled = (name === "run" && !prediction) || (name === "exercise" && !verdict);
      const click = () => goToStage(name);
      return html(
        "button",
        { "aria-current": `${name === stage}`, disabled, click },
        `${index + 1} ${title}`,
      );
    });
    const body =
      stage === "predict"
        ? this.predicting()
        : stage === "run"
          ? this.running()
          : rendered(lesson.exercise);
    fill(
      this.node,
      html(
        "header",
        {},
        html("h2", {}, `${lesson.number}. ${lesson.title}`),
        html("nav.tabs", { "aria-label": "Stages" }, tabs),
      ),
      fill(this.body, body),
      stage === "exercise" && fill(this.standing),
    );
    if (hadFocus) this.body.focus({ preventScroll: true });
  }

  predicting() {
    const { opening, choices } = this.lesson;
    const { prediction } = progressOf(this.lesson);
    const boxes = choices.map(({ text }) =>
      input({
        type: "radio",
        name: "prediction",
        required: true,
        checked: text === prediction,
        disabled: Boolean(prediction),
      }),
    );
    /** @type {(event: Event) => void} */
    const submit = (event) => {
      event.preventDefault();
      if (prediction) {
        this.record({ prediction: undefined, verdict: undefined, stepsRun: 0 });
        return this.show(this.lesson);
      }
      this.record({ prediction: choices[boxes.findIndex((box) => box.checked)].text });
      goToStage("run");
    };
    return [
      rendered(opening),
      html(
        "form.choices",
        { submit },
        choices.map(({ text }, index) => html("label", {}, boxes[index], rendered(text, true))),
        prediction
          ? html("button", {}, "Forget my prediction")
          : html("button.primary", {}, "Commit to it"),
      ),
    ];
  }

  /** @returns {unknown} The text after a command is hidden until it has run. */
  running() {
    const { lead, steps } = this.lesson;
    const { prediction, verdict, decidedAt, stepsRun = 0 } = progressOf(this.lesson);
    const judgement =
      verdict &&
      html(
        verdict === prediction ? "div.verdict.right" : "div.verdict.wrong",
        { role: "status" },
        html("b", {}, verdict === prediction ? "As you predicted. " : "Not what you predicted. "),
        verdict !== prediction && ["You said: ", rendered(prediction, true), " The run says: "],
        rendered(verdict, true),
      );
    return [
      rendered(lead),
      steps
        .slice(0, stepsRun + 1)
        .map((step, index) => [
          html(
            "div.step",
            {},
            html("pre", {}, step.shown),
            html(
              index < stepsRun ? "button" : "button.primary",
              { click: () => this.take(index) },
              index < stepsRun ? "Again" : "Run it",
            ),
          ),
          index + 1 === decidedAt && judgement,
          index < stepsRun && rendered(step.text),
        ]),
      stepsRun >= steps.length &&
        html("button.primary", { click: () => goToStage("exercise") }, "On to the exercise"),
    ];
  }

  /** @param {number} index */
  async take(index) {
    const { lesson } = this;
    const step = lesson.steps[index];
    const evidence = await this.runStep(step);
    if (!evidence || lesson !== this.lesson) return;
    const { verdict, stepsRun = 0 } = progressOf(lesson);
    // A plain run only sets the scene.
    const canDecide = !verdict && (step.commands || step.setup.variant.length > 0);
    const held =
      canDecide &&
      onlyOne(
        lesson.choices.filter(({ claims }) => claims.every((claim) => holds(claim, evidence))),
      );
    this.record({
      stepsRun: Math.max(stepsRun, index + 1),
      ...(held && { verdict: held.text, decidedAt: index + 1 }),
    });
    this.show(lesson);
    const taken = /** @type {HTMLElement} */ (this.body.querySelectorAll(".step")[index]);
    const shown = /** @type {HTMLElement} */ (held ? this.body.querySelector(".verdict") : taken);
    if (shown) this.body.scrollTop = shown.offsetTop - 4;
  }

  /**
   * Says how far the work is from the exercise's goal.
   * @type {(work: Work, start: Work, evidence: Evidence) => void}
   */
  judge(work, start, evidence) {
    const { claims } = this.lesson.goal;
    const { now, before } = evidence;
    const obstacle = obstacleTo(this.lesson.goal, work, start, evidence);
    const isMet = !obstacle && claims.every((claim) => holds(claim, evidence));
    if (isMet) this.record({ isSolved: true });
    const next = this.lessons.find((each) => each.number === this.lesson.number + 1);
    const click = () => go({ ...NO_PICK, lesson: next.number, stage: null, view: null });
    const isAboutTime = claims.some((claim) => /times|%/.test(claim));
    fill(
      this.standing,
      html("b", {}, isMet ? "Goal met. " : "Not yet. "),
      obstacle ||
        (isAboutTime && `It takes ${duration(now.time_ns)}, from ${duration(before?.time_ns)}. `),
      isMet && next && html("button.link", { click }, `Next: ${next.title}`),
    ).classList.toggle("right", isMet);
  }
}
