// The playback state: frame, speed, filter and selected event. Every panel subscribes to it.

import { clamp } from "./dom.js";
import { ChangeEmitter } from "./emitter.js";
/** @import { RunHistory } from "./run_history.js" */

/** @extends {ChangeEmitter<"frame" | "playing" | "filter" | "selection">} */
export class PlaybackState extends ChangeEmitter {
  frame = 0;
  speed = 1;
  isPlaying = false;
  /** The selected event. It is cleared when the frame changes. @type {number | undefined} */
  selectedEvent;
  /** The filter's text. */
  query = "";
  /** The event kinds to list. If empty, all kinds are listed. @type {Set<number>} */
  kinds = new Set();
  #animationRequestId = 0;

  /** @param {RunHistory} run */
  constructor(run) {
    super();
    this.run = run;
  }

  /** @param {number} frame @param {number} [selectedEvent] */
  #setFrame(frame, selectedEvent) {
    this.frame = clamp(Math.floor(frame) || 0, 0, this.run.lastFrame);
    this.selectedEvent = selectedEvent;
    this.emitChange("frame");
  }

  /** @param {number} frame */
  seek(frame) {
    this.pause();
    this.#setFrame(frame);
  }

  /** Selects `event`, which moves the view to its frame and position. @param {number} event */
  selectEvent(event) {
    this.pause();
    this.#setFrame(this.run.events.frame[event], event);
    this.emitChange("selection");
  }

  /** @param {string} query */
  setQuery(query) {
    this.query = query;
    this.emitChange("filter");
  }

  /** @param {number} kind */
  toggleKind(kind) {
    if (!this.kinds.delete(kind)) this.kinds.add(kind);
    this.emitChange("filter");
  }

  pause() {
    cancelAnimationFrame(this.#animationRequestId);
    this.isPlaying = false;
    this.emitChange("playing");
  }

  togglePlaying() {
    if (this.isPlaying) return this.pause();
    if (this.frame === this.run.lastFrame) this.#setFrame(0);
    let [position, previousTime] = [this.frame, NaN];
    const advanceFrame = (/** @type {number} */ currentTime) => {
      // Clamp the time step, so that a background tab resumes at the same frame.
      position += (Math.min(currentTime - previousTime || 0, 250) / 1000) * this.run.fps * this.speed;
      previousTime = currentTime;
      if (Math.floor(position) > this.frame) this.#setFrame(position);
      if (this.frame === this.run.lastFrame) this.pause();
      else this.#animationRequestId = requestAnimationFrame(advanceFrame);
    };
    this.#animationRequestId = requestAnimationFrame(advanceFrame);
    this.isPlaying = true;
    this.emitChange("playing");
  }
}
