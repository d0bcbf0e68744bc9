// A run's commands over time: in their queues, in the engines that carried them, and by name.
import { heading, note, svg } from "../dom.js";
import { shortened, textWidth } from "../fitting.js";
import { bytes, clamp, count, duration, grouped, largest } from "../numbers.js";
import { zoomable } from "../zoom.js";

/** @import {Scene} from "../report.js" */

const ROW_HEIGHT = 24;
const SECTION_HEIGHT = 24;

/** @type {(ns: number, step: number) => string} With as many digits as the step needs. */
function timeAt(ns, step) {
  const power = clamp(Math.floor(Math.log10(Math.max(ns, step)) / 3), 0, 3);
  const digits = Math.max(0, 3 * power - Math.floor(Math.log10(step)));
  return `${(ns / 1000 ** power).toFixed(digits)} ${["ns", "µs", "ms", "s"][power]}`;
}

/** @type {(run: Partial<Results.Run>) => [string, [string, Results.Command[]][]][]} */
function sectionsOf({ timeline, devices }) {
  const hasSeveral = timeline.some((each) => each.device_index !== timeline[0].device_index);
  /** @type {(command: Results.Command) => string} */
  const device = (command) =>
    hasSeveral ? `GPU ${devices[command.device_index].number ?? 0}: ` : "";
  /** @type {(commands: Results.Command[], nameOf: (command: Results.Command) => string) => [string, Results.Command[]][]} */
  const rows = (commands, nameOf) =>
    [...grouped(commands, nameOf)].sort((a, b) =>
      a[0].localeCompare(b[0], "en", { numeric: true }),
    );
  return [
    [
      "Queues",
      rows(
        timeline,
        (each) =>
          device(each) + (each.queue === undefined ? "driver's copies" : `queue ${each.queue}`),
      ),
    ],
    [
      "Engines",
      rows(
        timeline.filter((each) => each.engine),
        (each) => device(each) + each.engine,
      ),
    ],
    ["By name", [...grouped(timeline, (each) => each.name)]],
  ];
}

/** @type {(scene: Scene) => unknown} */
export function timelineView({ subject: { run } }) {
  const sections = sectionsOf(run);
  const names = [...new Set(run.timeline.map((command) => command.name))];
  const rowNames = sections.flatMap(([, rows]) => rows.map(([name]) => name));
  const widest = largest(rowNames.map((name) => textWidth(name, 11, "mono")));
  const picture = zoomable({
    label: "Commands over time",
    first: Math.min(...run.timeline.map((command) => command.start_ns)),
    last: largest(run.timeline.map((command) => command.end_ns)),
    narrowest: 100,
    margin: (width) => Math.min(widest + 16, width * 0.36),
    wording: timeAt,
    draw: ({ x, from, to, left, top }) => {
      let y = top;
      /** @type {(command: Results.Command) => unknown} */
      const bar = ({ name, start_ns: start, end_ns: end, direction, bytes: size }) => {
        if (end < from || start > to) return null;
        const width = Math.max(1, x(end) - x(start));
        const style = `--hue:${Math.round(210 + 137.5 * names.indexOf(name)) % 360}`;
        const moved = direction ? `, ${bytes(size)} ${direction}` : "";
        return [
          svg(
            direction ? "rect.job.transfer" : "rect.job",
            { x: x(start), width, y: y + 2, height: ROW_HEIGHT - 4, style },
            svg("title", {}, `${name}: ${duration(end - start)} from ${duration(start)}${moved}`),
          ),
          width > Math.min(90, textWidth(name, 11, "mono") + 5) &&
            svg(
              "text.label",
              { x: x(start) + 3, y: y + 16, "font-size": 11 },
              shortened(name, width - 5, 11),
            ),
        ];
      };
      const shapes = sections.map(([title, rows]) => {
        y += SECTION_HEIGHT;
        return [
          svg("text.title", { x: 4, y: y - 6 }, title),
          rows.map(([name, commands]) => {
            const label = [svg("title", {}, name), shortened(name, left - 12, 11)];
            const row = [svg("text.row-name", { x: 8, y: y + 16 }, label), commands.map(bar)];
            y += ROW_HEIGHT;
            return row;
          }),
        ];
      });
      return { bottom: y, shapes };
    },
  });
  return [
    heading("Commands over time"),
    note(
      "Each command stands in its queue, in the engine that carried it, and in the row of its name. Transfers have dashed frames. ",
      run.command_count > run.timeline.length &&
        `These are the first ${count(run.timeline.length)} of ${count(run.command_count)}; --trace has all.`,
    ),
    picture.node,
  ];
}
