// The frame of a report: its choice of kernel, its tabs, the chosen view and the bar that explains
// the pick. It draws whatever the address names.
import { addressed, addressedNumber, go, onAddress } from "./address.js";
import { fill, heading, html, select } from "./dom.js";
import { fitAll } from "./fitting.js";
import { duration } from "./numbers.js";
import { pickBar } from "./pick_bar.js";
import { light, listenForPicks, NO_PICK, readPick } from "./picking.js";
import { counterparts, runsOf, subjectsOf } from "./subjects.js";
import { accessView } from "./views/access.js";
import { chartsView, dropCharts } from "./views/charts.js";
import { comparisonView } from "./views/comparison.js";
import { kernelsView } from "./views/kernels.js";
import { runProblems } from "./views/problems.js";
import { sourceView } from "./views/source.js";
import { summaryView } from "./views/summary.js";
import { sensitivityView, sweepView } from "./views/sweep.js";
import { timelineView } from "./views/timeline.js";
import { variablesView } from "./views/variables.js";
import { wavesView } from "./views/waves.js";

/** @import {Subject} from "./subjects.js" */

/**
 * @typedef {object} Scene What a view is given.
 * @property {Subject} subject
 * @property {Subject[]} subjects
 * @property {Subject[]} earlier Those of the playground's baseline.
 * @property {Partial<Results.Run>[]} runs
 * @property {(listener: () => void) => void} follow Calls it once the view is in the page, and
 *   whenever the pick or the cursor moves.
 *
 * @typedef {{name: string, draw: (scene: Scene) => unknown, fits: (scene: Scene) => unknown}} View
 */

/** @type {(scene: Scene) => boolean} */
const isComparison = ({ runs, subjects }) =>
  runs.length > 1 || (!runs[0].summary && subjects.some((each) => each.column > 0));

/** @type {View[]} The first that fits opens. */
const VIEWS = [
  {
    name: "Kernels",
    draw: kernelsView,
    fits: ({ subject, subjects }) =>
      subject.run.findings?.length > 0 ||
      subject.run.kernels_left_out > 0 ||
      new Set(subjects.map((each) => each.name)).size > 1,
  },
  { name: "Comparison", draw: comparisonView, fits: isComparison },
  { name: "Summary", draw: summaryView, fits: () => true },
  { name: "Variables", draw: variablesView, fits: ({ subject }) => subject.kernel.code?.length },
  { name: "Source", draw: sourceView, fits: () => true },
  {
    name: "Access",
    draw: accessView,
    fits: ({ subject }) => subject.launch?.details?.accesses.length,
  },
  { name: "Waves", draw: wavesView, fits: ({ subject }) => subject.launch?.details?.waves.length },
  { name: "Timeline", draw: timelineView, fits: ({ subject }) => subject.run.timeline?.length },
  { name: "Charts", draw: chartsView, fits: ({ subject }) => subject.kernel.occupancy_curves },
];

/** @type {(results: Results.Document) => unknown} */
function drawWithoutSubject(results) {
  if (results.command === "sweep") return sweepView(results);
  if (results.command === "sensitivity") return sensitivityView(results);
  return [heading("No kernel was launched"), runsOf(results).map((run) => runProblems(run, []))];
}

export class Report {
  /** @param {{before?: Node, after?: Node, moreViews?: View[]}} options Around and among the tabs. */
  constructor({ before, after, moreViews = [] }) {
    this.views = [...VIEWS, ...moreViews];
    /** @type {Subject[]} */
    this.subjects = [];
    /** @type {Subject[]} */
    this.earlier = [];
    /** @type {(() => void)[]} */
    this.followers = [];
    this.chooser = select({
      id: "subject",
      "aria-label": "Kernel",
      hidden: true,
      change: () => this.choose(this.subjects[this.chooser.selectedIndex]),
    });
    this.tabs = html("nav.tabs", { "aria-label": "Views" });
    this.main = html("main", { tabindex: -1 });
    this.bar = html("aside", { id: "picked", "aria-live": "polite", hidden: true });
    const header = html("header", {}, before, this.chooser, this.tabs, after);
    this.node = html("div.report", {}, header, this.main, this.bar);
    listenForPicks(this.node);
    onAddress((changed) => {
      if (!this.results) return;
      if (!["kernel", "column", "view"].some((key) => changed.has(key))) return this.followPick();
      this.draw();
      if (changed.has("view")) this.main.scrollTop = 0;
    });
  }

  /** @type {(results: Results.Document, baseline?: Partial<Results.Run>[]) => void} */
  show(results, baseline = []) {
    this.results = results;
    this.runs = runsOf(results);
    const all = subjectsOf([...this.runs, ...baseline]);
    this.subjects = all.filter((each) => this.runs.includes(each.run));
    this.earlier = all.filter((each) => !this.runs.includes(each.run));
    const hasOneName = this.subjects.every((each) => each.name === this.subjects[0].name);
    const hasColumns = this.subjects.some((each) => each.column > 0);
    const options = this.subjects.map(({ name, label, entry }) => {
      const title = [!hasOneName && name, hasColumns && label].filter(Boolean).join(", ");
      return html("option", {}, title, entry?.time_ns > 0 && `: ${duration(entry.time_ns)}`);
    });
    fill(this.chooser, options).hidden = options.length < 2;
    this.draw();
  }

  clear() {
    this.results = null;
    this.subjects = [];
    this.earlier = [];
    dropCharts(this.main);
    for (const node of [this.main, this.tabs]) fill(node);
    this.chooser.hidden = this.bar.hidden = true;
  }

  /** @type {Subject | undefined} */
  get subject() {
    const named = this.subjects.filter((each) => each.name === addressed("kernel"));
    const choice = named.length > 0 ? named : this.subjects;
    return choice.find((each) => each.column === addressedNumber("column")) ?? choice[0];
  }

  /** @param {Subject} next */
  choose(next) {
    // The same kernel on another card has the same lines and variables.
    const kept = next.name === this.subject.name && {
      line: addressed("line"),
      variable: addressed("variable"),
    };
    const view = addressed("view") ?? "kernels";
    go({
      ...NO_PICK,
      ...kept,
      kernel: next.name,
      column: next.column,
      view: view === "kernels" ? null : view,
    });
  }

  draw() {
    if (!this.results) return;
    const { subject, subjects, earlier, runs } = this;
    this.followers = [];
    /** @type {Scene} */
    const scene = { subject, subjects, earlier, runs, follow: (each) => this.followers.push(each) };
    const views = subject ? this.views.filter((each) => each.fits(scene)) : [];
    // An address that names a kernel leads to that kernel, and not to the table of all.
    const usual = views.find((each) => each.name !== "Kernels" || !addressed("kernel"));
    const view = views.find((each) => each.name.toLowerCase() === addressed("view")) ?? usual;
    const hadFocus = this.tabs.contains(document.activeElement);
    const tabs = views.map((each) => {
      const click = () => go({ view: each.name.toLowerCase(), of: null });
      return html("button", { "aria-current": `${each === view}`, click }, each.name);
    });
    fill(this.tabs, tabs);
    if (hadFocus) tabs[views.indexOf(view)]?.focus();
    this.chooser.selectedIndex = subjects.indexOf(subject);

    const { scrollTop } = this.main;
    const focused = /** @type {HTMLElement} */ (document.activeElement);
    const hadFocusInView = this.main.contains(focused);
    dropCharts(this.main);
    const body = view ? view.draw(scene) : drawWithoutSubject(this.results);
    fill(this.main, html("div.view", { "data-view": view?.name }, body));
    fitAll();
    this.main.scrollTop = scrollTop;
    if (hadFocusInView) (focused.isConnected ? focused : this.main).focus({ preventScroll: true });
    this.followPick();
  }

  followPick() {
    const { subject } = this;
    this.bar.hidden = !subject;
    if (!subject) return;
    const columns = counterparts(subject, [...this.subjects, ...this.earlier]);
    const owner = columns.find(({ match }) => match?.column === addressedNumber("of"))?.match;
    readPick(owner ?? subject);
    const namesColumn = this.subjects.some((each) => each.column > 0) || owner?.column > 0;
    const hadFocus = this.bar.contains(document.activeElement);
    fill(this.bar, pickBar(owner ?? subject, namesColumn));
    if (hadFocus) this.main.focus({ preventScroll: true });
    for (const follower of this.followers) follower();
    light(this.main);
    // The bar may have grown over the place where the focus is.
    const focused = document.activeElement;
    if (focused.matches("main [data-variable], main [data-line]"))
      focused.scrollIntoView({ block: "nearest" });
  }
}
