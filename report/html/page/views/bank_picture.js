// One wave's access to the LDS, as the banks serve it. Each column is a bank and each row a clock,
// so the picture is as high as the access is costly.
import { html, note, svg } from "../dom.js";
import { fitted } from "../fitting.js";
import { clamp, counted, grouped, largest, sequence, sum } from "../numbers.js";
import { WORD_BYTES } from "../places.js";

/**
 * The lanes that are served together. `towers` has, for each bank, the lanes of each word that is
 * wanted of it. `fair` is the clocks that it would take if they were spread evenly.
 * @typedef {{first: number, last: number, towers: number[][][], clocks: number, fair: number}} Pass
 */

const MARGIN = 78;
const AXIS = 20;
const LEAST_HEIGHT = 190;

/** @type {(access: Results.AccessSample, device: Results.Device) => Pass[]} */
function passesOf(access, device) {
  const banks = device.keys["lds.banks"];
  const width = Math.ceil(access.bytes / WORD_BYTES);
  // The first release did not record it, and served 128 bytes at a time.
  const usual = Math.max(banks, 32) / 2 ** Math.ceil(Math.log2(width));
  const size = access.pass_lanes ?? clamp(usual, 1, device.wave_size);
  return sequence(device.wave_size / size).map((number) => {
    const first = number * size;
    const wanted = access.lanes
      .filter(([lane]) => lane >= first && lane < first + size)
      .flatMap(([lane, address]) =>
        sequence(width, Math.floor(address / WORD_BYTES)).map((word) => ({ lane, word })),
      );
    const byBank = grouped(wanted, ({ word }) => word % banks);
    // Lanes share a word, unless each must change it in turn.
    const towers = sequence(banks).map((bank) =>
      [
        ...grouped(byBank.get(bank) ?? [], (each) =>
          access.kind === "atomic" ? each : each.word,
        ).values(),
      ].map((sharers) => sharers.map(({ lane }) => lane)),
    );
    const clocks = largest(
      towers.map((tower) => tower.length),
      1,
    );
    return {
      first,
      last: first + size - 1,
      towers,
      clocks,
      // A conflict costs nothing while the operands take longer than the banks.
      fair: access.cost > access.ideal_cost ? Math.ceil((size * width) / banks) : clocks,
    };
  });
}

/** @type {(passes: Pass[], cost: number, width: number, room: number) => SVGElement} */
function draw(passes, cost, width, room) {
  const banks = passes[0].towers.length;
  const cell = (width - MARGIN - 6) / banks;
  const bankClocks = sum(passes.map((pass) => pass.clocks));
  const rows = Math.max(cost, bankClocks);
  const rowHeight = Math.min(24, Math.max(LEAST_HEIGHT, room - AXIS - 10) / rows);
  const floor = 6 + rows * rowHeight;
  /** @type {(clock: number) => number} The first clock is at the bottom. */
  const y = (clock) => floor - clock * rowHeight;
  const hasLabels = cell >= 17 && rowHeight >= 11;
  /** @type {(start: number, clocks: number, name: string, kind: string) => unknown} */
  const strip = (start, clocks, name, kind) => {
    const height = clocks * rowHeight;
    const place = { x: MARGIN - 5, y: y(start + clocks / 2) + 4, "text-anchor": "end" };
    return [
      svg(`rect.${kind}`, { x: MARGIN, y: y(start + clocks), width: banks * cell, height }),
      height >= 10 && svg("text.faint", place, name),
    ];
  };
  let start = 0;
  const shapes = passes.map(({ first, last, towers, clocks, fair }) => {
    const base = start;
    start += clocks;
    const words = towers.map((tower, bank) =>
      tower.map((lanes, clock) => {
        const [left, top] = [MARGIN + bank * cell, y(base + clock + 1)];
        const label = lanes.length > 1 ? `${lanes[0]}+` : lanes[0];
        return [
          svg(
            clock < fair ? "rect.cell" : "rect.cell.extra",
            { x: left, y: top, width: cell, height: rowHeight, "data-bank": bank },
            svg("title", {}, `bank ${bank}, clock ${base + clock + 1}: lane ${lanes.join(", ")}`),
          ),
          hasLabels &&
            svg(
              "text.label",
              {
                x: left + cell / 2,
                y: top + rowHeight / 2 + 3.5,
                "text-anchor": "middle",
                "font-size": 10,
              },
              label,
            ),
        ];
      }),
    );
    return [strip(base, clocks, `lanes ${first}–${last}`, "pass"), words];
  });
  const step = 2 ** Math.ceil(Math.log2(Math.max(1, 20 / cell)));
  return svg(
    "svg.picture.bank-picture",
    {
      width,
      height: floor + AXIS,
      role: "img",
      "aria-label": "Lanes by bank",
      "data-clocks": bankClocks,
    },
    shapes,
    cost > bankClocks && strip(bankClocks, cost - bankClocks, "operands", "bus"),
    svg("text.faint", { x: MARGIN - 5, y: floor + 14, "text-anchor": "end" }, "bank"),
    sequence(banks / step).map((number) =>
      svg(
        "text.faint",
        { x: MARGIN + (number * step + 0.5) * cell, y: floor + 14, "text-anchor": "middle" },
        number * step,
      ),
    ),
  );
}

/** @type {(access: Results.AccessSample, device: Results.Device) => unknown} */
export function bankPicture(access, device) {
  const passes = passesOf(access, device);
  const bankClocks = sum(passes.map((pass) => pass.clocks));
  const lanes = passes[0].last + 1;
  /** @type {{node: HTMLElement}} */
  const { node } = fitted((width) => {
    // What is left of the view's first screen.
    const main = node.closest("main");
    const room =
      main.getBoundingClientRect().bottom - node.getBoundingClientRect().top - main.scrollTop;
    return draw(passes, access.cost, width, room);
  });
  return [
    html(
      "p",
      {},
      html("b", {}, `The LDS takes ${counted(access.cost, "clock")}`),
      access.cost > access.ideal_cost
        ? `; without conflicts it would take ${access.ideal_cost}.`
        : ", which is the least that it can.",
      access.cost > bankClocks &&
        ` The banks need only ${bankClocks}, but the addresses and data take longer to reach them.`,
    ),
    node,
    note(
      `Each column is a bank and each row a clock, from the bottom up. ${counted(lanes, "lane")} are served together, and only those can conflict. `,
      "A cell is a word, with the lane that wants it; “3+” is lane 3 and others, which share it at no cost. ",
      "Orange cells had to wait for their bank.",
    ),
  ];
}
