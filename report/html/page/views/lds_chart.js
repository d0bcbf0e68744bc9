// A group's LDS by address and bank: consecutive words go to consecutive banks, so each row of the
// picture is one word of every bank.
import { heading, note, svg } from "../dom.js";
import { fitted, textWidth } from "../fitting.js";
import { count, largest, sequence } from "../numbers.js";
import { hueOf, WORD_BYTES } from "../places.js";

/** @import {Subject} from "../subjects.js" */

/**
 * In words, from `first` to just before `end`. A row of an array of arrays has `pitch` words.
 * @typedef {{name: string, label: string, first: number, end: number, pitch?: number}} Region
 */

const MARGIN = 52;
const TOP = 18;
const MOST_HEIGHT = 280;
const MOST_DOTS = 256;

/** @type {(subject: Subject) => Region[]} */
function regionsOf({ kernel, launch }) {
  /** @type {Region[]} */
  const regions = kernel.variables.flatMap(({ name, type, detail }) =>
    [...detail.matchAll(/LDS (\d+)\.\.(\d+)/g)].map(([, from, to]) => {
      const [first, end] = [Math.floor(+from / WORD_BYTES), Math.ceil((+to + 1) / WORD_BYTES)];
      const [, rows] = type.match(/\[(\d+)\]\[\d+\]/) ?? [];
      const label = name + (type.match(/\[.*/)?.[0] ?? "");
      return { name, label, first, end, pitch: rows && (end - first) / +rows };
    }),
  );
  const first = Math.ceil(kernel.resources.lds_bytes / WORD_BYTES);
  const end = Math.ceil((launch?.lds_bytes ?? 0) / WORD_BYTES);
  const names = kernel.variables
    .filter((each) => each.is_argument && each.points_to === "lds")
    .map((each) => each.name);
  // The results say how much the __local arguments take together.
  if (end > first && names.length > 0)
    regions.push({
      name: names[0],
      label: names.map((name) => `${name}[]`).join(", "),
      first,
      end,
    });
  return regions;
}

/**
 * `accessOf` gives the access whose words are marked, if any.
 * @type {(subject: Subject, accessOf: () => Results.AccessSample | undefined) =>
 *   {node: unknown, redraw: () => void} | null}
 */
export function ldsChart(subject, accessOf) {
  const regions = regionsOf(subject);
  if (regions.length === 0 || !subject.device.keys["lds.holds_local"]) return null;
  const banks = subject.device.keys["lds.banks"];
  const rows = Math.ceil(largest(regions.map((region) => region.end)) / banks);
  const rowHeight = Math.min(18, MOST_HEIGHT / rows);
  /** @type {(word: number) => number} */
  const y = (word) => TOP + Math.floor(word / banks) * rowHeight;

  const picture = fitted((width) => {
    const cell = (width - MARGIN - 8) / banks;
    const right = MARGIN + banks * cell;
    /** @type {(word: number) => number} */
    const x = (word) => MARGIN + (word % banks) * cell;
    /** @type {(region: Region) => unknown} */
    const drawRegion = ({ name, label, first, end, pitch }) => {
      const [top, last, stop] = [y(first), y(end - 1), x(end - 1) + cell];
      const outline =
        top === last
          ? `M${x(first)} ${top}H${stop}v${rowHeight}H${x(first)}Z`
          : `M${x(first)} ${top}H${right}V${last}H${stop}v${rowHeight}H${MARGIN}V${top + rowHeight}H${x(first)}Z`;
      const starts = pitch ? sequence(Math.min(MOST_DOTS, (end - first) / pitch)) : [];
      const middle = top === last ? (x(first) + stop) / 2 : (MARGIN + right) / 2;
      const fits =
        last + rowHeight - top >= 10 &&
        (top !== last || textWidth(label, 12, "mono") < stop - x(first));
      return [
        svg(
          "path.band.outlined",
          { d: outline, style: `--hue:${hueOf(subject, name)}`, "data-variable": name },
          svg("title", {}, `${label}: bytes ${first * WORD_BYTES} to ${end * WORD_BYTES - 1}`),
        ),
        starts.map((row) => {
          const word = Math.floor(first + row * pitch);
          const r = Math.max(1.5, Math.min(3, rowHeight / 2.4));
          return svg("circle.start", { cx: x(word) + cell / 2, cy: y(word) + rowHeight / 2, r });
        }),
        fits &&
          svg(
            "text.label",
            {
              x: middle,
              y: (top + last + rowHeight) / 2 + 4,
              "text-anchor": "middle",
              "font-size": 12,
            },
            label,
          ),
      ];
    };
    const access = accessOf();
    const touched = (access?.lanes ?? []).flatMap(([, address]) =>
      sequence(Math.ceil(access.bytes / WORD_BYTES), Math.floor(address / WORD_BYTES)),
    );
    const bankStep = 2 ** Math.ceil(Math.log2(Math.max(1, 22 / cell)));
    const rowStep = 2 ** Math.ceil(Math.log2(Math.max(1, 24 / rowHeight)));
    const bottom = TOP + rows * rowHeight;
    return svg(
      "svg.picture.lds",
      { width, height: bottom + 8, role: "group", "aria-label": "The LDS by address and bank" },
      svg("text.faint", { x: MARGIN - 5, y: 12, "text-anchor": "end" }, "bank"),
      sequence(Math.ceil(banks / bankStep)).map((number) =>
        svg(
          "text.faint",
          { x: x(number * bankStep) + cell / 2, y: 12, "text-anchor": "middle" },
          number * bankStep,
        ),
      ),
      sequence(Math.ceil(rows / rowStep)).map((number) => {
        const word = number * rowStep * banks;
        const place = { x: MARGIN - 5, y: y(word) + Math.min(13, rowHeight + 4) };
        return svg("text.faint", { ...place, "text-anchor": "end" }, count(word * WORD_BYTES));
      }),
      regions.map(drawRegion),
      svg("path.banks", {
        d: sequence(banks + 1)
          .map((bank) => `M${MARGIN + bank * cell} ${TOP}V${bottom}`)
          .join(""),
      }),
      [...new Set(touched)].map((word) =>
        svg("rect.touched", {
          x: x(word),
          y: y(word),
          width: cell,
          height: Math.max(2, rowHeight),
        }),
      ),
    );
  });
  const node = [
    heading("The LDS by address and bank"),
    picture.node,
    note(
      "A group's bytes run down, and the banks across. ",
      regions.some((region) => region.pitch) &&
        "A dot marks where each row of an array starts: dots above one another share a bank. ",
      subject.launch?.details &&
        "When the cursor's line uses the LDS, the words that its costliest wave wanted are outlined.",
    ),
  ];
  return { node, redraw: picture.redraw };
}
