// What the browser keeps, so that work survives a reload and a restart. Each entry is JSON:
//
//   clscope file FOLDER/NAME      {format, work, original}   `original` is the work as it was opened
//   clscope lesson N STAGE        the same
//   clscope progress N            {format, prediction, verdict, decidedAt, stepsRun, isSolved}
//   clscope preferences           {format, scheme, split}

const FORMAT = 1;
const PREFIX = "clscope ";

/** @type {(key: string) => any} Null if there is none. */
export function recall(key) {
  const entry = JSON.parse(localStorage.getItem(PREFIX + key));
  return entry?.format === FORMAT ? entry : null;
}

/** @type {(key: string, entry: object) => void} Throws if the browser has no room. */
export function keep(key, entry) {
  localStorage.setItem(PREFIX + key, JSON.stringify({ ...entry, format: FORMAT }));
}

/** @type {(key: string, changes: object) => void} */
export const amend = (key, changes) => keep(key, { ...recall(key), ...changes });

/** @type {(folder: string) => string[]} The launch files that have work kept for this folder. */
export function keptFiles(folder) {
  const lead = `${PREFIX}file ${folder}/`;
  return Object.keys(localStorage)
    .filter((key) => key.startsWith(lead) && !key.includes("/", lead.length))
    .map((key) => key.slice(lead.length))
    .sort();
}

/** @type {(key: string) => void} */
export const forget = (key) => localStorage.removeItem(PREFIX + key);

/** @type {(listener: (key: string) => void) => void} It hears of what other tabs keep. */
export function onOtherTab(listener) {
  addEventListener(
    "storage",
    ({ key }) => key?.startsWith(PREFIX) && listener(key.slice(PREFIX.length)),
  );
}
