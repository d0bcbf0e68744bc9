// Choosing the cards, and changing their keys.
import { fill, html, select } from "../../../../report/html/page/dom.js";
import { grouped } from "../../../../report/html/page/numbers.js";
import { fetchCard } from "../server.js";
import { fieldRow, textField } from "./fields.js";
/** @import {KeyHelp, Start} from "../server.js" */
/** @import {Card} from "../work.js" */
/** @import {Panel} from "./fields.js" */

export const MAIN_KEYS = [
  "compute_units",
  "clock_mhz",
  "wave_size",
  "vliw.transcendental_slots",
  "registers.vector_kib_per_simd",
  "lds.size_kib",
  "lds.banks",
  "l1.size_kib",
  "l2.size_kib",
  "infinity_cache.size_kib",
  "memory.bus_bits",
  "memory.mtps",
  "link.pcie_gen",
];

/** @type {(panel: Panel, start: Start) => unknown} The first card, and one to stand beside it. */
export function cardChoosers(panel, start) {
  const { cards } = panel.work;
  return ["Card", "Second card"].map((label, index) => {
    const chosen = cards[index]?.name;
    const isListed = start.cards.some((card) => card.product === chosen);
    const list = select(
      {
        "aria-label": label,
        change: () => {
          cards.splice(index, 1, ...(list.value ? [{ name: list.value, settings: {} }] : []));
          panel.reshaped();
        },
      },
      index > 0 && html("option", { value: "" }, chosen ? "No second card" : "Beside…"),
      chosen && !isListed && html("option", { value: chosen }, chosen),
      [...grouped(start.cards, (card) => card.architecture)].map(([architecture, own]) =>
        html(
          "optgroup",
          { label: architecture },
          own.map(({ product }) => html("option", { value: product }, product)),
        ),
      ),
    );
    list.value = chosen ?? "";
    list.className = chosen ? "card-name" : "card-name none";
    return list;
  });
}

/** @type {(panel: Panel, card: Card, sheet: Results.Device, keys: KeyHelp[]) => unknown} */
function keyFields(panel, card, sheet, keys) {
  const own = new Map(keys.filter(({ name }) => name in sheet.keys).map((key) => [key.name, key]));
  const shown = [...new Set([...MAIN_KEYS, ...Object.keys(card.settings)])].filter((name) =>
    own.has(name),
  );
  /** @type {(name: string) => HTMLElement} */
  const field = (name) => {
    const usual = `${sheet.keys[name]}`;
    /** @type {(text: string) => void} */
    const onEdit = (text) => {
      if (text.trim() === usual || text.trim() === "") delete card.settings[name];
      else card.settings[name] = text.trim();
      node.classList.toggle("changed", name in card.settings);
      panel.edited();
    };
    const { meaning, unit } = own.get(name);
    const title = `${meaning}. The real card has ${`${usual} ${unit}`.trim()}.`;
    const node = textField(name, card.settings[name] ?? usual, onEdit, { hint: usual, title });
    node.classList.toggle("changed", name in card.settings);
    return node;
  };
  const others = select(
    {
      "aria-label": "Another key",
      change: () => {
        const added = field(others.value);
        others.before(added);
        others.selectedOptions[0].remove();
        others.selectedIndex = 0;
        added.querySelector("input").select();
      },
    },
    html("option", {}, "Another key…"),
    [...own.values()]
      .filter(({ name }) => !shown.includes(name))
      .map(({ name, meaning }) => html("option", { title: meaning }, name)),
  );
  const reset = () => {
    card.settings = {};
    panel.reshaped();
  };
  return [shown.map(field), others, html("button", { click: reset }, "As it was sold")];
}

/** @type {(panel: Panel, start: Start) => unknown} */
export const cardControls = (panel, start) =>
  panel.work.cards.map((card) => {
    const row = fieldRow(card.name.replace(/^Radeon /, ""));
    const fields = row.lastElementChild;
    fetchCard(card.name).then(
      (sheet) => fill(fields, keyFields(panel, card, sheet, start.keys)),
      (error) => fill(fields, error.message),
    );
    return row;
  });
