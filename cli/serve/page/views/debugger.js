// The debugger's console. Runs are deterministic, so the server keeps no session: each command is
// added to a script, and the whole script runs again.
import { fill, html, input, note } from "../../../../report/html/page/dom.js";
import { perform } from "../server.js";
import { jobOf } from "../work.js";

/** @import {Scene} from "../../../../report/html/page/report.js" */
/** @import {Work} from "../work.js" */

const PROMPT = "(clscope) ";

export class Debugger {
  /**
   * @param {() => Work} workOf
   * @param {() => void} onEdit When the session's commands have changed.
   * @param {(transcript: string, line: number) => void} onStop With the line that it stopped at.
   */
  constructor(workOf, onEdit, onStop) {
    this.name = "Debugger";
    this.workOf = workOf;
    this.onEdit = onEdit;
    this.onStop = onStop;
    this.controller = new AbortController();
    // The job whose transcript is shown, or on its way.
    this.shownJob = "";
    this.transcript = html("pre.transcript", { tabindex: 0, "aria-label": "Transcript" });
    this.line = input({
      "aria-label": "Command",
      placeholder: "start, next, print x, lanes x, help…",
      spellcheck: "false",
    });
    this.machine = input({
      type: "checkbox",
      change: () => this.change({ machine: this.machine.checked }),
    });
    /** @type {(event: Event) => void} */
    const submit = (event) => {
      event.preventDefault();
      const { commands } = workOf();
      const command = this.line.value.trim() || commands.at(-1);
      this.line.value = "";
      if (command) this.change({ commands: [...commands, command] });
    };
    const undo = () => this.change({ commands: workOf().commands.slice(0, -1) });
    this.node = html(
      "div.console",
      {},
      html(
        "div.tools",
        {},
        html("button", { click: undo }, "Undo a command"),
        html("button", { click: () => this.change({ commands: [] }) }, "Clear"),
        html("label", {}, this.machine, " machine code"),
        note("On the first card. An empty line repeats the last command."),
      ),
      this.transcript,
      html("form.tools", { submit }, html("code", {}, PROMPT), this.line),
    );
  }

  fits() {
    return true;
  }

  /** @param {Scene} scene */
  draw({ follow }) {
    this.replay();
    follow(() => this.transcript.scrollTo(0, this.transcript.scrollHeight));
    return this.node;
  }

  forget() {
    this.controller.abort();
    this.shownJob = "";
  }

  /** @param {Partial<Work>} changes */
  change(changes) {
    Object.assign(this.workOf(), changes);
    this.onEdit();
    this.replay();
  }

  /** @returns {Promise<string>} The transcript. */
  replay() {
    const work = this.workOf();
    const job = { ...jobOf(work, work.cards[0]), commands: work.commands, machine: work.machine };
    this.machine.checked = work.machine;
    if (JSON.stringify(job) === this.shownJob) return this.answer;
    this.shownJob = JSON.stringify(job);
    this.controller.abort();
    this.controller = new AbortController();
    const { signal } = this.controller;
    this.transcript.ariaBusy = "true";
    /** @type {Promise<string>} */
    this.answer = perform("debug", job, signal).then(({ output, log, stopped }) => {
      if (signal.aborted) return "";
      this.transcript.ariaBusy = "false";
      if (stopped) this.shownJob = "";
      // A mistake names its place in the script, which the user never sees.
      const lines = output
        .replace(/^\/.*\/commands:\d+: /gm, "")
        .split("\n")
        .map((text) => html(text.startsWith(PROMPT) ? "b" : "span", {}, `${text}\n`));
      fill(this.transcript, lines, html("span.bad", {}, log, stopped));
      this.transcript.scrollTo(0, this.transcript.scrollHeight);
      // A stop ends with its line of source, after the line's number.
      const stops = output
        .split(PROMPT)
        .filter((answer) => !/^(list|l|lanes|lds|disassemble|info|i)\b/.test(answer));
      const [, line = 0] = [...stops.join("").matchAll(/^(\d+) {2,}\S/gm)].at(-1) ?? [];
      this.onStop(output, +line);
      return output;
    });
    return this.answer;
  }
}
