// Saving the work as a launch file, and its results as a report. Both are downloads: the playground
// never writes into the folder that it serves.
import { html } from "../../../report/html/page/dom.js";
import { textLeaf, tomlOf } from "./launch.js";
import { fetchReportPage } from "./server.js";
import { settingsOf } from "./work.js";

/** @import {Card, Work} from "./work.js" */

const PLACEHOLDER = "{results}";

/** @type {(name: string, text: string) => void} */
function download(name, text) {
  const href = URL.createObjectURL(new Blob([text]));
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** @type {(word: string) => string} */
const shellWord = (word) =>
  /^[\w./=+-]+$/.test(word) ? word : `'${word.replace(/\p{Cc}/gu, " ").replaceAll("'", "'\\''")}'`;

/** @type {(work: Work) => void} */
export function saveLaunch({ name, tree, cards }) {
  // A launch file names one card, and cannot change its keys.
  /** @type {(card: Card) => string} */
  const command = (card) => {
    const settings = settingsOf(card).flatMap((setting) => ["--set", setting]);
    const words = ["clscope", "run", "-d", card.name, ...settings, `./${name}`];
    return `#   ${words.map(shellWord).join(" ")}\n`;
  };
  const isPlain = cards.length === 1 && settingsOf(cards[0]).length === 0;
  const comment = isPlain ? "" : `# As it ran in the playground:\n${cards.map(command).join("")}`;
  download(name, comment + tomlOf({ format: "1", device: textLeaf(cards[0].name), ...tree }).toml);
}

/** @type {(name: string, results: Results.Document) => Promise<void>} */
export async function saveReport(name, results) {
  const page = await fetchReportPage();
  const place = page.lastIndexOf(PLACEHOLDER);
  // With no '<' in it, nothing in the data can end its element.
  const data = JSON.stringify(results).replaceAll("<", "\\u003c");
  const whole = page.slice(0, place) + data + page.slice(place + PLACEHOLDER.length);
  download(name.replace(/\.toml$/i, ".html"), whole);
}
