// The counter panel: the value of each counter at the current frame.

import { getElement, createElement } from "./dom.js";
import { createNameElement } from "./text.js";
import { VirtualList } from "./virtual_list.js";
import { findCounterValue } from "./run_history.js";
/** @import { PlaybackState } from "./playback_state.js" */

/** @param {PlaybackState} playback */
export function initCounterPanel(playback) {
  const { counters } = playback.run;
  const rows = new VirtualList(
    getElement("counters", HTMLElement),
    (index) =>
      createElement(
        "div",
        "row",
        createElement("span", "description", createNameElement(counters[index].name)),
        " ",
        createElement("b", ""),
      ),
    (row, index) => {
      const [value, previousValue] = [0, 1].map((frameOffset) =>
        findCounterValue(counters[index], playback.frame - frameOffset),
      );
      row.children[1].textContent = String(value ?? "–");
      row.classList.toggle("current", previousValue !== undefined && previousValue !== value);
    },
  );
  getElement("counter-panel", HTMLElement).hidden = counters.length === 0;
  rows.reset(counters.length);
  playback.subscribe(["frame"], rows.scheduleRender);
}
