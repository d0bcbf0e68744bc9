// A launch file as a tree that controls can edit, and back to TOML. cli/serve/launch_tree.h has the
// tree's form: each leaf is a string that holds its value's TOML.

/**
 * @typedef {string | Table | List} Value
 * @typedef {{[key: string]: Value}} Table
 * @typedef {Value[]} List
 */

const NUMBER = /^([+-]?((0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?|inf|nan)|0x[\da-fA-F]+)$/;

/** @type {(value?: Value) => value is Table} */
export const isTable = (value) => typeof value === "object" && !Array.isArray(value);

/** @type {(table: Table, name: string) => string} As the table spells it: letter case is free. */
export const keyIn = (table, name) =>
  name in table
    ? name
    : (Object.keys(table).find((key) => key.toLowerCase() === name.toLowerCase()) ?? name);

/** @type {(table: Table, name: string) => Table} It is added if it is missing. */
export function tableIn(table, name) {
  const key = keyIn(table, name);
  if (!isTable(table[key])) table[key] = {};
  return /** @type {Table} */ (table[key]);
}

/** @type {(tree: Table) => Table[]} */
export const launchesOf = (tree) => (tree.launch ? [tree.launch].flat().filter(isTable) : [tree]);

/** @type {(value?: Value) => string} As a control shows it. */
export function textOf(value = "") {
  if (Array.isArray(value)) return value.map(textOf).join(", ");
  if (isTable(value)) return inline(value);
  return value.startsWith('"') ? JSON.parse(value) : value;
}

/** @type {(text: string) => string} */
export const textLeaf = (text) => JSON.stringify(text.toWellFormed());

/** @type {(text: string) => string} A number if it is one, and else an expression or a name. */
export const leafOf = (text) => (NUMBER.test(text.trim()) ? text.trim() : textLeaf(text.trim()));

/** @type {(text: string) => Value} Commas make a list. */
export function listOrLeaf(text) {
  const items = text.split(",").filter((item) => item.trim());
  return items.length > 1 ? items.map(leafOf) : leafOf(items[0] ?? "");
}

/** @type {(text: string) => Value} They may also be written 16x16. */
export const sizesOf = (text) =>
  listOrLeaf(text.replace(/×|(?<=\b[1-9]\d*)\s*x\s*(?=\d)|(?<=x[1-9]\d*)x(?=\d)/g, ","));

/** @type {(key: string) => string} */
const keyText = (key) => (/^[\w-]+$/.test(key) ? key : textLeaf(key));

/** @type {(value: Value) => string} */
function inline(value) {
  if (Array.isArray(value)) return `[${value.map(inline).join(", ")}]`;
  // JSON leaves this one control character as it is, and TOML does not.
  if (!isTable(value)) return value.replaceAll("\x7f", "\\u007f");
  const members = Object.entries(value).map(([key, each]) => `${keyText(key)} = ${inline(each)}`);
  return members.length > 0 ? `{ ${members.join(", ")} }` : "{}";
}

/** @type {(value: Value) => string} Source stays readable, unless TOML must escape some of it. */
function codeText(value) {
  const code = textOf(value);
  return /'''|'$|[^\P{Cc}\n\t]/u.test(code) ? inline(value) : `'''\n${code}'''`;
}

/**
 * `owners` has, for each line from 1, the table and the key that it sets.
 * @type {(tree: Table) => {toml: string, owners: Map<number, {table: Table, key: string}>}}
 */
export function tomlOf(tree) {
  /** @type {string[]} */
  let lines = [];
  const owners = new Map();
  /** @type {(table: Table, keys?: string[]) => void} */
  const write = (table, keys = Object.keys(table)) => {
    for (const key of keys) {
      const isCode = key === "code" && table !== tree.defines && typeof table[key] === "string";
      owners.set(lines.length + 1, { table, key });
      const text = `${keyText(key)} = ${isCode ? codeText(table[key]) : inline(table[key])}`;
      lines = lines.concat(text.split("\n"));
    }
  };
  /** @type {(key: string) => boolean} */
  const isSection = (key) => key !== "args" && [tree[key]].flat().some(isTable);
  write(
    tree,
    Object.keys(tree).filter((key) => !isSection(key)),
  );
  for (const key of Object.keys(tree).filter(isSection)) {
    const heading = Array.isArray(tree[key]) ? `[[${keyText(key)}]]` : `[${keyText(key)}]`;
    for (const table of [tree[key]].flat().filter(isTable)) {
      // An empty [included] still says that the disk is not to be searched.
      if (Object.keys(table).length === 0 && key !== "included") continue;
      lines.push("", heading);
      write(table);
    }
  }
  return { toml: `${lines.join("\n")}\n`, owners };
}
