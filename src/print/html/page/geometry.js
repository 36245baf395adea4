// Shapes on the ground plane.

/** @typedef {[x: number, z: number]} Vector2 */
/** @typedef {{vertices: number[], isClosed: boolean}} Polyline  `vertices` is a flat array: x, z, x, z... */
/** @typedef {{center: Vector2, halfExtents: Vector2}} Aabb */

/** @param {number[]} vertices @returns {Polyline} */
export const createOpenPolyline = (vertices) => ({ vertices, isClosed: false });

/** @param {Polyline[]} outline @returns {Aabb} */
export function computeAabb(outline) {
  const [min, max] = [Infinity, -Infinity].map((start) => [start, start]);
  for (const { vertices } of outline) {
    vertices.forEach((value, index) => {
      min[index % 2] = Math.min(min[index % 2], value);
      max[index % 2] = Math.max(max[index % 2], value);
    });
  }
  const [halfWidth, halfHeight] = [(max[0] - min[0]) / 2, (max[1] - min[1]) / 2];
  return { center: [min[0] + halfWidth, min[1] + halfHeight], halfExtents: [halfWidth, halfHeight] };
}

/** @param {Vector2} a @param {Vector2} b @returns {Vector2} */
export const addVectors = (a, b) => [a[0] + b[0], a[1] + b[1]];

/** @param {Vector2} a @param {Vector2} b @returns {Vector2} */
export const subtractVectors = (a, b) => [a[0] - b[0], a[1] - b[1]];

/** @param {Vector2} vector @param {number} factor @returns {Vector2} */
export const scaleVector = (vector, factor) => [vector[0] * factor, vector[1] * factor];

/** @param {Vector2} a @param {Vector2} b */
export const computeDistance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
