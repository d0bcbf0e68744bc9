// What the user is working on: a launch file, and the cards that run it.
import { keyIn, launchesOf, leafOf, sizesOf, tableIn, textOf, tomlOf } from "./launch.js";
import { fetchCard } from "./server.js";
/** @import {Table} from "./launch.js" */
/** @import {Job, OpenedLaunch} from "./server.js" */

/**
 * @typedef {{name: string, settings: Record<string, string>}} Card With its changed keys.
 *
 * @typedef {object} Work
 * @property {string} name Of the launch file.
 * @property {Table} tree
 * @property {Card[]} cards One or two.
 * @property {boolean} check Whether runs also look for races and the like.
 * @property {string[]} commands The debugger's session so far.
 * @property {boolean} machine Whether that session steps machine code.
 */

/** @type {(name: string) => Promise<Card>} A product gets the name that the list of cards has. */
export async function cardNamed(name) {
  const isFile = name.toLowerCase().endsWith(".toml");
  const sheet = isFile ? null : await fetchCard(name).catch(() => /** @type {null} */ (null));
  return { name: sheet?.product ?? name, settings: {} };
}

/** @type {(launch: OpenedLaunch, cards: string[], otherwise: string) => Promise<Work>} */
export async function newWork(launch, cards, otherwise) {
  const { device, ...tree } = structuredClone(launch.tree);
  const names = cards.length > 0 ? cards : [textOf(device) || otherwise];
  return {
    name: launch.name,
    tree,
    cards: await Promise.all(names.map(cardNamed)),
    check: true,
    commands: [],
    machine: false,
  };
}

/** @type {(work: Work, key: string, value: string) => Work} A copy, changed as --variant does it. */
export function varied(work, key, value) {
  const copy = structuredClone(work);
  const macros = tableIn(copy.tree, "defines");
  if (key in macros) {
    macros[key] = leafOf(value);
  } else if (key === "group") {
    for (const launch of launchesOf(copy.tree)) {
      delete launch[keyIn(launch, "local")];
      launch[keyIn(launch, "group")] = sizesOf(value);
    }
  } else {
    for (const card of copy.cards) card.settings[key] = value;
  }
  return copy;
}

/** @type {(card: Card) => string[]} */
export const settingsOf = (card) =>
  Object.entries(card.settings).map(([key, value]) => `${key}=${value}`);

/** @type {(card: Card) => string} */
export const labelOf = (card) => [card.name, ...settingsOf(card)].join(", ");

/** @type {(work: Work, card: Card) => Job} */
export const jobOf = (work, card) => ({
  name: work.name,
  launch: tomlOf(work.tree).toml,
  card: card.name,
  settings: settingsOf(card),
});
