// The inspector: the position of the selected body, with buttons to follow it or to go where it leads.

import { addClickListener, createElement, formatDecimal, getElement } from "./dom.js";
import { findBodyFloors, formatFloorRange } from "./floors.js";
import { getAppearance, samplePlacement } from "./model.js";
import { createNameElement } from "./text.js";
/** @import { Body } from "./model.js" */
/** @import { ViewState } from "./view_state.js" */

/** Returns the name, position, level, floor and state of `body` on the current frame.
 * @param {ViewState} view @param {Body} body */
export function describeBody({ model, playback: { frame } }, body) {
  const { level: levelIndex, position, y } = samplePlacement(body, frame);
  const [level, { state }] = [model.levels[levelIndex], getAppearance(body, frame)];
  const namesLevel = !model.isReport && model.levels.length > 1 && !body.name.startsWith(`${level.name}/`);
  return [
    createElement("b", "", createNameElement(body.name)),
    ` at (${[position[0], y, position[1]].map(formatDecimal).join(" ")})`,
    ...(namesLevel ? [" in ", createNameElement(level.name)] : []),
    level.floorHeights.length > 0 ? `, ${formatFloorRange(findBodyFloors(level, body, y))}` : "",
    frame < body.appearances[0].frame ? ", not yet spawned" : state === "present" ? "" : `, ${state}`,
  ];
}

/** @param {ViewState} view */
export function initInspector(view) {
  const [inspector, text] = [getElement("inspector", HTMLElement), getElement("inspector-text", HTMLElement)];
  const [followButton, linkButton] = ["follow", "follow-link"].map((id) => getElement(id, HTMLButtonElement));

  function updateInspector() {
    const { selectedBody: body, model, playback, options } = view;
    inspector.hidden = !body || options.showsGraph;
    if (!body) return;
    // A screen reader must not announce every frame of playback.
    text.ariaLive = playback.isPlaying ? "off" : "polite";
    text.replaceChildren(...describeBody(view, body));
    followButton.hidden = model.isReport || !body.isMover;
    followButton.ariaPressed = String(options.isFollowing);
    const destination = model.levels[body.link?.destination ?? -1];
    linkButton.hidden = !destination;
    getElement("destination", HTMLElement).textContent = destination?.name ?? "";
  }

  function showArrival() {
    const { destination = null, arrival } = view.selectedBody?.link ?? {};
    if (destination === null) return;
    view.selectBody(undefined);
    if (arrival) view.showTarget({ level: destination, position: arrival, y: 0, isRinged: true });
    else view.showLevel(destination);
  }

  addClickListener("follow", () => view.toggleFollowing());
  addClickListener("follow-link", showArrival);
  addClickListener("deselect", () => view.clearSelection());
  view.subscribe(["selection", "options"], updateInspector);
  view.playback.subscribe(["frame", "playing"], updateInspector);
}
