// One real wave at one load or store: its lanes in the LDS banks, or in cache lines and channels.
import { grouped, heading, html, note } from "./dom.js";
import { stackChips, variableChip } from "./picking.js";
import { frameLabel, stackOf } from "./texts.js";

const WORD_BYTES = 4;
const lanesOf = (access) =>
  access.lanes.map(([lane, address, bank, channel]) => ({ lane, address, bank, channel }));
const nameOf = (lanes) =>
  lanes.length > 1 ? `${lanes[0].lane}+${lanes.length - 1}` : `${lanes[0].lane}`;

// A column for each bank or channel. What stands above the fair share is marked.
function stacks(length, cellsOf) {
  const columns = Array.from({ length }, (_, index) => cellsOf(index));
  const fair = Math.ceil(columns.flat().length / length);
  return html(
    "div.stacks",
    {},
    columns.map((cells, index) =>
      html(
        "div.stack",
        {},
        html("span", {}, index),
        cells.map((lanes, height) =>
          html(
            height < fair ? "span.cell" : "span.cell.extra",
            { title: `lanes ${lanes.map((each) => each.lane).join(", ")}` },
            nameOf(lanes),
          ),
        ),
      ),
    ),
  );
}

function banksView(access, keys) {
  const byBank = grouped(lanesOf(access), (each) => each.bank);
  const words = (bank) => [
    ...grouped(byBank.get(bank) ?? [], (each) => Math.floor(each.address / WORD_BYTES)).values(),
  ];
  return [
    html(
      "p",
      {},
      `The LDS takes ${access.cost} clocks for it; without conflicts it would take ${access.ideal_cost}.`,
    ),
    heading("Lanes by bank"),
    stacks(keys["lds.banks"], words),
    note(
      "Each column is a bank, and each cell a different word in it, labelled with the lane that starts there. “3+15” is lane 3 and 15 others that share the word, which is free. Cells above a bank's fair share are dashed.",
    ),
  ];
}

function linesView(access, keys) {
  const size = access.line_bytes;
  const lines = [...grouped(lanesOf(access), (each) => Math.floor(each.address / size))].sort(
    (a, b) => a[0] - b[0],
  );
  const byChannel = grouped(
    lines.map(([, lanes]) => lanes),
    (lanes) => lanes[0].channel,
  );
  const cell = (lanes) => {
    const offset = lanes[0].address % size;
    const style = `left:${(100 * offset) / size}%;width:${(100 * Math.min(access.bytes, size - offset)) / size}%`;
    return html(
      "span.cell",
      { style, title: `lanes ${lanes.map((each) => each.lane).join(", ")}` },
      lanes[0].lane,
    );
  };
  return [
    html(
      "p",
      {},
      `It makes ${access.cost} memory requests; the fewest for this many bytes is ${access.ideal_cost}.`,
    ),
    heading(`Lanes by cache line of ${size} bytes`),
    html(
      "div.lines",
      {},
      lines.map(([line, lanes]) =>
        html(
          "div",
          {},
          `0x${(line * size).toString(16)}`,
          html("div.track", {}, [...grouped(lanes, (each) => each.address).values()].map(cell)),
        ),
      ),
    ),
    note(
      "Each bar is a whole line that moves. The labelled cells are the bytes that lanes asked for.",
    ),
    heading("Lines by memory channel"),
    stacks(
      keys["memory.bus_bits"] / keys["memory.channel_bits"],
      (channel) => byChannel.get(channel) ?? [],
    ),
    note(
      "Each column is a channel, and each cell a line, labelled with its first lane. Channels work side by side, and lines of one channel take turns.",
    ),
  ];
}

export function accessView({ launch, device, texts }) {
  const accesses = [...launch.details.accesses].sort(
    (a, b) => b.cost / b.ideal_cost - a.cost / a.ideal_cost,
  );
  const body = html("div");
  const draw = (access) =>
    body.replaceChildren(
      html(
        "div",
        {},
        html(
          "p",
          {},
          stackChips(access),
          access.variable && variableChip({ name: access.variable }),
          " ",
          html("code", {}, texts.lines[texts.rowsOf(access)[0] - 1]?.trim()),
        ),
        html(
          "p",
          {},
          `The costliest wave seen at this ${access.kind}: ${access.lanes.length} lanes, ${access.bytes} bytes each.`,
        ),
        (access.in_lds ? banksView : linesView)(access, device.keys),
      ),
    );
  draw(accesses[0]);
  return [
    heading("One access up close"),
    html(
      "select",
      { "aria-label": "Access", change: (event) => draw(accesses[event.target.selectedIndex]) },
      accesses.map((access) =>
        html(
          "option",
          {},
          `${stackOf(access).map(frameLabel).join(" from ")}: ${access.kind} of ${access.variable || "memory"} (${(access.cost / access.ideal_cost).toFixed(1)}× the ideal cost)`,
        ),
      ),
    ),
    body,
  ];
}
