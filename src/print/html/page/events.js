// The event list and its filter.

import { getElement, formatInteger, createElement, createToggleChip, throttleToAnimationFrame } from "./dom.js";
import { createEventPredicate } from "./query.js";
import { VirtualList } from "./virtual_list.js";
import { countFramesUpTo } from "./model.js";
import { createNameChain, createNameElement, formatNameChain } from "./text.js";
/** @import { PlaybackState } from "./playback_state.js" */

/** @param {string} kind @param {string} annotation @param {bigint | undefined} value */
function describeAnnotation(kind, annotation, value) {
  const name = createNameElement(annotation);
  if (kind === "counter") return [name, ` = ${value}`];
  if (kind === "signal") return ["“", name, "”"];
  return annotation ? [kind === "touch" || kind === "release" ? "cause: " : "in ", name] : [];
}

export class EventList {
  /** The events that pass the filter. @type {number[]} */
  visibleEvents = [];

  /** @param {PlaybackState} playback */
  constructor(playback) {
    this.playback = playback;
    this.run = playback.run;
    /** The number of events of each kind, before filtering. */
    this.countsByKind = this.run.kinds.map(() => 0);
    for (const kind of this.run.events.kind) this.countsByKind[kind] += Number(this.run.kinds[kind].isListed);
    this.rows = new VirtualList(
      getElement("events", HTMLElement),
      (row) => this.#createRow(this.visibleEvents[row]),
      (element, row) => this.#updateRow(element, this.visibleEvents[row]),
    );
    this.#initKindChips();
    this.#applyFilter();
    playback.subscribe(["filter"], () => this.#applyFilter());
    playback.subscribe(
      ["frame"],
      throttleToAnimationFrame(() => this.#scrollToCurrent()),
    );
  }

  /** Selects the next visible event, or the previous one if `direction` is -1. @param {1 | -1} direction */
  selectAdjacentEvent(direction) {
    const { selectedEvent, frame } = this.playback;
    const row = selectedEvent === undefined ? -1 : this.visibleEvents.indexOf(selectedEvent);
    const event =
      this.visibleEvents[
        row >= 0 ? row + direction : direction > 0 ? this.#countRowsUpTo(frame) : this.#countRowsUpTo(frame - 1) - 1
      ];
    if (event !== undefined) this.playback.selectEvent(event);
  }

  /** @param {number} frame */
  #countRowsUpTo(frame) {
    return countFramesUpTo(this.visibleEvents.length, (row) => this.run.events.frame[this.visibleEvents[row]], frame);
  }

  #initKindChips() {
    this.run.kinds.forEach(({ name }, kind) => {
      if (this.countsByKind[kind] === 0) return;
      const label = createElement("span", `kind ${name}`, name);
      const chip = createToggleChip(label, this.countsByKind[kind], () => this.playback.toggleKind(kind));
      getElement("kinds", HTMLElement).append(chip);
    });
  }

  #applyFilter() {
    const { query, kinds } = this.playback;
    const enabledKinds = this.run.kinds.map(({ isListed }, kind) => isListed && (kinds.size === 0 || kinds.has(kind)));
    const matchesQuery = createEventPredicate(this.run, query);
    this.visibleEvents = [];
    this.run.events.kind.forEach(
      (kind, event) => enabledKinds[kind] && matchesQuery(event) && this.visibleEvents.push(event),
    );
    const total = this.countsByKind.reduce((sum, count) => sum + count, 0);
    const countPrefix = this.visibleEvents.length < total ? `${formatInteger(this.visibleEvents.length)} of ` : "";
    getElement("event-count", HTMLElement).textContent = countPrefix + formatInteger(total);
    this.rows.reset(this.visibleEvents.length);
    this.#scrollToCurrent();
  }

  #scrollToCurrent() {
    const { selectedEvent, frame } = this.playback;
    const row = selectedEvent === undefined ? -1 : this.visibleEvents.indexOf(selectedEvent);
    this.rows.scrollToRow(row >= 0 ? row : Math.max(this.#countRowsUpTo(frame) - 1, 0));
  }

  /** @param {number} event */
  #createRow(event) {
    const { events, annotations } = this.run;
    const [frame, repeatCount, kind] = [events.frame[event], events.repeatCount[event], this.run.getEventKind(event)];
    const names = this.run.listEventBodies(event).map((body) => body.name);
    const [annotation, value] = [annotations[events.annotation[event]], events.value.get(event)];
    const details = describeAnnotation(kind, annotation, value);
    if (repeatCount) details.push(`${details.length > 0 ? ", " : ""}until ${frame + repeatCount}`);
    const separator = names.length > 0 && details.length > 0 ? " " : "";
    const detail = createElement("i", "", ...details);
    const description = createElement("span", "description", ...createNameChain(names), separator, detail);
    const row = createElement(
      "button",
      "row",
      createElement("span", "frame-number", `${frame}`),
      " ",
      createElement("span", `kind ${kind}`, kind),
      " ",
      description,
    );
    row.title = formatNameChain(names) + separator + detail.textContent;
    row.addEventListener("click", () => this.playback.selectEvent(event));
    return row;
  }

  /** @param {HTMLElement} row @param {number} event */
  #updateRow(row, event) {
    const elapsedFrames = this.playback.frame - this.run.events.frame[event];
    row.classList.toggle("future", elapsedFrames < 0);
    row.classList.toggle("current", elapsedFrames >= 0 && elapsedFrames <= this.run.events.repeatCount[event]);
    row.classList.toggle("selected", event === this.playback.selectedEvent);
  }
}
