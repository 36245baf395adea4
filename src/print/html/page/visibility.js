// Lists the bodies that are in view, and finds the one at a pixel.

import { findBodyFloors, includesFloor, isFloorHeight } from "./floors.js";
import { computeDistance, scaleVector } from "./geometry.js";
import { computeBodyAabb, getAppearance, samplePlacement } from "./model.js";
/** @import { Camera } from "./camera.js" */
/** @import { FloorRange } from "./floors.js" */
/** @import { Vector2 } from "./geometry.js" */
/** @import { Appearance, Body } from "./model.js" */
/** @import { CanvasPainter } from "./painter.js" */
/** @import { ViewState } from "./view_state.js" */

/**
 * @typedef {object} VisibleBody
 * @property {Body} body
 * @property {Appearance} appearance
 * @property {Vector2} position
 * @property {Vector2} center  Of its AABB.
 * @property {Vector2} halfExtents  In pixels.
 * @property {number} topY
 * @property {boolean} isSlab  Whether its top is the floor that is shown.
 * @property {FloorRange | undefined} otherFloors  Its floors, if it is not on the floor that is shown.
 */

/** In pixels, so that the smallest body is visible. */
const MIN_RADIUS = 2;

/** Solids are drawn first, then triggers, then movers with the solid ones last. @param {Body} body */
const getLayer = (body) => (body.isMover ? 2 + Number(body.isSolid) : Number(!body.isSolid));

/**
 * Returns the bodies in drawing order. Of the removed ones and the static ones on other floors, it has only `markedBodies`.
 * @param {ViewState} view @param {Camera} camera @param {Set<Body>} markedBodies
 */
export function listVisibleBodies({ level, visibleFloor, playback: { frame } }, camera, markedBodies) {
  /** @type {VisibleBody[][]} */
  const layers = [[], [], [], []];
  for (const body of level.bodies) {
    const [appearance, placement] = [getAppearance(body, frame), samplePlacement(body, frame)];
    if (placement.level !== level.index || (appearance.state === "removed" && !markedBodies.has(body))) continue;
    const { position, y } = placement;
    const aabb = computeBodyAabb(body, position, Math.max(appearance.radius, MIN_RADIUS / camera.scale));
    const halfExtents = scaleVector(aabb.halfExtents, camera.scale);
    if (!camera.isInViewport(aabb.center, Math.max(...halfExtents) + 4)) continue;
    const floors = visibleFloor === undefined ? undefined : findBodyFloors(level, body, y);
    const otherFloors = floors && !includesFloor(floors, visibleFloor) ? floors : undefined;
    if (otherFloors && !body.isMover && !markedBodies.has(body)) continue;
    const topY = y + body.topOffset;
    const isSlab = visibleFloor !== undefined && getLayer(body) === 0 && isFloorHeight(level, visibleFloor, topY);
    layers[getLayer(body)].push({
      body,
      appearance,
      position,
      center: aabb.center,
      halfExtents,
      topY,
      isSlab,
      otherFloors,
    });
  }
  if (level.floorHeights.length > 0) layers[0].sort((a, b) => a.topY - b.topY);
  return layers.flat();
}

/**
 * Returns the topmost body within `tolerance` pixels of `pixel`; of two triggers, the smaller.
 * @param {VisibleBody[]} visibleBodies @param {CanvasPainter} painter @param {Vector2} pixel @param {number} tolerance
 */
export function findBodyAtPixel(visibleBodies, painter, pixel, tolerance) {
  const getDistance = (/** @type {VisibleBody} */ { center }) =>
    computeDistance(pixel, painter.camera.toScreen(...center));
  const hits = visibleBodies.filter((visibleBody) => {
    const { body, appearance, position, halfExtents } = visibleBody;
    if (appearance.state === "removed") return false;
    if (!body.getShape) return getDistance(visibleBody) <= Math.max(halfExtents[0], tolerance);
    const isNear = getDistance(visibleBody) <= Math.hypot(...halfExtents) + tolerance;
    return isNear && painter.containsPixel(body.getShape().outline, position, pixel, tolerance);
  });
  const getArea = (/** @type {VisibleBody} */ { body, halfExtents }) =>
    body.isMover && body.isSolid ? 0 : halfExtents[0] * halfExtents[1];
  const compareHits = (/** @type {VisibleBody} */ a, /** @type {VisibleBody} */ b) =>
    Number(!a.otherFloors) - Number(!b.otherFloors) || getArea(b) - getArea(a) || getDistance(b) - getDistance(a);
  return hits.sort(compareHits).at(-1);
}
