// The search box. Besides filtering the lists, it finds bodies, points, rooms and levels by name.

import { createElement, formatInteger, getAdjacentIndex, getElement } from "./dom.js";
import { computeAabb } from "./geometry.js";
import { formatBodyQuery, parseQuery } from "./query.js";
import { createNameElement } from "./text.js";
import { VirtualList } from "./virtual_list.js";
/** @import { Body, PageModel } from "./model.js" */
/** @import { SearchMatch, ViewState } from "./view_state.js" */

/** @typedef {SearchMatch & {kind: string}} SearchEntry */

/** @param {Body} body */
const getBodyKind = (body) => (body.link ? "link" : body.isMover ? "mover" : body.isSolid ? "solid" : "trigger");

/** @param {PageModel} model @returns {SearchEntry[]} */
function listSearchEntries({ levels, bodies }) {
  const levelEntries = levels.flatMap((level) => {
    const roomPoints = level.rooms.flatMap(({ name, outline, topY }) =>
      name ? [{ name, position: computeAabb(outline).center, y: topY }] : [],
    );
    return [
      ...(levels.length > 1 ? [{ kind: "level", name: level.name, level }] : []),
      ...level.points.map((point) => ({ kind: "point", name: point.name, level, point })),
      ...roomPoints.map((point) => ({ kind: "room", name: point.name, level, point })),
    ];
  });
  const createBodyEntry = (/** @type {Body} */ body) => ({
    kind: getBodyKind(body),
    name: body.name,
    level: levels[body.keyframes.level[0]],
    body,
  });
  return [...bodies.map(createBodyEntry), ...levelEntries];
}

export class SearchPanel {
  /** Built on the first search. @type {SearchEntry[] | undefined} */
  #entries;
  /** @type {SearchEntry[]} */
  #matches = [];
  /** How many of the first `#matches` have exactly the name that was typed. */
  #exactCount = 0;
  #selectedIndex = -1;

  /** @param {ViewState} view */
  constructor(view) {
    this.view = view;
    const [{ playback }, input] = [view, getElement("filter", HTMLInputElement)];
    this.rows = new VirtualList(
      getElement("matches", HTMLElement),
      (index) => this.#createRow(index),
      (row, index) => row.classList.toggle("selected", index === this.#selectedIndex),
    );
    input.addEventListener("input", () => {
      playback.setQuery(input.value);
      if (this.#exactCount > 0 || this.#matches.length === 1) this.#showMatch(0);
    });
    input.addEventListener("keydown", ({ key }) => {
      if (key === "Enter" && this.#matches.length > 0) this.#showMatch(Math.max(this.#selectedIndex, 0));
    });
    playback.subscribe(["filter"], () => {
      if (input.value !== playback.query) input.value = playback.query;
      this.#updateMatches();
    });
  }

  /** Shows the next match or, with fewer than two matches, the next body of the level. @param {1 | -1} direction */
  showAdjacentMatch(direction) {
    const { level, selectedBody } = this.view;
    if (this.#matches.length > 1)
      return this.#showMatch(getAdjacentIndex(this.#selectedIndex, direction, this.#matches.length));
    const bodies = [...level.bodies].sort((a, b) => Number(b.isMover) - Number(a.isMover));
    const index = selectedBody ? bodies.indexOf(selectedBody) : -1;
    if (bodies.length > 0) this.view.showBody(bodies[getAdjacentIndex(index, direction, bodies.length)]);
  }

  #updateMatches() {
    const { model, playback, selectedBody, level } = this.view;
    const [terms, typedName] = [parseQuery(playback.query), playback.query.trim().toLowerCase()];
    const entries = terms.length > 0 ? (this.#entries ??= listSearchEntries(model)) : [];
    /** Exact names first, and in each half the current level first. @type {SearchEntry[][]} */
    const ranks = [[], [], [], []];
    for (const entry of entries.filter(({ name }) => terms.every((matchesTerm) => matchesTerm(name)))) {
      const isExact = `/${entry.name.toLowerCase()}`.endsWith(`/${typedName}`);
      ranks[2 * Number(!isExact) + Number(entry.level !== level)].push(entry);
    }
    [this.#matches, this.#exactCount, this.#selectedIndex] = [ranks.flat(), ranks[0].length + ranks[1].length, -1];
    const isFromClick = selectedBody && playback.query === formatBodyQuery(selectedBody);
    getElement("match-panel", HTMLElement).hidden = this.#matches.length === 0 || Boolean(isFromClick);
    getElement("match-count", HTMLElement).textContent = formatInteger(this.#matches.length);
    this.rows.reset(this.#matches.length);
    this.view.setMatches(this.#matches);
  }

  /** @param {number} index */
  #showMatch(index) {
    const { body, point, level } = this.#matches[index];
    this.#selectedIndex = index;
    this.rows.scrollToRow(index);
    if (body) return this.view.showBody(body);
    this.view.selectBody(undefined);
    if (point) this.view.showTarget({ ...point, level: level.index });
    else this.view.showLevel(level.index);
  }

  /** @param {number} index */
  #createRow(index) {
    const { kind, name } = this.#matches[index];
    const description = createElement("span", "description", createNameElement(name));
    const row = createElement("button", "row", createElement("span", "category", kind), " ", description);
    row.addEventListener("click", () => this.#showMatch(index));
    return row;
  }
}
