// The variables through time. A cursor steps through the machine code, and the map shows where
// everything is at that moment.
import { addressedNumber, adjust } from "../address.js";
import { fill, heading, html, input, note, svg } from "../dom.js";
import { highlighted } from "../highlight.js";
import { memoryMap } from "../map/map.js";
import { clamp, count, counted } from "../numbers.js";
import { hasRanges } from "../places.js";
import { instructionsOf, instructionText } from "../subjects.js";
import { zoomable } from "../zoom.js";
import { ldsChart } from "./lds_chart.js";
import { bandsOf, registerChart } from "./register_chart.js";

/** @import {Scene} from "../report.js" */
/** @import {Subject} from "../subjects.js" */
/** @import {Window} from "../zoom.js" */

/**
 * Until the reader moves it, the cursor is on the picked line, or where most registers are live.
 * @type {(subject: Subject) => number}
 */
function cursorOf(subject) {
  const { code, peak } = subject.kernel;
  const row = addressedNumber("line");
  const position =
    addressedNumber("at") ??
    (row ? instructionsOf(subject, row)[0] : null)?.position ??
    peak?.position;
  return clamp(position ?? 0, 0, code.length - 1);
}

/** @type {(subject: Subject, position: number) => unknown} */
function moment({ kernel, texts }, position) {
  const instruction = kernel.code[position];
  const [row] = texts.rowsOf(instruction.slots?.[0] ?? instruction);
  const names =
    instruction.names ??
    instruction.slots
      ?.map((slot) => slot.names)
      .filter(Boolean)
      .join("; ");
  return [
    html(
      "div",
      {},
      html("span.note", {}, row > 0 ? texts.labelOf(row) : "no line"),
      html("code", {}, row > 0 && highlighted([texts.lines[row - 1].trim()])),
    ),
    html(
      "div",
      {},
      html("span.note", {}, `${count(position)} of ${count(kernel.code.length - 1)}`),
      html("code", {}, instructionText(instruction), names && html("span.names", {}, names)),
    ),
  ];
}

/** @type {(subject: Subject) => unknown} */
function key({ kernel, launch }) {
  const { occupancy } = launch ?? kernel;
  const isFull = occupancy.waves_per_cu >= occupancy.max_waves_per_cu;
  return note(
    "Instructions run from left to right, as they stand in the listing, so a loop is drawn once. ",
    "The grey shape is how many registers are live, and not which. Those with no band hold addresses and temporaries. ",
    kernel.spills &&
      "Arrows down are spills, and arrows up are reloads. Where they are many, zoom in to see what each moves. ",
    !(occupancy.next_step?.shed_vector_registers > 0) &&
      `Fewer registers alone would not raise the occupancy: ${isFull ? "every wave slot is filled" : `it is limited by ${occupancy.limited_by}`}.`,
  );
}

/** @type {(scene: Scene) => unknown} */
export function variablesView({ subject, follow }) {
  const { kernel, launch, texts } = subject;
  const last = kernel.code.length - 1;
  let position = cursorOf(subject);
  /** @type {(next: number) => void} */
  const moveTo = (next) => adjust({ at: clamp(Math.floor(next), 0, last) });

  const cursor = svg("rect.cursor");
  /** @type {Window | undefined} */
  let shown;
  const placeCursor = () => {
    if (!shown) return;
    const [left, right] = [shown.x(position), shown.x(position + 1)];
    const isInView = position + 1 > shown.from && position < shown.to;
    cursor.setAttribute("x", `${left}`);
    cursor.setAttribute("width", `${isInView ? Math.max(1.5, right - left) : 0}`);
  };
  const bands = bandsOf(subject);
  const chart = zoomable({
    label: "The registers against the instructions",
    first: 0,
    last: last + 1,
    narrowest: 8,
    margin: () => 50,
    wording: count,
    onClick: moveTo,
    draw: (window) => {
      const { bottom, shapes } = registerChart(subject, bands, window);
      shown = window;
      cursor.setAttribute("y", `${window.top}`);
      cursor.setAttribute("height", `${bottom - window.top}`);
      placeCursor();
      return { bottom, shapes: [shapes, cursor] };
    },
  });
  const map = memoryMap(subject, { positionOf: hasRanges(subject) ? () => position : undefined });
  const lds = ldsChart(subject, () => {
    const instruction = kernel.code[position];
    const rows = (instruction.slots ?? [instruction]).map((each) => texts.rowsOf(each)[0]);
    return launch?.details?.accesses
      .filter((access) => access.in_lds && rows.includes(texts.rowsOf(access)[0]))
      .sort((a, b) => b.cost - a.cost)[0];
  });
  const slider = input({
    type: "range",
    min: 0,
    max: last,
    "aria-label": "Instruction",
    input: () => moveTo(slider.valueAsNumber),
  });
  const now = html("div.moment");
  let drawnPosition = position;
  follow(() => {
    position = cursorOf(subject);
    slider.valueAsNumber = position;
    fill(now, moment(subject, position));
    if (position === drawnPosition) return;
    drawnPosition = position;
    chart.reveal(position);
    placeCursor();
    map.redraw();
    lds?.redraw();
  });
  /** @type {(text: string, name: string, step: number) => HTMLElement} */
  const stepper = (text, name, step) =>
    html("button", { title: name, "aria-label": name, click: () => moveTo(position + step) }, text);
  return [
    html(
      "div.cursor-bar",
      {},
      html(
        "div.tools",
        {},
        stepper("◀", "Previous instruction", -1),
        stepper("▶", "Next instruction", 1),
        slider,
      ),
      now,
    ),
    !hasRanges(subject) &&
      kernel.variables.length > 0 &&
      html(
        "p.error",
        {},
        "These results do not say when each variable is where. Run the kernel again for that.",
      ),
    html(
      "div.through-time",
      {},
      html(
        "div.registers",
        {},
        heading(`Registers over ${counted(last + 1, "instruction")}`),
        chart.node,
        key(subject),
      ),
      html(
        "div.now",
        {},
        heading(hasRanges(subject) ? "Where everything is now" : "Memory map"),
        map.node,
        note("The traffic is that of the whole launch."),
      ),
      lds && html("div.local", {}, lds.node),
    ),
  ];
}
