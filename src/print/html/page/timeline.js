// The timeline: a lane for each pair of bodies, with a bar for each of their contacts.

import { getElement, formatInteger, createElement, throttleToAnimationFrame } from "./dom.js";
import { countFramesUpTo } from "./model.js";
import { createEventPredicate, removeKindTerms } from "./query.js";
import { createNameChain, formatNameChain } from "./text.js";
import { ROW_HEIGHT, VirtualList } from "./virtual_list.js";
/** @import { TimeAxis } from "./time_axis.js" */
/** @import { ViewState } from "./view_state.js" */

/** Bars whose start frames differ by less than this fraction of the frames in view are merged. */
const BAR_MERGE_FRACTION = 1 / 1000;

export class Timeline {
  /** The contacts of each pair, ordered by the pair's first contact. @type {Map<number, number[]>} */
  #contactsByPair = new Map();
  /** The lanes that pass the filter. @type {number[][]} */
  #lanes = [];
  /** The contacts of `#lanes`, ascending. */
  #listedContacts = new Uint32Array();
  /** The last of them that had begun on the previous frame shown. */
  #latestContact = -1;
  /** Identifies the filter that `#lanes` was computed for. @type {string | undefined} */
  #filterKey;

  /** @param {ViewState} view @param {TimeAxis} axis */
  constructor(view, axis) {
    const { playback } = view;
    const { run } = playback;
    this.view = view;
    this.playback = playback;
    this.axis = axis;
    run.touches.forEach((touch, contact) => {
      const lane = this.#contactsByPair.get(run.getPairKey(touch));
      if (lane) lane.push(contact);
      else this.#contactsByPair.set(run.getPairKey(touch), [contact]);
    });
    this.rows = new VirtualList(
      getElement("timeline", HTMLElement),
      (index) => this.#createLane(this.#lanes[index]),
      (row, index) => row.classList.toggle("current", this.#isActive(this.#lanes[index])),
    );
    const scheduleScroll = throttleToAnimationFrame(() => this.#scrollToCurrent());
    playback.subscribe(["frame"], scheduleScroll);
    playback.subscribe(["filter"], () => this.#applyFilter());
    view.subscribe(["options"], () => this.#applyFilter());
    axis.subscribe(["range"], () => this.rows.reset(this.#lanes.length));
    this.#applyFilter();
    // Filtering must not resize the plan above.
    this.rows.container.style.height = `${this.#contactsByPair.size * ROW_HEIGHT}px`;
  }

  /** @param {number} contact */
  #getStartFrame(contact) {
    const { events, touches } = this.playback.run;
    return events.frame[touches[contact]];
  }

  /** Returns the last of `contacts` that begins by the current frame, or -1. @param {ArrayLike<number>} contacts */
  #findLatestContact(contacts) {
    const count = countFramesUpTo(
      contacts.length,
      (index) => this.#getStartFrame(contacts[index]),
      this.playback.frame,
    );
    return count > 0 ? contacts[count - 1] : -1;
  }

  /** @param {number[]} lane */
  #isActive(lane) {
    const [contact, { frame, run }] = [this.#findLatestContact(lane), this.playback];
    return contact >= 0 && (this.#getStartFrame(contact) === frame || frame < run.releases[contact]);
  }

  /** While a body is followed, only its lanes are listed. */
  #applyFilter() {
    const { run, query } = this.playback;
    const followedBody = this.view.options.isFollowing ? this.view.selectedBody : undefined;
    const filterKey = `${followedBody?.index} ${query}`;
    if (filterKey === this.#filterKey) return;
    this.#filterKey = filterKey;
    const matchesQuery = createEventPredicate(run, removeKindTerms(run, query));
    const isListed = (/** @type {number} */ touch) =>
      matchesQuery(touch) && (!followedBody || run.listEventBodies(touch).includes(followedBody));
    this.#lanes = [...this.#contactsByPair.values()].filter(([contact]) => isListed(run.touches[contact]));
    this.#listedContacts = Uint32Array.from(this.#lanes.flat()).sort();
    const count = this.#listedContacts.length;
    const countPrefix = count < run.touches.length ? `${formatInteger(count)} of ` : "";
    getElement("contact-count", HTMLElement).textContent = countPrefix + formatInteger(run.touches.length);
    this.#latestContact = -1;
    this.rows.reset(this.#lanes.length);
    this.#scrollToCurrent();
  }

  /** Scrolls to the lane of the selected event, or else to that of the latest contact when that changes. */
  #scrollToCurrent() {
    const { run, selectedEvent } = this.playback;
    const contact = this.#findLatestContact(this.#listedContacts);
    const event = selectedEvent ?? (contact === this.#latestContact ? undefined : run.touches[contact]);
    const lane = event === undefined ? undefined : this.#contactsByPair.get(run.getPairKey(event));
    const index = lane ? this.#lanes.indexOf(lane) : -1;
    this.#latestContact = contact;
    if (index >= 0) this.rows.scrollToRow(index);
    else this.rows.render();
  }

  /** @param {number[]} lane */
  #createLane(lane) {
    const [{ run }, { startFrame, frameCount }] = [this.playback, this.axis];
    const names = run.listEventBodies(run.touches[lane[0]]).map((body) => body.name);
    const label = createElement("span", "description", ...createNameChain(names));
    label.title = formatNameChain(names);
    const track = createElement("span", "track");
    const contacts = lane.filter(
      (contact) => run.releases[contact] >= startFrame && this.#getStartFrame(contact) <= startFrame + frameCount,
    );
    for (let firstIndex = 0, lastIndex = 0; firstIndex < contacts.length; firstIndex = ++lastIndex) {
      const mergeLimit = this.#getStartFrame(contacts[firstIndex]) + frameCount * BAR_MERGE_FRACTION;
      while (lastIndex + 1 < contacts.length && this.#getStartFrame(contacts[lastIndex + 1]) < mergeLimit) lastIndex++;
      track.append(this.#createBar(contacts[firstIndex], contacts[lastIndex], label.title));
    }
    return createElement("div", "row", label, track);
  }

  /** @param {number} firstContact @param {number} lastContact @param {string} names */
  #createBar(firstContact, lastContact, names) {
    const { run } = this.playback;
    const [start, end] = [this.#getStartFrame(firstContact), run.releases[lastContact]];
    const bar = createElement("button", end === Infinity ? "bar open" : "bar");
    bar.style.left = this.axis.formatOffset(start);
    bar.style.right = `calc(100% - ${this.axis.formatOffset(end)})`;
    bar.title = bar.ariaLabel = `${names}, from frame ${start} to ${end === Infinity ? "the end" : end}`;
    bar.addEventListener("click", () => this.playback.selectEvent(run.touches[firstContact]));
    return bar;
  }
}
