// Reads the variables' ranges: where each is at an instruction, and which rows of which register
// file a place such as "v4..v7", "R2..R9.x" or "scratch+16" stands for.
import { grouped, sequence } from "./numbers.js";
/** @import {Subject} from "./subjects.js" */

/**
 * A row is 32 bits: on TeraScale one channel of a register.
 * @typedef {"vector" | "scalar" | "temporary" | "scratch"} Storage
 * @typedef {{storage: Storage, first: number, last: number}} Rows
 */

export const CHANNELS = "xyzw";
export const WORD_BYTES = 4;

/** @type {(place: string) => Rows[]} */
function rowsOfOne(place) {
  const numbered = place.match(/\b([vs])(\d+)(?:\.\.[vs](\d+))?$/);
  if (numbered) {
    const [, letter, first, last = first] = numbered;
    return [{ storage: letter === "v" ? "vector" : "scalar", first: +first, last: +last }];
  }
  const scratch = place.match(/scratch\+(\d+)(?:\.\.(\d+))?/);
  if (scratch) {
    const [, first, last = first] = scratch;
    const [from, to] = [first, last].map((offset) => Math.floor(+offset / WORD_BYTES));
    return [{ storage: "scratch", first: from, last: to }];
  }
  const storage = /\bT\d/.test(place) ? "temporary" : "vector";
  /** @type {(register: number | string, channel: string) => number} */
  const row = (register, channel) => CHANNELS.length * +register + CHANNELS.indexOf(channel);
  const run = place.match(/\b[RT](\d+)\.([xyzw])\.\.[RT](\d+)\.([xyzw])$/);
  if (run) return [{ storage, first: row(run[1], run[2]), last: row(run[3], run[4]) }];
  const channelled = place.match(/\b[RT](\d+)(?:\.\.R(\d+))?(?:\.([xyzw]+))?$/);
  if (!channelled) return [];
  const [, first, last = first, channels = CHANNELS] = channelled;
  return sequence(+last - +first + 1, +first).flatMap((register) =>
    [...channels].map((each) => ({
      storage,
      first: row(register, each),
      last: row(register, each),
    })),
  );
}

/** @type {(place: string) => Rows[]} None for an immediate, `vcc`, PV and the like. */
export const rowsOfPlace = (place) => place.split(", ").flatMap(rowsOfOne);

/** @type {(subject: Subject) => boolean} Results of the first release have none. */
export const hasRanges = ({ kernel }) => kernel.variables.some((variable) => variable.ranges);

/**
 * Each variable that is somewhere just before the instruction, once for each of its homes then.
 * @type {(subject: Subject, position: number) => {variable: Results.Variable, home: string, places: string[]}[]}
 */
export const whereAt = ({ kernel }, position) =>
  kernel.variables.flatMap((variable) => {
    const ranges = (variable.ranges ?? []).filter(
      ({ from, to }) => from <= position && position <= to,
    );
    return [...grouped(ranges, (range) => range.home)].map(([home, held]) => ({
      variable,
      home,
      places: [...new Set(held.map(({ place }) => place.replace(/^LDS |, .*bank.*/g, "")))],
    }));
  });

/** @type {(places: string[]) => string} */
export const brief = (places) => (places.length > 2 ? `${places[0]},…` : places.join(" "));

/** @type {(subject: Subject, name: string) => number} A colour for a variable, far from the last. */
export const hueOf = ({ kernel }, name) =>
  Math.round(210 + 137.5 * kernel.variables.findIndex((each) => each.name === name)) % 360;
