// The pieces that the controls are made of.
import { html, input } from "../../../../report/html/page/dom.js";
import { keyIn, textOf } from "../launch.js";
/** @import {Table, Value} from "../launch.js" */

/**
 * @typedef {object} Panel What the controls are given.
 * @property {import("../work.js").Work} work They change it in place.
 * @property {() => void} edited
 * @property {() => void} reshaped As edited(), when there are now other controls to draw.
 * @property {(node: HTMLElement, table: Table, key: string) => HTMLElement} owns So that a mistake
 *   in that key marks the control.
 */

/**
 * A whole number has buttons that halve and double it, and steps by one with the arrow keys.
 * @param {string} label
 * @param {string} value
 * @param {(text: string) => void} onEdit
 * @param {{hint?: string, title?: string, more?: unknown}} [options]
 */
export function textField(label, value, onEdit, { hint, title, more } = {}) {
  const isWhole = () => /^\d+$/.test(box.value.trim());
  const fit = () => {
    box.style.width = `${Math.min(30, Math.max(3, (box.value || (hint ?? "")).length)) + 1.8}ch`;
  };
  /** @type {(change: (number: number) => number) => void} */
  const apply = (change) => {
    if (!isWhole()) return;
    box.value = `${Math.max(0, Math.floor(change(+box.value)))}`;
    fit();
    onEdit(box.value);
  };
  const box = input({
    value,
    placeholder: hint,
    spellcheck: "false",
    "aria-label": label,
    input: () => {
      fit();
      onEdit(box.value);
    },
    /** @param {KeyboardEvent} event */
    keydown: (event) => {
      const step = { ArrowUp: 1, ArrowDown: -1 }[event.key];
      if (!step) return;
      event.preventDefault();
      apply((number) => number + step);
    },
  });
  fit();
  /** @type {(text: string, name: string, change: (number: number) => number) => HTMLElement} */
  const button = (text, name, change) =>
    html(
      "button.small",
      { "aria-label": `${name} ${label}`, tabindex: -1, click: () => apply(change) },
      text,
    );
  return html(
    "span.field",
    { title },
    html("label", {}, html("span", {}, label), box),
    isWhole() && [
      button("½", "Halve", (number) => number / 2),
      button("×2", "Double", (number) => Math.max(1, 2 * number)),
    ],
    more,
  );
}

/**
 * A field for one key of the launch file. Emptying it removes the key, unless it is `required`.
 * @param {Panel} panel
 * @param {Table} table
 * @param {string} name
 * @param {(text: string) => Value} parse
 * @param {{label?: string, hint?: string, title?: string, more?: unknown, required?: boolean}} [options]
 */
export function keyField(panel, table, name, parse, options = {}) {
  const key = keyIn(table, name);
  /** @type {(text: string) => void} */
  const onEdit = (text) => {
    if (text.trim() === "" && !options.required) delete table[key];
    else table[key] = parse(text);
    panel.edited();
  };
  return panel.owns(
    textField(options.label ?? name, textOf(table[key]), onEdit, options),
    table,
    key,
  );
}

/** @type {(panel: Panel, table: Table, key: string) => HTMLElement} */
export function removeButton(panel, table, key) {
  const click = () => {
    if (Array.isArray(table)) table.splice(+key, 1);
    else delete table[key];
    panel.reshaped();
  };
  return html("button.small", { "aria-label": `Remove ${key}`, title: "Remove", click }, "✕");
}

/** @type {(what: string, add: (name: string) => void) => HTMLElement} Asks for a name. */
export function adder(what, add) {
  const box = input({
    placeholder: `+ ${what}`,
    "aria-label": `New ${what}`,
    title: "Type its name, then Enter",
    pattern: "[A-Za-z_]\\w*",
    required: true,
    size: what.length + 2,
  });
  /** @type {(event: Event) => void} */
  const submit = (event) => {
    event.preventDefault();
    add(box.value);
  };
  return html("form.adder", { submit }, box);
}

/** @type {(title: unknown, ...fields: unknown[]) => HTMLElement} */
export const fieldRow = (title, ...fields) =>
  html("div.field-row", {}, html("h3", {}, title), html("div", {}, fields));
