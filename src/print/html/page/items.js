// The list of failed checks, of findings, or of the steps of a witness.

import {
  addClickListener,
  createElement,
  createToggleChip,
  formatInteger,
  getAdjacentIndex,
  getElement,
} from "./dom.js";
import { parseQuery } from "./query.js";
import { MessageFormatter } from "./text.js";
/** @import { Item } from "./model.js" */
/** @import { ViewState } from "./view_state.js" */

/** The list grows by this many items at a time. */
const PAGE_SIZE = 100;

export class ItemList {
  /** The items that pass the filter. @type {Item[]} */
  #listedItems = [];
  /** If empty, all tags are listed. @type {Set<string>} */
  #tags = new Set();
  #list = getElement("items", HTMLElement);

  /** @param {ViewState} view */
  constructor(view) {
    const { items, bodies, levels, run, isReport } = view.model;
    this.view = view;
    const namedObjects =
      items.length > 0 ? [bodies, run.counters, levels, levels.flatMap((level) => level.points)] : [];
    this.formatter = new MessageFormatter([...namedObjects.flat().map(({ name }) => name), ...run.annotations]);
    getElement("item-panel", HTMLElement).hidden = getElement("item-heading", HTMLElement).textContent === "";
    getElement("item-panel", HTMLElement).classList.toggle(
      "has-errors",
      items.some((item) => item.isError),
    );
    for (const element of document.querySelectorAll("#item-heading, #item-summary p"))
      element.replaceChildren(...this.formatter.createNodes(element.textContent));
    addClickListener("more-items", () => this.#appendRows(this.#list.children.length + PAGE_SIZE));
    view.subscribe(["selection"], () => this.#updateSelection());
    if (isReport) this.#initFilter();
    this.#applyFilter();
  }

  /** @param {1 | -1} direction */
  selectAdjacentItem(direction) {
    const item = this.#listedItems[getAdjacentIndex(this.#findSelectedIndex(), direction, this.#listedItems.length)];
    if (item) this.view.showItem(item);
  }

  #findSelectedIndex() {
    return this.view.selectedItem ? this.#listedItems.indexOf(this.view.selectedItem) : -1;
  }

  #initFilter() {
    /** @type {Map<string, number>} */
    const counts = new Map();
    for (const { tag } of this.view.model.items) counts.set(tag, (counts.get(tag) ?? 0) + 1);
    for (const [tag, count] of counts) {
      const chip = createToggleChip(createElement("span", "tag", tag), count, () => {
        if (!this.#tags.delete(tag)) this.#tags.add(tag);
        this.#applyFilter();
      });
      getElement("tags", HTMLElement).append(chip);
    }
    this.view.playback.subscribe(["filter"], () => this.#applyFilter());
  }

  #applyFilter() {
    const { model, playback } = this.view;
    const terms = parseQuery(playback.query);
    this.#listedItems = model.items.filter(({ tag, message, source, level, bodies }) => {
      const texts = [
        tag,
        message,
        source ?? "",
        model.levels[level ?? -1]?.name ?? "",
        ...bodies.map(({ name }) => name),
      ];
      return (this.#tags.size === 0 || this.#tags.has(tag)) && terms.every((matchesTerm) => texts.some(matchesTerm));
    });
    getElement("no-items", HTMLElement).hidden = this.#listedItems.length > 0 || model.items.length === 0;
    this.#list.replaceChildren();
    this.#appendRows(PAGE_SIZE);
    this.#updateSelection();
  }

  /** @param {number} rowCount  The total. */
  #appendRows(rowCount) {
    for (const item of this.#listedItems.slice(this.#list.children.length, rowCount))
      this.#list.append(this.#createRow(item));
    const [button, omittedCount] = [
      getElement("more-items", HTMLElement),
      this.#listedItems.length - this.#list.children.length,
    ];
    button.hidden = omittedCount === 0;
    button.textContent = `Show more (${formatInteger(omittedCount)} left)`;
  }

  #updateSelection() {
    const index = this.#findSelectedIndex();
    this.#appendRows(index + 1);
    const [previousRow, row] = [this.#list.querySelector(".selected"), this.#list.children[index]];
    if (row === previousRow) return;
    previousRow?.classList.remove("selected");
    row?.classList.add("selected");
    row?.scrollIntoView({ block: "nearest" });
  }

  /** @param {Item} item */
  #createRow(item) {
    const { view, formatter } = this;
    /** @param {number} frame @param {string} text */
    const createFrameLink = (frame, text) => {
      const link = createElement("a", "", text);
      link.href = `#frame=${frame}`;
      // During playback the fragment is being rewritten, so navigating to it is unreliable.
      link.addEventListener("click", (event) => {
        event.preventDefault();
        event.stopPropagation();
        view.showItem(item);
        if (frame !== item.frame) view.playback.seek(frame);
      });
      return link;
    };
    const button = createElement(
      "button",
      "",
      view.model.isReport ? "" : createElement("span", "number", `${item.number}. `),
      item.tag && createElement("span", "tag", `${item.tag} `),
      createElement("span", "message", ...formatter.createNodes(item.message)),
    );
    const details = item.details.map((line) =>
      createElement("span", "", ...formatter.createNodes(line, createFrameLink)),
    );
    if (item.source) details.push(createElement("cite", "", ...formatter.createNodes(item.source)));
    const row = createElement("li", item.isError ? "error" : "", button, createElement("p", "details", ...details));
    row.addEventListener("click", () => view.showItem(item));
    return row;
  }
}
