// The keyboard shortcuts that the help dialog lists.

import { getElement, addClickListener } from "./dom.js";
import { changeSpeed } from "./playback_controls.js";
/** @import { Camera } from "./camera.js" */
/** @import { EventList } from "./events.js" */
/** @import { Vector2 } from "./geometry.js" */
/** @import { ItemList } from "./items.js" */
/** @import { SearchPanel } from "./search.js" */
/** @import { ViewState } from "./view_state.js" */

/** @typedef {[keys: string[], handleKey: (event: KeyboardEvent) => void]} KeyBinding */
/** @typedef {{getCamera: () => Camera, eventList: EventList, itemList: ItemList, search: SearchPanel}} Panels */

/** In pixels. */
const PAN_STEP = 60;

/** @type {[string, string, Vector2][]} */
const PAN_KEYS = [
  ["w", "ArrowUp", [0, -PAN_STEP]],
  ["a", "ArrowLeft", [-PAN_STEP, 0]],
  ["s", "ArrowDown", [0, PAN_STEP]],
  ["d", "ArrowRight", [PAN_STEP, 0]],
];

/**
 * Whether the focused control handles the key itself.
 * @param {KeyboardEvent} event
 * @param {boolean} hasKeyboardFocus
 */
function isHandledByTarget({ target, key }, hasKeyboardFocus) {
  if (target instanceof HTMLInputElement) return target.type !== "range" && key !== "Escape";
  if (target instanceof HTMLSelectElement)
    return key === "ArrowUp" || key === "ArrowDown" || (hasKeyboardFocus && /^[\p{L}\p{N} ]$/u.test(key));
  // A clicked button keeps the focus, but Space should activate it only if it was focused with Tab.
  return target instanceof HTMLElement && target.matches("button, summary") && key === " " && hasKeyboardFocus;
}

/** Returns a handler that clicks the button `id`, unless it is hidden. @param {string} id */
const createClickHandler = (id) => () => {
  const button = getElement(id, HTMLButtonElement);
  if (!button.hidden) button.click();
};

/** @param {ViewState} view @param {Panels} panels @returns {KeyBinding[]} */
function listRunBindings(view, { eventList }) {
  const { playback } = view;
  /** @param {number} direction */
  const createStepHandler = (direction) => (/** @type {KeyboardEvent} */ event) =>
    playback.seek(playback.frame + direction * (event.shiftKey ? playback.run.fps : 1));
  return [
    [[" ", "k"], () => playback.togglePlaying()],
    [["ArrowLeft", ","], createStepHandler(-1)],
    [["ArrowRight", "."], createStepHandler(1)],
    [["Home"], () => playback.seek(0)],
    [["End"], () => playback.seek(playback.run.lastFrame)],
    [["ArrowUp"], () => eventList.selectAdjacentEvent(-1)],
    [["ArrowDown"], () => eventList.selectAdjacentEvent(1)],
    [["[", "<"], () => changeSpeed(-1)],
    [["]", ">"], () => changeSpeed(1)],
    [["z"], createClickHandler("time-zoom-in")],
    [["x"], createClickHandler("time-zoom-out")],
    [["f"], () => view.toggleFollowing()],
  ];
}

/** @param {ViewState} view @param {Panels} panels @returns {KeyBinding[]} */
function listViewBindings(view, { itemList, search }) {
  const clearFilter = () => {
    view.playback.setQuery("");
    view.clearSelection();
  };
  return [
    [["+", "="], createClickHandler("zoom-in")],
    [["-"], createClickHandler("zoom-out")],
    [["0"], createClickHandler("fit")],
    [["l"], createClickHandler("label-toggle")],
    [["g"], createClickHandler("graph-toggle")],
    [["PageUp"], () => view.showFloor(view.floor + 1)],
    [["PageDown"], () => view.showFloor(view.floor - 1)],
    [["n"], () => search.showAdjacentMatch(1)],
    [["N", "p"], () => search.showAdjacentMatch(-1)],
    [["c", "ArrowDown"], () => itemList.selectAdjacentItem(1)],
    [["C", "ArrowUp"], () => itemList.selectAdjacentItem(-1)],
    [["/"], () => getElement("filter", HTMLInputElement).focus()],
    [["Escape"], clearFilter],
    [["?"], createClickHandler("help-open")],
  ];
}

/** @param {ViewState} view @param {Panels} panels */
export function bindKeys(view, panels) {
  const helpDialog = getElement("help", HTMLDialogElement);
  // The first binding of a key wins.
  const bindings = [...(view.model.isReport ? [] : listRunBindings(view, panels)), ...listViewBindings(view, panels)];
  let hasKeyboardFocus = false;
  addEventListener("pointerdown", () => (hasKeyboardFocus = false));
  addEventListener("keydown", (event) => {
    const { key, target } = event;
    hasKeyboardFocus ||= key === "Tab";
    if (target instanceof HTMLInputElement && ["Enter", "Escape"].includes(key)) target.blur();
    const hasModifier = event.ctrlKey || event.metaKey || event.altKey;
    if (helpDialog.open || hasModifier || isHandledByTarget(event, hasKeyboardFocus)) return;
    const isCanvasFocused = hasKeyboardFocus && target instanceof HTMLCanvasElement;
    const panKey = PAN_KEYS.find(([letter, arrow]) => key === letter || (isCanvasFocused && key === arrow));
    const binding = bindings.find(([keys]) => keys.includes(key));
    if (panKey || binding) event.preventDefault();
    if (panKey) panels.getCamera().pan(panKey[2]);
    else binding?.[1](event);
  });
  addClickListener("help-open", () => helpDialog.showModal());
  helpDialog.addEventListener("click", (event) => event.target === helpDialog && helpDialog.close());
}
