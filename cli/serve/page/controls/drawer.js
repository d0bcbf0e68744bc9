// The drawer under the editor, which holds the controls.
import { fill, html } from "../../../../report/html/page/dom.js";
import { bufferControls } from "./buffer_controls.js";
import { cardChoosers, cardControls } from "./card_controls.js";
import { launchControls } from "./launch_controls.js";

/** @import {Table} from "../launch.js" */
/** @import {Start} from "../server.js" */
/** @import {Work} from "../work.js" */
/** @import {Panel} from "./fields.js" */

const PAGES = { Launch: launchControls, Buffers: bufferControls, Card: cardControls };

export class Drawer {
  /**
   * @param {Start} start
   * @param {() => void} onEdit
   */
  constructor(start, onEdit) {
    this.start = start;
    this.onEdit = onEdit;
    /** @type {{node: HTMLElement, table: Table, key: string}[]} */
    this.owned = [];
    this.choosers = html("span.choosers");
    this.pages = Object.keys(PAGES).map((name) => html("div.page", { "data-page": name }));
    this.tabs = Object.keys(PAGES).map((name, index) =>
      html("button", { click: () => this.open(this.pages[index].hidden ? index : -1) }, name),
    );
    const tabs = html("nav.tabs", { "aria-label": "Controls" }, this.tabs);
    this.node = html("section.drawer", {}, tabs, this.pages);
    this.open(0);
  }

  /** @param {number} chosen With none, it folds away. */
  open(chosen) {
    for (const [index, page] of this.pages.entries()) {
      page.hidden = index !== chosen;
      this.tabs[index].setAttribute("aria-current", `${index === chosen}`);
    }
  }

  /** @param {Work} work */
  show(work) {
    const focused = document.activeElement;
    const hadFocus = [this.node, this.choosers].find((root) => root.contains(focused));
    this.owned = [];
    /** @type {Panel} */
    this.panel = {
      work,
      edited: this.onEdit,
      reshaped: () => {
        this.show(work);
        this.onEdit();
      },
      owns: (node, table, key) => {
        this.owned.push({ node, table, key });
        return node;
      },
    };
    fill(this.choosers, cardChoosers(this.panel, this.start));
    for (const [index, draw] of Object.values(PAGES).entries())
      fill(this.pages[index], draw(this.panel, this.start));
    if (!hadFocus || focused.isConnected) return;
    const controls = [...hadFocus.querySelectorAll(":not([hidden]) :is(input, select)")];
    const same = controls.find((each) => each.ariaLabel === focused.ariaLabel) ?? this.tabs[0];
    /** @type {HTMLElement} */ (same).focus();
  }

  /** @param {{table: Table, key: string}} [owner] Of the mistake in the launch file, if there is one. */
  mark(owner) {
    for (const { node } of this.owned) node.classList.remove("mistaken");
    for (const { node, table, key } of this.owned) {
      if (table === owner?.table && key === owner.key) node.classList.add("mistaken");
    }
    for (const [index, page] of this.pages.entries())
      this.tabs[index].classList.toggle("bad", Boolean(page.querySelector(".mistaken")));
  }
}
