// The levels, bodies, links and overlay items of the page, and queries of a body by frame.

import { clamp } from "./dom.js";
import { addVectors } from "./geometry.js";
/** @import { Aabb, Polyline, Vector2 } from "./geometry.js" */
/** @import { RunHistory } from "./run_history.js" */

/** @typedef {{frame: number, state: "present" | "disabled" | "removed", radius: number}} Appearance */
/** @typedef {{level: number, position: Vector2, y: number}} Placement  `level` is an index of the levels. */
/** @typedef {{name: string, position: Vector2, y: number}} NamedPoint */
/** @typedef {{outline: Polyline[], aabb: Aabb}} Shape  Relative to the position of its body. */
/** @typedef {{origin: Vector2, cellSize: Vector2, reachable: Path2D, unreachable: Path2D}} Ground  Paths are in cells. */

/**
 * @typedef {object} Room
 * @property {string | null} name
 * @property {number} bottomY  Less than `topY` for a raised block.
 * @property {number} topY  The height of its floor.
 * @property {number} shade
 * @property {Polyline[]} outline
 * @property {Record<string, Polyline[]>} walls  By kind.
 */

/**
 * One level of a game, or the whole of any other map.
 * @typedef {object} Level
 * @property {number} index
 * @property {string} name
 * @property {number[]} extent  Minimum x and z, then maximum x and z.
 * @property {number[]} floorHeights  Ascending. Empty if no floor is over another.
 * @property {number} headroom  The free height that the player needs.
 * @property {Room[]} rooms
 * @property {Polyline[]} bounds
 * @property {boolean} isBoundedByRooms
 * @property {NamedPoint[]} points
 * @property {Body[]} bodies  Those that are in it on any frame.
 * @property {Link[]} incomingLinks
 * @property {Item[]} items
 * @property {(() => Ground) | undefined} getGround
 */

/**
 * @typedef {object} Body
 * @property {number} index
 * @property {string} name
 * @property {(() => Shape) | undefined} getShape  Absent for a cylinder.
 * @property {number} bottomOffset
 * @property {number} topOffset
 * @property {Vector2 | undefined} onewayDirection  A unit vector.
 * @property {boolean} isSolid
 * @property {boolean} isMover
 * @property {boolean} isSelected  Not excluded by `--only`.
 * @property {boolean} isLabeled  False for most instances of a frequent name.
 * @property {boolean} hasInteraction  Whether it is the other body of an event.
 * @property {string} color
 * @property {Link | undefined} link
 * @property {Record<"frame" | "level" | "isTeleport" | "x" | "y" | "z", number[]>} keyframes  Linearly interpolated.
 * @property {Appearance[]} appearances
 */

/**
 * Levels and bodies are indices.
 * @typedef {object} Link
 * @property {number} level
 * @property {number | null} body  Null for a point.
 * @property {number | null} destination  Null if that level does not exist or is not drawn.
 * @property {Vector2 | null} arrival
 * @property {boolean} isFaulty  Whether it has a finding.
 */

/**
 * A failed check, a finding or a step of a witness.
 * @typedef {object} Item
 * @property {number} number  One-based.
 * @property {string} tag
 * @property {string} message
 * @property {string | null} source
 * @property {string[]} details
 * @property {boolean} isError
 * @property {number | null} frame
 * @property {number | null} startFrame  If present, the first body's path from it to `frame` belongs to the item.
 * @property {number | null} level
 * @property {Vector2 | null} position
 * @property {Body[]} bodies
 */

/**
 * @typedef {object} PageModel
 * @property {boolean} isReport  If so, `run` has one frame and no events.
 * @property {RunHistory} run
 * @property {Level[]} levels
 * @property {Body[]} bodies
 * @property {Body | undefined} player
 * @property {Link[]} links
 * @property {Item[]} items
 * @property {Item | undefined} initialItem
 * @property {number} groundFrame  The first frame on which the ground is shaded.
 */

/** Counts how many of `length` ascending frames are at or before `frame`.
 * @param {number} length @param {(index: number) => number} getFrame @param {number} frame */
export function countFramesUpTo(length, getFrame, frame) {
  let [low, high] = [0, length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (getFrame(middle) <= frame) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** @param {Body} body @param {number} frame */
export const countKeyframesUpTo = ({ keyframes }, frame) =>
  countFramesUpTo(keyframes.frame.length, (keyframeIndex) => keyframes.frame[keyframeIndex], frame);

/** Returns the placement of `body` at the end of `frame`. @param {Body} body @param {number} frame @returns {Placement} */
export function samplePlacement(body, frame) {
  const { keyframes } = body;
  const startIndex = Math.max(countKeyframesUpTo(body, frame) - 1, 0);
  const endIndex = Math.min(startIndex + 1, keyframes.frame.length - 1);
  const fraction = clamp(
    (frame - keyframes.frame[startIndex]) / (keyframes.frame[endIndex] - keyframes.frame[startIndex] || Infinity),
    0,
    1,
  );
  const interpolate = (/** @type {number[]} */ axis) =>
    axis[startIndex] + (axis[endIndex] - axis[startIndex]) * fraction;
  return {
    level: keyframes.level[startIndex],
    position: [interpolate(keyframes.x), interpolate(keyframes.z)],
    y: interpolate(keyframes.y),
  };
}

/** A body that is not yet spawned is `removed`. @param {Body} body @param {number} frame @returns {Appearance} */
export function getAppearance({ appearances }, frame) {
  const count = countFramesUpTo(appearances.length, (index) => appearances[index].frame, frame);
  return count > 0 ? appearances[count - 1] : { ...appearances[0], state: "removed" };
}

/** @param {Body} body @param {Vector2} position @param {number} radius  Used for a cylinder. @returns {Aabb} */
export function computeBodyAabb(body, position, radius) {
  if (!body.getShape) return { center: position, halfExtents: [radius, radius] };
  const { center, halfExtents } = body.getShape().aabb;
  return { center: addVectors(center, position), halfExtents };
}

/** @param {Body} body */
export const isStaticBody = ({ isMover, appearances, keyframes }) =>
  !isMover && appearances.length === 1 && keyframes.frame.at(-1) === 0;
