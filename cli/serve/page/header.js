// The top of the page: the choice of a launch file or a lesson, the cards, the buttons, and a
// line for notices.
import { fill, html, input, select } from "../../../report/html/page/dom.js";
import { themeButton } from "../../../report/html/page/theme.js";
import { progressOf } from "./course/lesson_panel.js";
import { amend } from "./storage.js";

/** @import {Lesson} from "./course/lesson.js" */

/**
 * What an action throws is shown as a notice.
 * @typedef {object} Actions
 * @property {(kind: string, name: string) => void} choose The kind is "file" or "lesson".
 * @property {() => unknown} startAgain
 * @property {() => unknown} forget
 * @property {(name: string, text: string) => unknown} open
 * @property {() => unknown} saveLaunch
 * @property {() => unknown} saveReport
 * @property {() => void} redraw
 */

/** @type {(file: File) => Promise<string>} Unlike File.text(), this follows a byte-order mark. */
const readText = (file) =>
  new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(`${reader.result}`);
    reader.onerror = () => reject(reader.error);
    reader.readAsText(file);
  });

export class Header {
  /**
   * @param {HTMLElement} cardChoosers
   * @param {Actions} actions
   */
  constructor(cardChoosers, actions) {
    /** @type {(action: () => unknown) => () => void} */
    const guarded = (action) => () =>
      Promise.resolve()
        .then(action)
        .catch((error) => this.say(error.message));
    /** @type {(text: string, title: string, action: () => unknown) => HTMLElement} */
    const button = (text, title, action) => html("button", { title, click: guarded(action) }, text);
    const open = async () => {
      const [file] = picker.files;
      const text = await readText(file);
      picker.value = "";
      await actions.open(file.name, text);
    };
    const picker = input({
      type: "file",
      accept: ".toml,.cl",
      hidden: true,
      change: guarded(open),
    });
    this.chooser = select({
      id: "work",
      "aria-label": "Launch file or lesson",
      change: () => {
        const [, kind, name] = this.chooser.value.match(/(\w+) (.*)/s);
        actions.choose(kind, name);
      },
    });
    this.forget = button("Forget", "Take this launch file off the list", actions.forget);
    const buttons = [
      this.forget,
      button("Start again", "Drop the edits to this kernel and its controls", actions.startAgain),
      button("Open", "Open a launch file, or a source", () => picker.click()),
      button("Save launch", "Download the launch file", actions.saveLaunch),
      button("Save report", "Download the report, as one HTML file", actions.saveReport),
      themeButton((scheme) => {
        amend("preferences", { scheme });
        actions.redraw();
      }),
    ];
    const title = html("h1", {}, "clscope");
    this.notice = html("div.notice", { role: "alert" });
    this.nodes = [
      html(
        "header.top",
        {},
        title,
        this.chooser,
        cardChoosers,
        html("span.actions", {}, buttons, picker),
      ),
      this.notice,
    ];
  }

  /** @param {string} [text] */
  say(text) {
    const close = html("button.small", { "aria-label": "Dismiss", click: () => this.say() }, "✕");
    fill(this.notice, text && html("p.error", {}, close, " ", text));
  }

  /** @type {(files: string[], lessons: Lesson[], chosen: string | Lesson) => void} */
  list(files, lessons, chosen) {
    /** @type {(lesson: Lesson) => HTMLElement} */
    const lessonOption = (lesson) =>
      html(
        "option",
        { value: `lesson ${lesson.number}`, selected: lesson === chosen },
        `${lesson.number}. ${lesson.title}`,
        progressOf(lesson).isSolved && " ✓",
      );
    const fileOptions = files.map((name) =>
      html("option", { value: `file ${name}`, selected: name === chosen }, name),
    );
    fill(
      this.chooser,
      html("optgroup", { label: "Launch files" }, fileOptions),
      html("optgroup", { label: "The course" }, lessons.map(lessonOption)),
    );
    // The first is the one that the server was started with.
    this.forget.hidden = !files.slice(1).some((name) => name === chosen);
  }
}
