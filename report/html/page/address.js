// What the reader is looking at stands in the address, after its "#", so that a link, a reload and
// Back all work: #kernel=blur&view=source&line=12

/** @typedef {Record<string, string | number | null>} Changes Null removes a key. */

// Browsers refuse to rewrite the address many times a second, as a slider would have them do.
const QUIET_MS = 150;

let current = new URLSearchParams(location.hash.slice(1));
let waiting = 0;
/** @type {((changed: Set<string>) => void)[]} */
const listeners = [];

/** @type {(key: string) => string | null} */
export const addressed = (key) => current.get(key);

/** @type {(key: string) => number | null} */
export const addressedNumber = (key) =>
  /^\d+$/.test(current.get(key)) ? Number(current.get(key)) : null;

/** @type {(listener: (changed: Set<string>) => void) => void} */
export function onAddress(listener) {
  listeners.push(listener);
}

/** @type {(next: URLSearchParams) => void} */
function moveTo(next) {
  const keys = [...current.keys(), ...next.keys()];
  const changed = new Set(keys.filter((key) => current.get(key) !== next.get(key)));
  current = next;
  for (const listener of listeners) listener(changed);
}

/** @type {(changes: Changes) => URLSearchParams} */
function changedBy(changes) {
  const next = new URLSearchParams(current);
  for (const [key, value] of Object.entries(changes)) {
    if (value === null) next.delete(key);
    else next.set(key, `${value}`);
  }
  return next;
}

function write() {
  clearTimeout(waiting);
  waiting = 0;
  history.replaceState(null, "", `#${current}`);
}

/** @type {(changes: Changes) => void} A step that Back undoes. */
export function go(changes) {
  const next = changedBy(changes);
  if (waiting) write();
  if (`${next}` !== `${current}`) history.pushState(null, "", `#${next}`);
  moveTo(next);
}

/** @type {(changes: Changes) => void} A change that is too small to be a step. */
export function adjust(changes) {
  waiting ||= setTimeout(write, QUIET_MS);
  moveTo(changedBy(changes));
}

addEventListener("popstate", () => {
  clearTimeout(waiting);
  waiting = 0;
  moveTo(new URLSearchParams(location.hash.slice(1)));
});
