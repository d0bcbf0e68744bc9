// The controls of the macros, the sizes and the arguments.
import { html, input } from "../../../../report/html/page/dom.js";
import {
  isTable,
  keyIn,
  launchesOf,
  leafOf,
  listOrLeaf,
  sizesOf,
  tableIn,
  textLeaf,
  textOf,
} from "../launch.js";
import { adder, fieldRow, keyField, removeButton, textField } from "./fields.js";

/** @import {Table, Value} from "../launch.js" */
/** @import {Panel} from "./fields.js" */

/** @type {(panel: Panel, args: Table, key: string, label: string, more?: unknown) => HTMLElement} */
function argumentField(panel, args, key, label, more) {
  const value = args[key];
  if (!isTable(value))
    return keyField(panel, args, key, listOrLeaf, { label, more, required: true });
  if (keyIn(value, "local") in value)
    return keyField(panel, value, "local", leafOf, {
      label: `${label}, bytes`,
      more,
      required: true,
    });
  if (keyIn(value, "bytes") in value) {
    // A capture has only a value's bytes. A number that is typed takes their place.
    /** @type {(text: string) => void} */
    const onEdit = (text) => {
      args[key] = text.trim() ? listOrLeaf(text) : value;
      panel.edited();
    };
    return textField(label, "", onEdit, {
      hint: `bytes ${textOf(value[keyIn(value, "bytes")])}`,
      more,
    });
  }
  const title = "This kind of argument is edited in the launch file";
  return html("span.field", { title }, label, html("code", {}, textOf(value).slice(0, 40)), more);
}

/** @type {(panel: Panel, launch: Table) => unknown} */
function argumentFields(panel, launch) {
  const key = keyIn(launch, "args");
  const args = launch[key];
  if (Array.isArray(args)) {
    // A list's indices serve as a table's keys do.
    const table = /** @type {Table} */ (/** @type {unknown} */ (args));
    return args.map((_, index) =>
      panel.owns(
        argumentField(
          panel,
          table,
          `${index}`,
          `#${index}`,
          removeButton(panel, table, `${index}`),
        ),
        launch,
        key,
      ),
    );
  }
  return [
    isTable(args) &&
      Object.keys(args).map((name) =>
        panel.owns(
          argumentField(panel, args, name, name, removeButton(panel, args, name)),
          launch,
          key,
        ),
      ),
    adder("argument", (name) => {
      tableIn(launch, "args")[name] ??= "1";
      panel.reshaped();
    }),
  ];
}

/** @type {(panel: Panel) => unknown} */
export function launchControls(panel) {
  const { work } = panel;
  const macros = tableIn(work.tree, "defines");
  const launches = launchesOf(work.tree);
  const check = input({
    type: "checkbox",
    checked: work.check,
    change: () => {
      work.check = check.checked;
      panel.edited();
    },
  });
  return [
    fieldRow(
      "Macros",
      Object.keys(macros).map((name) =>
        keyField(panel, macros, name, leafOf, {
          more: removeButton(panel, macros, name),
          required: true,
        }),
      ),
      adder("macro", (name) => {
        macros[name] ??= "1";
        panel.reshaped();
      }),
    ),
    launches.map((launch, index) => [
      fieldRow(
        launches.length > 1 ? `Launch ${index + 1}` : "Sizes",
        keyField(panel, launch, "global", sizesOf, {
          required: true,
          title: "Work-items, in up to three dimensions",
        }),
        keyField(panel, launch, keyIn(launch, "local") in launch ? "local" : "group", sizesOf, {
          hint: "any",
        }),
        keyIn(launch, "offset") in launch &&
          keyField(panel, launch, "offset", sizesOf, { hint: "0" }),
        keyField(panel, launch, "repeat", leafOf, { hint: "1" }),
      ),
      fieldRow("Arguments", argumentFields(panel, launch)),
      fieldRow(
        "Kernel",
        keyField(panel, launch, "kernel", textLeaf, { label: "name", hint: "the only one" }),
      ),
    ]),
    fieldRow(
      "Build",
      Array.isArray(work.tree.options)
        ? keyField(panel, work.tree, "options", (text) => text.split(", ").map(textLeaf))
        : keyField(panel, work.tree, "options", textLeaf, { hint: "-cl-mad-enable" }),
      html("label.field", {}, check, "look for races"),
    ),
  ];
}

/**
 * Gives a parameter that the user has just added to the kernel something to start with.
 * @type {(tree: Table, launch: Table, type: string, name: string, isLocal: boolean) => void}
 */
function supply(tree, launch, type, name, isLocal) {
  const sizes = [launch[keyIn(launch, "global")]].flat();
  const element =
    type.match(/\b(u?char|u?short|u?int|u?long|half|float|double)\d*\b/)?.[0] ?? "float";
  /** @type {Value} */
  let argument = isLocal ? { local: "1024" } : "1";
  if (type.includes("sampler")) {
    argument = { sampler: {} };
  } else if (type.includes("image")) {
    tableIn(tree, "images")[name] = { size: ["256", "256"] };
    argument = textLeaf(name);
  } else if (type.includes("*") && !isLocal) {
    const count = sizes.map((size) => (sizes.length > 1 ? `(${textOf(size)})` : textOf(size)));
    tableIn(tree, "buffers")[name] = { type: textLeaf(element), count: leafOf(count.join(" * ")) };
    argument = textLeaf(name);
  }
  const args = launch[keyIn(launch, "args")];
  if (Array.isArray(args)) args.push(argument);
  else if (argument !== textLeaf(name)) tableIn(launch, "args")[name] = argument;
}

/**
 * A button that brings the arguments back in line with the kernel's parameters, if the message says
 * that they differ.
 * @type {(panel: Panel, launch: Table, message: string) => unknown}
 */
export function argumentRemedy(panel, launch, message) {
  const { tree } = panel.work;
  const [, type, missing] =
    message.match(/^argument \d+ \((.+) (\w+)\) of the kernel is missing/) ?? [];
  const [, spare] = message.match(/has no parameter '(\w+)'/) ?? [];
  const click = () => {
    if (spare) {
      delete tableIn(launch, "args")[spare];
    } else {
      const isLocal = new RegExp(`\\b(__)?local\\b[^,;()]*\\b${missing}\\b`).test(
        textOf(tree.code),
      );
      supply(tree, launch, type, missing, isLocal);
    }
    panel.reshaped();
  };
  return (
    (missing || spare) && [
      " ",
      html("button", { click }, missing ? `Add ${missing}` : `Remove ${spare}`),
    ]
  );
}
