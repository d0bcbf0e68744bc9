// Building elements, and wording numbers. Text only ever enters the page as text nodes.

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== undefined && value !== false) node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) {
    if (child || child === 0) node.append(child);
  }
  return node;
}

// The tag may carry classes: "div.box.full".
export function html(tag, attributes = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const node = document.createElement(name);
  node.classList.add(...classes);
  return filled(node, attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

export const heading = (text) => html("h2", {}, text);
export const note = (...text) => html("p.note", {}, text);
export const card = (title, ...body) => html("div.card", {}, html("h3", {}, title), body);

export function table(headings, rows) {
  const line = (tag, cells) =>
    html(
      "tr",
      {},
      cells.map((cell) => html(tag, {}, cell)),
    );
  return html(
    "div.scroll",
    {},
    html(
      "table",
      {},
      line("th", headings),
      rows.map((row) => line("td", row)),
    ),
  );
}

export function bars(entries, wording = percent) {
  const most = Math.max(1, ...entries.map(([, share]) => share));
  return entries.map(([name, share]) =>
    html(
      "div.bar",
      {},
      html("span", {}, name),
      html("i", { style: `width:${(100 * share) / most}%` }),
      html("span", {}, wording(share)),
    ),
  );
}

export const ranked = (record) => Object.entries(record ?? {}).sort((a, b) => b[1] - a[1]);
export const count = (number) => Math.round(number ?? 0).toLocaleString("en");
export const percent = (share) => `${Math.round(100 * share)}%`;

function scaled(value, step, units) {
  const power = Math.min(
    units.length - 1,
    Math.max(0, Math.floor(Math.log(value) / Math.log(step) + 1e-9)),
  );
  const amount = value / step ** power;
  return `${amount >= 1000 ? Math.round(amount) : Number(amount.toPrecision(3))} ${units[power]}`;
}

export const duration = (ns) =>
  typeof ns === "number" ? scaled(ns, 1000, ["ns", "µs", "ms", "s"]) : "not timed";
export const bytes = (size) => scaled(size ?? 0, 1024, ["B", "KiB", "MiB", "GiB", "TiB"]);

export function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}
