// One real wave at one load or store: its lanes in the LDS banks, or in cache lines and channels.
import { addressed, addressedNumber, go } from "../address.js";
import { fill, heading, html, note, select } from "../dom.js";
import { fitAll } from "../fitting.js";
import { highlighted } from "../highlight.js";
import { counted, grouped, largest, sequence } from "../numbers.js";
import { NO_PICK, stackChips, variableChip } from "../picking.js";
import { frameLabel, stackOf } from "../texts.js";
import { bankPicture } from "./bank_picture.js";

/** @import {Scene} from "../report.js" */
/** @import {Subject} from "../subjects.js" */

/** @type {(lanes: Results.LaneAddress[]) => string} */
const titleOf = (lanes) => `lane ${lanes.map(([lane]) => lane).join(", ")}`;

/**
 * A column for each channel. What stands above the fair share is marked.
 * @type {(lines: Results.LaneAddress[][], channels: number) => HTMLElement}
 */
function channelPicture(lines, channels) {
  const byChannel = grouped(lines, ([[, , , channel]]) => channel);
  const fair = Math.ceil(lines.length / channels);
  const tallest = largest([...byChannel.values()].map((each) => each.length));
  return html(
    tallest > 12 ? "div.stacks.tall" : "div.stacks",
    { style: `--cells:${tallest}` },
    sequence(channels).map((channel) =>
      html(
        "div.stack",
        {},
        html("span", {}, channel),
        byChannel
          .get(channel)
          ?.map((lanes, height) =>
            html(
              height < fair ? "span.cell" : "span.cell.extra",
              { title: titleOf(lanes) },
              lanes[0][0],
            ),
          ),
      ),
    ),
  );
}

/** @type {(access: Results.AccessSample, device: Results.Device) => unknown} */
function linePicture(access, { keys }) {
  const size = access.line_bytes;
  const lines = [...grouped(access.lanes, ([, address]) => Math.floor(address / size))].sort(
    (a, b) => a[0] - b[0],
  );
  /** @type {(lanes: Results.LaneAddress[]) => HTMLElement} */
  const cell = (lanes) => {
    const offset = lanes[0][1] % size;
    const style = `left:${(100 * offset) / size}%;width:${(100 * Math.min(access.bytes, size - offset)) / size}%`;
    return html("span.cell", { style, title: titleOf(lanes) }, html("span", {}, lanes[0][0]));
  };
  return [
    html(
      "p",
      {},
      html("b", {}, `It makes ${counted(access.cost, "memory request")}`),
      `; the fewest for this many bytes is ${access.ideal_cost}.`,
    ),
    heading(`Lanes by cache line of ${size} bytes`),
    note("Each bar is a whole line. The numbered cells are the bytes that lanes asked for."),
    html(
      "div.lines",
      {},
      lines.map(([line, lanes]) =>
        html(
          "div",
          {},
          `0x${(line * size).toString(16)}`,
          html("div.track", {}, [...grouped(lanes, ([, address]) => address).values()].map(cell)),
        ),
      ),
    ),
    heading("Lines by memory channel"),
    note(
      "Each column is a channel, and each cell a line, with its first lane. Channels work side by side, and lines of one channel take turns.",
    ),
    channelPicture(
      lines.map(([, lanes]) => lanes),
      keys["memory.bus_bits"] / keys["memory.channel_bits"],
    ),
  ];
}

/** @type {(subject: Subject, access: Results.AccessSample) => unknown} */
function drawAccess(subject, access) {
  const line = subject.texts.lines[subject.texts.rowsOf(access)[0] - 1] ?? "";
  return [
    html(
      "p",
      {},
      stackChips(subject, access),
      access.variable && variableChip(access.variable),
      " ",
      html("code", {}, highlighted([line.trim()])),
    ),
    note(
      `The costliest wave seen at this ${access.kind}: ${counted(access.lanes.length, "lane")}, ${counted(access.bytes, "byte")} each.`,
    ),
    (access.in_lds ? bankPicture : linePicture)(access, subject.device),
  ];
}

/** @type {(scene: Scene) => unknown} */
export function accessView({ subject, follow }) {
  const accesses = subject.launch.details.accesses.toSorted(
    (a, b) => b.cost / b.ideal_cost - a.cost / a.ideal_cost,
  );
  const chooser = select(
    { "aria-label": "Access", change: () => go({ ...NO_PICK, access: chooser.selectedIndex }) },
    accesses.map((access) =>
      html(
        "option",
        {},
        `${stackOf(access).map(frameLabel).join(" from ")}: ${access.kind} of ${access.variable || "memory"} (${(access.cost / access.ideal_cost).toFixed(1)}× the ideal cost)`,
      ),
    ),
  );
  const remark = html("span.note");
  const body = html("div");
  /** @type {Results.AccessSample | undefined} */
  let shown;
  follow(() => {
    const [name, row] = [addressed("variable"), addressedNumber("line")];
    /** @type {(access: Results.AccessSample) => boolean} */
    const isPicked = (access) =>
      name ? access.variable === name : subject.texts.rowsOf(access).includes(row);
    const picked = [shown ?? [], accesses].flat().find(isPicked);
    const next = accesses[addressedNumber("access")] ?? picked ?? accesses[0];
    fill(
      remark,
      (name || row) && !picked && "The pick has no load or store here, so this is the worst.",
    );
    if (next === shown) return;
    shown = next;
    chooser.selectedIndex = accesses.indexOf(next);
    fill(body, drawAccess(subject, next));
    fitAll();
  });
  return [html("div.tools", {}, chooser, remark), body];
}
