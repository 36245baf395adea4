// The controls over the plan: level, floor, graph, labels and zoom.

import { addClickListener, getElement } from "./dom.js";
import { formatFloorName } from "./floors.js";
import { countErrors, hasLevelGraph } from "./graph.js";
import { isolateName } from "./text.js";
/** @import { Camera } from "./camera.js" */
/** @import { ViewState } from "./view_state.js" */

export const ZOOM_STEP = 1.5;

/** @param {ViewState} view */
function initLevelSelect(view) {
  const [{ levels }, select] = [view.model, getElement("level", HTMLSelectElement)];
  select.hidden = levels.length < 2;
  for (const level of levels) {
    const errorCount = countErrors(level);
    select.add(new Option(isolateName(level.name) + (errorCount > 0 ? ` (${errorCount})` : "")));
  }
  const updateSelect = () => (select.selectedIndex = view.level.index);
  select.addEventListener("change", () => view.showLevel(select.selectedIndex));
  view.subscribe(["level"], updateSelect);
  updateSelect();
}

/** @param {ViewState} view */
function initFloorSelect(view) {
  const select = getElement("floor", HTMLSelectElement);
  function updateSelect() {
    const { level } = view;
    const options = level.floorHeights.map((_, floor) => new Option(formatFloorName(level, floor), `${floor}`));
    select.hidden = options.length === 0 || view.options.showsGraph;
    select.replaceChildren(new Option("All floors", ""), ...options.reverse());
    select.value = `${view.visibleFloor ?? ""}`;
  }
  select.addEventListener("change", () => view.showFloor(select.value ? Number(select.value) : undefined));
  view.subscribe(["floor", "options"], updateSelect);
  updateSelect();
}

/** @param {ViewState} view @param {() => Camera} getCamera  Returns the camera of the panel that is shown. */
export function initToolbar(view, getCamera) {
  initLevelSelect(view);
  initFloorSelect(view);
  getElement("graph-toggle", HTMLButtonElement).hidden = !hasLevelGraph(view.model);
  addClickListener("graph-toggle", () => view.setOptions({ showsGraph: !view.options.showsGraph }));
  addClickListener("label-toggle", () => view.setOptions({ showsLabels: !view.options.showsLabels }));
  addClickListener("zoom-in", () => getCamera().zoom(ZOOM_STEP));
  addClickListener("zoom-out", () => getCamera().zoom(1 / ZOOM_STEP));
  addClickListener("fit", () => {
    view.setOptions({ isFollowing: false });
    getCamera().fit();
  });
  function updateControls() {
    const { options, level, playback, model } = view;
    getElement("graph-toggle", HTMLButtonElement).ariaPressed = String(options.showsGraph);
    getElement("label-toggle", HTMLButtonElement).ariaPressed = String(options.showsLabels);
    for (const id of ["plan", "scale"]) getElement(id, HTMLElement).classList.toggle("covered", options.showsGraph);
    getElement("graph-key", HTMLElement).hidden = !options.showsGraph;
    const isGroundShown = level.getGround && playback.frame >= model.groundFrame;
    getElement("ground-key", HTMLElement).hidden = options.showsGraph || !isGroundShown;
  }
  view.subscribe(["options", "level"], updateControls);
  view.playback.subscribe(["frame"], updateControls);
  updateControls();
}
