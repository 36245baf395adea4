// Assigns heights, rooms and bodies to the floors of a level. A floor is an index of `Level.floorHeights`.

import { formatDecimal } from "./dom.js";
/** @import { Body, Level, Room } from "./model.js" */

/** @typedef {[first: number, last: number]} FloorRange */

/** Greater than the rounding error of a recorded height. */
const HEIGHT_TOLERANCE = 0.01;

/** @param {Level} level @param {number} y */
export const findFloor = ({ floorHeights }, y) =>
  Math.max(floorHeights.filter((height) => height <= y + HEIGHT_TOLERANCE).length - 1, 0);

/** @param {Level} level @param {number} floor @param {number} y */
export const isFloorHeight = ({ floorHeights }, floor, y) => Math.abs(floorHeights[floor] - y) <= HEIGHT_TOLERANCE;

/**
 * A solid that is overhead on one floor and reaches the next belongs to the next: it is that floor's slab.
 * @param {Level} level @param {number} bottomY @param {number} topY @param {boolean} isSolid
 * @returns {FloorRange}
 */
function findSpanFloors(level, bottomY, topY, isSolid) {
  const bottomFloor = findFloor(level, bottomY);
  const isOverhead = bottomY + HEIGHT_TOLERANCE >= level.floorHeights[bottomFloor] + level.headroom;
  const first = bottomFloor + Number(isSolid && isOverhead && findFloor(level, topY) > bottomFloor);
  return [first, Math.max(findFloor(level, topY - 2 * HEIGHT_TOLERANCE), first)];
}

/** @param {Level} level @param {Room} room */
export const findRoomFloors = (level, room) => findSpanFloors(level, room.bottomY, room.topY, true);

/** A solid mover is on one floor, that of its position. @param {Level} level @param {Body} body @param {number} y */
export const findBodyFloors = (level, body, y) =>
  body.isMover && body.isSolid
    ? findSpanFloors(level, y, y, false)
    : findSpanFloors(level, y + body.bottomOffset, y + body.topOffset, body.isSolid);

/** @param {FloorRange} range @param {number | undefined} floor  Undefined for all floors. */
export const includesFloor = ([first, last], floor) => floor === undefined || (first <= floor && floor <= last);

/** @param {{level: Level, visibleFloor: number | undefined}} view @param {number} y */
export const isHeightShown = ({ level, visibleFloor }, y) =>
  visibleFloor === undefined || findFloor(level, y) === visibleFloor;

/** Formats `floor 2` or `floors 1 to 3`. @param {FloorRange} range */
export const formatFloorRange = ([first, last]) =>
  first === last ? `floor ${first + 1}` : `floors ${first + 1} to ${last + 1}`;

/** @param {Level} level @param {number} floor */
export const formatFloorName = (level, floor) => `Floor ${floor + 1} (y ${formatDecimal(level.floorHeights[floor])})`;
