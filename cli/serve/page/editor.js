// The editor, with each line's share of the cycles in its margin and errors under their lines.
import { html } from "../../../report/html/page/dom.js";
import { OPENCL } from "../../../report/html/page/highlight.js";
import { largest, percent } from "../../../report/html/page/numbers.js";

/** @typedef {{line: number, column?: number, severity: string, message: string}} Diagnostic */

export class Editor {
  /** @param {{onEdit: (code: string) => void, onPick: (line: number) => void}} listeners */
  constructor({ onEdit, onPick }) {
    this.node = html("div.editor");
    this.mirror = CodeMirror(this.node, {
      mode: OPENCL,
      theme: "clscope",
      lineNumbers: true,
      lineWrapping: true,
      gutters: ["CodeMirror-linenumbers", "cycles-gutter"],
      matchBrackets: true,
      autoCloseBrackets: true,
      screenReaderLabel: "OpenCL source. Escape leaves the editor.",
      extraKeys: {
        Tab: (mirror) =>
          mirror.execCommand(mirror.somethingSelected() ? "indentMore" : "insertSoftTab"),
        "Shift-Tab": "indentLess",
        "Ctrl-/": "toggleComment",
        Esc: () => this.node.nextElementSibling.querySelector("button").focus(),
      },
      tabSize: 2,
    });
    this.mirror.on("change", (mirror, change) => {
      if (change.origin !== "setValue") onEdit(mirror.getValue());
    });
    // A line that wraps goes on under its own indentation.
    this.mirror.on("renderLine", (mirror, line, element) => {
      const columns = CodeMirror.countColumn(line.text, null, mirror.getOption("tabSize")) + 4;
      const indent = columns * mirror.defaultCharWidth();
      Object.assign(element.style, { textIndent: `${-indent}px`, paddingLeft: `${indent + 4}px` });
    });
    this.mirror.on("gutterClick", (_, line) => onPick(line + 1));
    new ResizeObserver(() => this.mirror.refresh()).observe(this.node);
    /** @type {{clear: () => void}[]} */
    this.marks = [];
    /** @type {Map<string, CodeMirror.LineHandle[]>} */
    this.classed = new Map();
  }

  /** @type {(code: string, keepsHistory: boolean) => void} With the history, Undo brings the old text back. */
  load(code, keepsHistory) {
    if (code !== this.mirror.getValue()) this.mirror.setValue(code);
    if (!keepsHistory) this.mirror.clearHistory();
  }

  /** @type {(name: string, lines: number[], reveals?: boolean) => void} Only these get the class. */
  setLineClass(name, lines, reveals = false) {
    const { mirror } = this;
    const present = lines.filter((line) => line > 0 && line <= mirror.lineCount());
    mirror.operation(() => {
      for (const old of this.classed.get(name) ?? [])
        mirror.removeLineClass(old, "background", name);
      this.classed.set(
        name,
        present.map((line) => mirror.addLineClass(line - 1, "background", name)),
      );
    });
    if (!reveals || present.length === 0) return;
    // Not scrollIntoView(), which on a phone would scroll the whole page.
    const top = mirror.heightAtLine(present[0] - 1, "local");
    const { top: shown, clientHeight } = mirror.getScrollInfo();
    if (top < shown || top > shown + clientHeight - 30)
      mirror.scrollTo(null, top - clientHeight / 2);
  }

  /** @param {Diagnostic[]} diagnostics */
  showDiagnostics(diagnostics) {
    const { mirror } = this;
    mirror.operation(() => {
      for (const mark of this.marks.splice(0)) mark.clear();
      for (const { line, column, severity, message } of diagnostics) {
        const index = Math.min(line, mirror.lineCount()) - 1;
        const kind = severity === "warning" ? "warning" : "fault";
        const widget = html(
          `div.diagnostic.${kind}`,
          { "data-at": index + 1 },
          html("b", {}, severity),
          ` ${message}`,
        );
        this.marks.push(mirror.addLineWidget(index, widget));
        if (!column) continue;
        const { anchor, head } = mirror.findWordAt({ line: index, ch: column - 1 });
        this.marks.push(mirror.markText(anchor, head, { className: `underlined-${kind}` }));
      }
    });
  }

  /** @param {Map<number, number>} shares Of the cycles, by line. */
  showCycles(shares) {
    const { mirror } = this;
    const most = largest([...shares.values()]);
    mirror.operation(() => {
      mirror.clearGutter("cycles-gutter");
      for (const [line, share] of shares) {
        if (share < 0.005 || line > mirror.lineCount()) continue;
        const style = `--share:${(100 * share) / most}%`;
        const marker = html(
          "div.line-cycles",
          { style, title: "Its share of the cycles" },
          percent(share),
        );
        mirror.setGutterMarker(line - 1, "cycles-gutter", marker);
      }
    });
  }
}
