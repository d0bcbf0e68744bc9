// Asking the server. The types are those of cli/serve/messages.h.
/** @import {Table} from "./launch.js" */

/**
 * @typedef {{name: string, tree: Table}} OpenedLaunch
 * @typedef {{name: string, unit: string, meaning: string}} KeyHelp
 *
 * @typedef {object} Start
 * @property {string} folder
 * @property {OpenedLaunch} launch
 * @property {string[]} chosen_cards
 * @property {string} default_card
 * @property {{product: string, architecture: string}[]} cards
 * @property {KeyHelp[]} keys
 * @property {Record<string, string>} lessons
 * @property {OpenedLaunch[]} examples
 *
 * @typedef {object} Job
 * @property {string} [name]
 * @property {string} [launch]
 * @property {string} [card]
 * @property {string[]} [settings]
 * @property {boolean} [trials]
 * @property {boolean} [check]
 * @property {string[]} [commands]
 * @property {boolean} [machine]
 *
 * @typedef {{output: string, log: string, stopped: string, results?: Results.Run}} Outcome
 */

const token = new URLSearchParams(location.search).get("token");

/**
 * An abort closes the connection, at which the server kills the run.
 * @type {(path: string, job?: Job, signal?: AbortSignal) => Promise<Response>}
 */
async function ask(path, job, signal) {
  const response = await fetch(path, {
    method: job ? "POST" : "GET",
    headers: { Authorization: `Bearer ${token}` },
    body: job && JSON.stringify(job),
    signal,
  }).catch(() => {
    throw new Error("The server does not answer. Your work is kept: start `clscope serve` again.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

/** @type {() => Promise<Start>} */
export const fetchStart = async () => (await ask("/start")).json();

/** @type {() => Promise<string>} With "{results}" in place of its data. */
export const fetchReportPage = async () => (await ask("/report")).text();

/** @type {(name: string, launch?: string) => Promise<OpenedLaunch>} With no text, the served file. */
export const openLaunch = async (name, launch) => (await ask("/open", { name, launch })).json();

/** @type {Map<string, Results.Device>} */
const sheets = new Map();

/** @type {(card: string) => Promise<Results.Device>} */
export async function fetchCard(card) {
  if (!sheets.has(card)) sheets.set(card, await (await ask("/card", { card })).json());
  return sheets.get(card);
}

/**
 * A refusal comes as an outcome that was stopped.
 * @type {(kind: "run" | "debug", job: Job, signal: AbortSignal) => Promise<Outcome>}
 */
export const perform = (kind, job, signal) =>
  ask(`/${kind}`, job, signal)
    .then((response) => response.json())
    .catch((error) => ({ output: "", log: "", stopped: error.message }));
