// The controls of the buffers and images.
import { html, select } from "../../../../report/html/page/dom.js";
import {
  isTable,
  keyIn,
  leafOf,
  listOrLeaf,
  sizesOf,
  tableIn,
  textLeaf,
  textOf,
} from "../launch.js";
import { adder, fieldRow, keyField, removeButton } from "./fields.js";

/** @import {Table, Value} from "../launch.js" */
/** @import {Panel} from "./fields.js" */

/** @type {Record<string, Value>} The keys that give a buffer its data, each with a start. */
const CONTENTS = {
  fill: "1",
  range: { start: "0", step: "1" },
  random: { seed: "1" },
  values: ["1", "2", "3", "4"],
  file: textLeaf("data.npy"),
};

/** @type {(label: string, choices: string[], chosen: string, choose: (choice: string) => void) => HTMLElement} */
function choice(label, choices, chosen, choose) {
  const options = choices.map((each) => html("option", { selected: each === chosen }, each));
  const list = select({ "aria-label": label, change: () => choose(list.value) }, options);
  return html("label.field", {}, html("span", {}, label), list);
}

/** @type {(panel: Panel, buffer: Table) => unknown} */
function contentFields(panel, buffer) {
  const kind = Object.keys(CONTENTS).find((name) => keyIn(buffer, name) in buffer);
  const value = kind && buffer[keyIn(buffer, kind)];
  const parts = kind === "range" ? ["start", "step"] : ["seed", "min", "max"];
  return [
    choice("holds", ["zeros", ...Object.keys(CONTENTS)], kind, (next) => {
      if (kind) delete buffer[keyIn(buffer, kind)];
      if (next in CONTENTS) buffer[next] = structuredClone(CONTENTS[next]);
      panel.reshaped();
    }),
    isTable(value)
      ? parts.map((part) => keyField(panel, value, part, leafOf))
      : kind &&
        keyField(panel, buffer, kind, kind === "file" ? textLeaf : listOrLeaf, { required: true }),
  ];
}

/** @type {(panel: Panel, buffer: Table) => unknown} */
function expectField(panel, buffer) {
  const key = keyIn(buffer, "expect");
  if (!isTable(buffer[key])) return keyField(panel, buffer, key, listOrLeaf, { hint: "any" });
  const text = html("code", {}, textOf(buffer[key]).slice(0, 40));
  return html("span.field", {}, "expect", text, removeButton(panel, buffer, key));
}

/** @type {(panel: Panel) => unknown} */
export function bufferControls(panel) {
  const { tree } = panel.work;
  /** @type {(section: string, fieldsOf: (buffer: Table) => unknown) => unknown} */
  const rows = (section, fieldsOf) => {
    const all = tableIn(tree, section);
    return Object.entries(all).map(([name, buffer]) => {
      if (!isTable(buffer)) return null;
      const fields = [fieldsOf(buffer), contentFields(panel, buffer), expectField(panel, buffer)];
      return panel.owns(fieldRow([name, removeButton(panel, all, name)], fields), all, name);
    });
  };
  return [
    rows("buffers", (buffer) => [
      keyField(panel, buffer, "type", textLeaf, { hint: "float" }),
      keyField(panel, buffer, "count", sizesOf),
      choice(
        "in",
        ["vram", "host"],
        textOf(buffer[keyIn(buffer, "memory")]).toLowerCase(),
        (memory) => {
          buffer[keyIn(buffer, "memory")] = textLeaf(memory);
          panel.edited();
        },
      ),
    ]),
    rows("images", (image) => [
      keyField(panel, image, "size", sizesOf, { required: true }),
      keyField(panel, image, "order", textLeaf, { hint: "RGBA" }),
      keyField(panel, image, "channel", textLeaf, { hint: "float" }),
    ]),
    adder("buffer", (name) => {
      tableIn(tree, "buffers")[name] ??= { count: "1024" };
      panel.reshaped();
    }),
  ];
}
