// The playback controls: buttons, speed, frame number, and the frame in the URL.

import { getElement, clamp, addClickListener } from "./dom.js";
/** @import { PlaybackState } from "./playback_state.js" */

const SPEEDS = [0.02, 0.1, 0.25, 0.5, 1, 2, 4, 8, 16];
/** In milliseconds. Browsers rate-limit `history.replaceState`. */
const URL_UPDATE_INTERVAL = 150;

/** Selects the next higher speed, or the next lower one if `direction` is -1. @param {1 | -1} direction */
export function changeSpeed(direction) {
  const speedSelect = getElement("speed", HTMLSelectElement);
  speedSelect.selectedIndex = clamp(speedSelect.selectedIndex + direction, 0, SPEEDS.length - 1);
  speedSelect.dispatchEvent(new Event("change"));
}

/** @param {PlaybackState} playback */
export function initPlaybackControls(playback) {
  const { lastFrame, fps } = playback.run;
  const frameInput = getElement("frame", HTMLInputElement);
  const [playButton, speedSelect] = [getElement("play", HTMLButtonElement), getElement("speed", HTMLSelectElement)];
  addClickListener("first", () => playback.seek(0));
  addClickListener("back", () => playback.seek(playback.frame - 1));
  addClickListener("play", () => playback.togglePlaying());
  addClickListener("forward", () => playback.seek(playback.frame + 1));
  addClickListener("last", () => playback.seek(lastFrame));
  speedSelect.append(...SPEEDS.map((speed) => new Option(`${speed}×`, `${speed}`, speed === 1, speed === 1)));
  speedSelect.addEventListener("change", () => (playback.speed = Number(speedSelect.value)));
  frameInput.max = `${lastFrame}`;
  frameInput.addEventListener("input", () => frameInput.value && playback.seek(frameInput.valueAsNumber));
  const updateControls = () => {
    frameInput.value = `${playback.frame}`;
    getElement("elapsed-time", HTMLElement).textContent = `of ${lastFrame} · ${(playback.frame / fps).toFixed(2)} s`;
  };
  playback.subscribe(["frame"], updateControls);
  playback.subscribe(["playing"], () => (playButton.ariaLabel = playback.isPlaying ? "Pause" : "Play"));
  updateControls();
}

/** Synchronizes the frame with the URL fragment, as `#frame=120`. @param {PlaybackState} playback */
export function syncFrameWithUrl(playback) {
  let isThrottled = false;
  function writeFragment() {
    const fragment = `#frame=${playback.frame}`;
    if (isThrottled || location.hash === fragment) return;
    history.replaceState(null, "", fragment);
    isThrottled = true;
    setTimeout(() => {
      isThrottled = false;
      writeFragment();
    }, URL_UPDATE_INTERVAL);
  }
  const readFragment = () => playback.seek(Number(/^#(?:frame=)?(\d+)/.exec(location.hash)?.[1]));
  addEventListener("hashchange", readFragment);
  if (location.hash) readFragment();
  playback.subscribe(["frame"], writeFragment);
}
