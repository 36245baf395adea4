// The axis of the timeline: the range of frames in view, its ticks, the scrubber and the playhead.

import {
  addClickListener,
  clamp,
  createElement,
  getElement,
  roundDownLength,
  throttleToAnimationFrame,
} from "./dom.js";
import { ChangeEmitter } from "./emitter.js";
/** @import { PlaybackState } from "./playback_state.js" */

const MIN_VISIBLE_FRAME_COUNT = 10;
/** The maximum distance between ticks, in pixels. */
const MAX_TICK_SPACING = 160;

/** @extends {ChangeEmitter<"range">} */
export class TimeAxis extends ChangeEmitter {
  startFrame = 0;
  /** The number of frames after `startFrame` that are in view. */
  frameCount = 1;
  #scrubber = getElement("scrubber", HTMLInputElement);
  #ticks = getElement("ticks", HTMLElement);

  /** @param {PlaybackState} playback */
  constructor(playback) {
    super();
    this.playback = playback;
    this.#setRange(0, Infinity);
    this.#scrubber.addEventListener("input", () => playback.seek(this.#scrubber.valueAsNumber));
    addClickListener("time-zoom-in", () => this.zoom(2));
    addClickListener("time-zoom-out", () => this.zoom(1 / 2));
    for (const id of ["ruler", "lanes"]) {
      const handleWheel = (/** @type {WheelEvent} */ event) => {
        if ((id === "lanes" && !event.ctrlKey) || event.deltaY === 0) return;
        event.preventDefault();
        this.zoom(event.deltaY < 0 ? 1.25 : 0.8);
      };
      getElement(id, HTMLElement).addEventListener("wheel", handleWheel, { passive: false });
    }
    playback.subscribe(["frame"], () => {
      const isInView = this.startFrame <= playback.frame && playback.frame <= this.startFrame + this.frameCount;
      if (isInView) this.#updatePlayhead();
      else this.#setRange(playback.frame - this.frameCount * (playback.isPlaying ? 0.1 : 0.5), this.frameCount);
    });
    new ResizeObserver(throttleToAnimationFrame(() => this.#renderTicks())).observe(this.#ticks);
  }

  /** Zooms by `factor` about the current frame. @param {number} factor */
  zoom(factor) {
    const frameCount = Math.max(Math.round(this.frameCount / factor), MIN_VISIBLE_FRAME_COUNT);
    this.#setRange(this.playback.frame - frameCount / 2, frameCount);
  }

  /** Formats the offset of `frame` from the left end as a CSS percentage. @param {number} frame */
  formatOffset(frame) {
    return `${100 * clamp((frame - this.startFrame) / this.frameCount, 0, 1)}%`;
  }

  /** @param {number} startFrame @param {number} frameCount */
  #setRange(startFrame, frameCount) {
    const { lastFrame } = this.playback.run;
    this.frameCount = clamp(frameCount, 1, Math.max(lastFrame, 1));
    this.startFrame = clamp(Math.round(startFrame), 0, lastFrame - this.frameCount);
    Object.assign(this.#scrubber, {
      min: this.startFrame,
      max: Math.min(this.startFrame + this.frameCount, lastFrame),
    });
    this.#renderTicks();
    this.#updatePlayhead();
    this.emitChange("range");
  }

  #updatePlayhead() {
    const { frame } = this.playback;
    this.#scrubber.value = `${frame}`;
    getElement("playhead", HTMLElement).style.left = this.formatOffset(frame);
  }

  #renderTicks() {
    const fraction = MAX_TICK_SPACING / Math.max(this.#ticks.clientWidth, MAX_TICK_SPACING);
    const step = Math.max(roundDownLength(this.frameCount * fraction), 1);
    this.#ticks.replaceChildren();
    for (let frame = Math.ceil(this.startFrame / step) * step; frame <= Number(this.#scrubber.max); frame += step) {
      const tick = createElement("span", "", `${frame}`);
      tick.style.left = this.formatOffset(frame);
      this.#ticks.append(tick);
    }
  }
}
