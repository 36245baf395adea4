// The view state: the level and floor that are shown, and the body or item that is selected.

import { clamp } from "./dom.js";
import { ChangeEmitter } from "./emitter.js";
import { findBodyFloors, findFloor } from "./floors.js";
import { computeDistance } from "./geometry.js";
import { computeBodyAabb, getAppearance, samplePlacement } from "./model.js";
/** @import { Body, Item, Level, NamedPoint, PageModel, Placement } from "./model.js" */
/** @import { PlaybackState } from "./playback_state.js" */

/**
 * A position for the camera to center.
 * @typedef {Placement & {bodies?: Body[], enclosesBody?: boolean, isRinged?: boolean}} CameraTarget  Some part of each
 *   of `bodies` must be in view, and all of it if `enclosesBody`.
 */

/** @typedef {{name: string, level: Level, body?: Body, point?: NamedPoint}} SearchMatch */

/** @type {Level} */
const EMPTY_LEVEL = {
  index: -1,
  name: "",
  extent: [0, 0, 1000, 1000],
  floorHeights: [],
  headroom: 0,
  rooms: [],
  bounds: [],
  isBoundedByRooms: false,
  points: [],
  bodies: [],
  incomingLinks: [],
  items: [],
  getGround: undefined,
};

/** @extends {ChangeEmitter<"level" | "floor" | "selection" | "target" | "options">} */
export class ViewState extends ChangeEmitter {
  /** The floor of the level. It is kept while all floors are shown. */
  floor = 0;
  /** @type {Body | undefined} */
  selectedBody;
  /** @type {Item | undefined} */
  selectedItem;
  /** What the filter's text names, best first. @type {SearchMatch[]} */
  matches = [];
  /** @type {CameraTarget | undefined} */
  target;
  options = { showsAllFloors: false, showsLabels: true, showsGraph: false, isFollowing: false };
  /** The level and floor of the tracked body on the last frame shown. The view changes only when they do. */
  #trackedLocationKey = "";

  /** @param {PageModel} model @param {PlaybackState} playback */
  constructor(model, playback) {
    super();
    this.model = model;
    this.playback = playback;
    this.level = model.levels.find((level) => level.items.length > 0) ?? model.levels[0] ?? EMPTY_LEVEL;
    this.#trackBody();
    playback.subscribe(["frame"], () => this.#trackBody());
    playback.subscribe(["selection"], () => this.#showSelectedEvent());
  }

  /** Undefined if all floors are shown. */
  get visibleFloor() {
    return this.options.showsAllFloors || this.level.floorHeights.length === 0 ? undefined : this.floor;
  }

  get #trackedBody() {
    return this.selectedBody?.isMover ? this.selectedBody : this.model.player;
  }

  #trackBody() {
    if (!this.#trackedBody) return;
    const { level, y } = samplePlacement(this.#trackedBody, this.playback.frame);
    const floor = findFloor(this.model.levels[level], y);
    const key = `${level} ${floor}`;
    if (key !== this.#trackedLocationKey) this.#setLocation(level, floor);
    this.#trackedLocationKey = key;
  }

  /** @param {number} levelIndex @param {number} floor */
  #setLocation(levelIndex, floor) {
    const [isNewLevel, isNewFloor] = [levelIndex !== this.level.index, floor !== this.floor];
    [this.level, this.floor] = [this.model.levels[levelIndex], floor];
    if (isNewLevel) this.emitChange("level");
    if (isNewLevel || isNewFloor) this.emitChange("floor");
  }

  /** @param {Partial<ViewState["options"]>} options */
  setOptions(options) {
    Object.assign(this.options, options);
    this.emitChange("options");
  }

  toggleFollowing() {
    const body = this.options.isFollowing ? undefined : this.#trackedBody;
    if (body) this.showBody(body);
    this.setOptions({ isFollowing: body !== undefined });
  }

  /** @param {number} levelIndex */
  showLevel(levelIndex, floor = 0) {
    this.setOptions({ showsGraph: false, isFollowing: false });
    this.#setLocation(levelIndex, floor);
  }

  /** @param {number | undefined} floor  Undefined for all floors. */
  showFloor(floor) {
    this.setOptions({ showsAllFloors: floor === undefined });
    const lastFloor = this.level.floorHeights.length - 1;
    if (floor !== undefined && lastFloor > 0) this.showLevel(this.level.index, clamp(floor, 0, lastFloor));
  }

  /** @param {CameraTarget} target */
  showTarget(target, floor = findFloor(this.model.levels[target.level], target.y)) {
    this.showLevel(target.level, floor);
    // The tracked body may have left this level in the same frame, so the next frame must go back to it.
    if (target.bodies?.some((body) => body === this.#trackedBody)) this.#trackedLocationKey = "";
    this.target = target;
    this.emitChange("target");
  }

  /** Selects `body` without moving the camera. @param {Body | undefined} body */
  selectBody(body) {
    [this.selectedBody, this.target] = [body, undefined];
    this.setOptions({ isFollowing: false });
    if (body?.isMover) this.#trackBody();
    this.emitChange("selection");
  }

  /** Selects `body` and centers it. @param {Body} body */
  showBody(body) {
    const { frame } = this.playback;
    const placement = samplePlacement(body, frame);
    const { center } = computeBodyAabb(body, placement.position, getAppearance(body, frame).radius);
    const level = this.model.levels[placement.level];
    const floor = clamp(findFloor(level, placement.y), ...findBodyFloors(level, body, placement.y));
    this.selectBody(body);
    this.showTarget({ ...placement, position: center, bodies: [body], enclosesBody: true }, floor);
  }

  /** Selects `item`, and goes to its frame, level and position. @param {Item} item */
  showItem(item, { movesCamera = true } = {}) {
    const { frame, level, position, bodies } = item;
    this.selectedItem = item;
    this.selectBody(this.model.isReport ? bodies[0] : undefined);
    if (frame !== null) this.playback.seek(frame);
    if (level === null || !movesCamera) return;
    if (!position) return this.showLevel(level);
    const placements = bodies.map((body) => samplePlacement(body, this.playback.frame));
    const y =
      (placements.find((placement) => computeDistance(placement.position, position) < 1) ?? placements[0])?.y ?? 0;
    this.showTarget({ level, position, y, bodies });
  }

  clearSelection() {
    this.selectedItem = undefined;
    this.selectBody(undefined);
  }

  /** @param {SearchMatch[]} matches */
  setMatches(matches) {
    this.matches = matches;
    this.emitChange("selection");
  }

  #showSelectedEvent() {
    const { run, selectedEvent } = this.playback;
    if (selectedEvent === undefined) return;
    const [placement, [actor]] = [run.getEventPlacement(selectedEvent), run.listEventBodies(selectedEvent)];
    if (placement) this.showTarget({ ...placement, bodies: actor === this.#trackedBody ? [actor] : [] });
  }
}
