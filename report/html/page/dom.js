// Building elements. Text only ever enters the page as text nodes.

/**
 * A function listens for the event of its name. What is false or undefined is left out.
 * @typedef {Record<string, string | number | boolean | undefined | ((event: any) => unknown)>} Attributes
 */

/** @type {<E extends Element>(node: E, ...children: unknown[]) => E} Arrays may nest. */
export function fill(node, ...children) {
  const all = document.createDocumentFragment();
  for (const child of children.flat(Infinity)) {
    if (child || child === 0) all.append(child instanceof Node ? child : `${child}`);
  }
  node.replaceChildren(all);
  return node;
}

/** @type {<E extends Element>(node: E, classes: string[], attributes: Attributes) => E} */
function dressed(node, classes, attributes) {
  if (classes.length > 0) node.setAttribute("class", classes.join(" "));
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== undefined && value !== false) node.setAttribute(name, `${value}`);
  }
  return node;
}

/**
 * The tag may carry classes: "div.box.full".
 * @type {(tag: string, attributes?: Attributes, ...children: unknown[]) => HTMLElement}
 */
export function html(tag, attributes = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  return fill(dressed(document.createElement(name), classes, attributes), children);
}

/** @type {(tag: string, attributes?: Attributes, ...children: unknown[]) => SVGElement} */
export function svg(tag, attributes = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const node = document.createElementNS("http://www.w3.org/2000/svg", name);
  return fill(dressed(node, classes, attributes), children);
}

/** @type {(attributes: Attributes) => HTMLInputElement} */
export const input = (attributes) => /** @type {HTMLInputElement} */ (html("input", attributes));

/** @type {(attributes: Attributes, ...options: unknown[]) => HTMLSelectElement} */
export const select = (attributes, ...options) =>
  /** @type {HTMLSelectElement} */ (html("select", attributes, options));

/** @type {(...text: unknown[]) => HTMLElement} */
export const heading = (...text) => html("h2", {}, text);
/** @type {(...text: unknown[]) => HTMLElement} */
export const note = (...text) => html("p.note", {}, text);
/** @type {(title: string, ...body: unknown[]) => HTMLElement} */
export const card = (title, ...body) => html("div.card", {}, html("h3", {}, title), body);

/** @type {(headings: unknown[], rows: unknown[][], kind?: string) => HTMLElement} */
export function table(headings, rows, kind = "plain") {
  /** @type {(tag: string, cells: unknown[]) => HTMLElement} */
  const line = (tag, cells) =>
    html(
      "tr",
      {},
      cells.map((cell) => html(tag, {}, cell)),
    );
  const body = [line("th", headings), rows.map((row) => line("td", row))];
  return html("div.scroll", {}, html(`table.${kind}`, {}, body));
}

/** @type {(share: number) => HTMLElement} */
export const meter = (share) => html("span.meter", { style: `--share:${100 * share}%` });

/** @type {(entries: [string, number][], wording: (value: number) => string) => HTMLElement} */
export function bars(entries, wording) {
  const most = Math.max(1, ...entries.map(([, share]) => share));
  return html(
    "div.bars",
    {},
    entries.map(([name, share]) => [
      html("span", {}, name),
      meter(share / most),
      html("span", {}, wording(share)),
    ]),
  );
}

/** @type {(text: string) => unknown} A sentence of the results, in which `names` are code. */
export const worded = (text) =>
  text.split("`").map((part, index) => (index % 2 === 1 ? html("code", {}, part) : part));
