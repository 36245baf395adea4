// A virtualized list: only the visible rows have DOM elements.

import { clamp, createElement, throttleToAnimationFrame } from "./dom.js";

/** In pixels, as in the style sheet. */
export const ROW_HEIGHT = 24;
/** Browsers limit the height of an element. A longer list scales its scroll offset instead. */
const MAX_ELEMENT_HEIGHT = 8e6;

export class VirtualList {
  #rowCount = 0;
  /** Cached while visible, so that a row is not replaced between `pointerdown` and `click`.
   * @type {Map<number, HTMLElement>} */
  #renderedRows = new Map();
  #spacer = createElement("div", "spacer");
  #rowContainer = createElement("div", "row-container");
  scheduleRender = throttleToAnimationFrame(() => this.render());

  /**
   * @param {HTMLElement} container
   * @param {(index: number) => HTMLElement} createRow
   * @param {(row: HTMLElement, index: number) => void} updateRow  Called on every render.
   */
  constructor(container, createRow, updateRow) {
    this.container = container;
    this.createRow = createRow;
    this.updateRow = updateRow;
    this.#spacer.append(this.#rowContainer);
    container.append(this.#spacer);
    container.addEventListener("scroll", () => this.render());
    new ResizeObserver(this.scheduleRender).observe(container);
  }

  /** @param {number} rowCount */
  reset(rowCount) {
    this.#rowCount = rowCount;
    this.#renderedRows.clear();
    this.#rowContainer.replaceChildren();
    this.#spacer.style.height = `${Math.min(rowCount * ROW_HEIGHT, MAX_ELEMENT_HEIGHT)}px`;
    this.container.classList.toggle("empty", rowCount === 0);
    this.render();
  }

  /** List pixels per scrolled pixel. */
  get #scrollRatio() {
    const [totalHeight, viewportHeight] = [this.#rowCount * ROW_HEIGHT, this.container.clientHeight];
    return totalHeight > MAX_ELEMENT_HEIGHT
      ? (totalHeight - viewportHeight) / (MAX_ELEMENT_HEIGHT - viewportHeight)
      : 1;
  }

  /** Scrolls row `index` to the center, unless it is visible. @param {number} index */
  scrollToRow(index) {
    const [top, viewportHeight] = [index * ROW_HEIGHT, this.container.clientHeight];
    const offset = top - this.container.scrollTop * this.#scrollRatio;
    if (offset < 0 || offset > viewportHeight - ROW_HEIGHT)
      this.container.scrollTop = (top - viewportHeight / 2) / this.#scrollRatio;
    this.render();
  }

  render() {
    const { scrollTop, clientHeight } = this.container;
    const top = scrollTop * this.#scrollRatio;
    // One more row at each end lets Tab move beyond the visible ones.
    const startIndex = clamp(Math.floor(top / ROW_HEIGHT) - 1, 0, this.#rowCount);
    const endIndex = Math.min(Math.ceil((top + clientHeight) / ROW_HEIGHT) + 1, this.#rowCount);
    for (const [index, row] of this.#renderedRows) {
      if (index < startIndex || index >= endIndex) {
        row.remove();
        this.#renderedRows.delete(index);
      }
    }
    for (let index = startIndex; index < endIndex; index++) {
      let row = this.#renderedRows.get(index);
      if (!row) {
        this.#renderedRows.set(index, (row = this.createRow(index)));
        this.#rowContainer.insertBefore(row, this.#rowContainer.children[index - startIndex] ?? null);
      }
      this.updateRow(row, index);
    }
    this.#rowContainer.style.top = `${scrollTop - top + startIndex * ROW_HEIGHT}px`;
  }
}
