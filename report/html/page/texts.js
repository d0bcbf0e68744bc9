// A source and its headers, laid end to end, so that one number names any line of any of them. That
// number is a "row". The source's own text comes first, so its rows are its line numbers.

/** @import {Subject} from "./subjects.js" */

/**
 * @typedef {Partial<Results.Frame>} Frame
 * @typedef {{line: number, stack?: Frame[]}} Placed Any record of the results that has a position.
 * @typedef {{name: string, before: number, count: number}} Text `before` rows precede it.
 * @typedef {{cycles: number, causes: Record<string, number>, lanes: number, weight: number}} Cost
 */

/** @type {(path: string) => string} */
const baseName = (path) => path.slice(path.lastIndexOf("/") + 1);

/**
 * A file of an earlier release has only the line.
 * @type {(record: Placed) => Frame[]}
 */
export const stackOf = (record) => record.stack ?? [{ line: record.line }];

/** @type {(frame: Frame) => string} */
export const frameLabel = (frame) =>
  frame.header || frame.text_line ? `${baseName(frame.file)}:${frame.line}` : `line ${frame.line}`;

/**
 * To keep the page small, an instruction or a slot lacks its stack if the one before has the same.
 * @param {(Placed & {slots?: Placed[]})[]} code
 */
export function restoreStacks(code) {
  /** @type {Frame[] | undefined} */
  let last;
  for (const each of code.flatMap((instruction) => [instruction, ...(instruction.slots ?? [])])) {
    if (each.line > 0) each.stack ??= last;
    last = each.stack ?? last;
  }
}

export class Texts {
  /** @param {Results.Source} source */
  constructor(source) {
    /** @type {string[]} */
    this.lines = [];
    /** @type {Map<string | undefined, Text>} By a frame's `header`. */
    this.byHeader = new Map();
    /** @type {Map<number, Frame>} A frame for each row that has code. */
    this.frames = new Map();
    for (const file of [source, ...(source.headers ?? [])]) {
      const lines = file.text.trimEnd().split(/\r\n?|\n/);
      this.byHeader.set(file === source ? undefined : file.name, {
        name: file.name || "<source>",
        before: this.lines.length,
        count: lines.length,
      });
      this.lines = this.lines.concat(lines);
    }
  }

  /** @type {(frame: Frame) => number} 0 if the report lacks the line. */
  rowOf(frame) {
    const text = this.byHeader.get(frame.header);
    const line = frame.text_line ?? frame.line;
    return text && line > 0 && line <= text.count ? text.before + line : 0;
  }

  /** @type {(record: Placed) => number[]} The innermost first. */
  rowsOf(record) {
    return stackOf(record).map((frame) => this.rowOf(frame));
  }

  /** @type {(row: number) => Text} */
  textOf(row) {
    return [...this.byHeader.values()].findLast((text) => text.before < row);
  }

  /** @type {(row: number) => string} */
  labelOf(row) {
    if (this.frames.has(row)) return frameLabel(this.frames.get(row));
    const text = this.textOf(row);
    return text.before > 0 ? `${baseName(text.name)}:${row - text.before}` : `line ${row}`;
  }

  /** @param {Placed[]} records */
  learn(records) {
    for (const frame of records.flatMap((record) => record.stack ?? []))
      this.frames.set(this.rowOf(frame), frame);
    this.frames.delete(0);
  }

  /**
   * A declaration has a file and a line, but no frame. It lies as far from the nearest frame of its
   * function, or else of its file, as their numbers say.
   * @type {(file: string | undefined, line: number, owner?: string) => number}
   */
  rowNear(file, line, owner) {
    if (!(line > 0)) return 0;
    const name = file?.replace(/^\/<headers>\//, "").replace(/(?<=^|\/)\.\//g, "");
    let nearest = { row: file === undefined ? line : 0, distance: Infinity };
    for (const [row, frame] of this.frames) {
      const distance = Math.abs(frame.line - line) + (frame.function === owner ? 0 : 1e9);
      if (frame.file === name && distance < nearest.distance)
        nearest = { row: row + line - frame.line, distance };
    }
    return nearest.row;
  }
}

/**
 * The launch's cycles on each row, over all the calls that inlined it. With `withCallees`, a call
 * also has the cycles of what it calls.
 * @type {(subject: Subject, withCallees: boolean) => Map<number, Cost>}
 */
export function costsByRow({ texts, launch }, withCallees) {
  /** @type {Map<number, Cost>} */
  const costs = new Map();
  for (const line of launch?.lines ?? []) {
    const rows = texts.rowsOf(line);
    for (const row of new Set(withCallees ? rows : rows.slice(0, 1))) {
      if (!costs.has(row)) costs.set(row, { cycles: 0, causes: {}, lanes: 0, weight: 0 });
      const cost = costs.get(row);
      cost.cycles += line.cycles;
      for (const [cause, cycles] of Object.entries(line.causes))
        cost.causes[cause] = (cost.causes[cause] ?? 0) + cycles;
      const weight = Math.max(line.wave_instructions, 1);
      cost.weight += weight;
      cost.lanes += ((line.active_lanes - cost.lanes) * weight) / cost.weight;
    }
  }
  costs.delete(0);
  return costs;
}
