// Wording, ranking and grouping numbers.

/** @type {(record?: Record<string, number>) => [string, number][]} The largest first. */
export const ranked = (record) => Object.entries(record ?? {}).sort((a, b) => b[1] - a[1]);
/** @type {(number?: number) => string} */
export const count = (number) => Math.round(number ?? 0).toLocaleString("en");
/** @type {(number: number, noun: string, plural?: string) => string} */
export const counted = (number, noun, plural = `${noun}s`) =>
  `${count(number)} ${number === 1 ? noun : plural}`;
/** @type {(share: number) => string} */
export const percent = (share) => `${Math.round(100 * share)}%`;
/** @type {(factor?: number) => string} */
export const times = (factor) =>
  Number.isFinite(factor) && factor > 0 ? `${factor.toFixed(2)}×` : "–";

/** @type {(value: number, step: number, units: string[]) => string} */
function scaled(value, step, units) {
  const power = clamp(Math.floor(Math.log(value) / Math.log(step) + 1e-9), 0, units.length - 1);
  const amount = value / step ** power;
  return `${amount >= 1000 ? Math.round(amount) : Number(amount.toPrecision(3))} ${units[power]}`;
}

/** @type {(ns?: number) => string} */
export const duration = (ns) =>
  typeof ns === "number" ? scaled(ns, 1000, ["ns", "µs", "ms", "s"]) : "not timed";
/** @type {(size?: number) => string} */
export const bytes = (size) => scaled(size ?? 0, 1024, ["B", "KiB", "MiB", "GiB", "TiB"]);

/** @type {(value: number, least: number, most: number) => number} */
export const clamp = (value, least, most) => Math.max(least, Math.min(most, value));
/** @type {(length: number, first?: number) => number[]} */
export const sequence = (length, first = 0) => Array.from({ length }, (_, index) => first + index);
/** @type {(values: number[], least?: number) => number} Of any number of values. */
export const largest = (values, least = 0) => values.reduce((a, b) => Math.max(a, b), least);
/** @type {(values: number[]) => number} */
export const sum = (values) => values.reduce((a, b) => a + b, 0);

/** @type {<T, K>(items: Iterable<T>, keyOf: (item: T) => K) => Map<K, T[]>} */
export function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}
