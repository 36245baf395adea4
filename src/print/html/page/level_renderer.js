// Draws what does not change between frames: the grid, the rooms, the ground, the points and the arrivals.

import { roundDownLength } from "./dom.js";
import { findRoomFloors, includesFloor, isHeightShown } from "./floors.js";
import { createOpenPolyline } from "./geometry.js";
/** @import { Camera } from "./camera.js" */
/** @import { CanvasPainter, DrawStyle } from "./painter.js" */
/** @import { ViewState } from "./view_state.js" */

/** In drawing order. @type {Record<string, DrawStyle>} */
const WALL_STYLES = {
  ledge: { stroke: "wall", width: 0.8 },
  lintel: { stroke: "wall", dash: [2, 4] },
  wall: { stroke: "wall", width: 2.5 },
};

/** Returns the size of a grid cell, in world units. @param {Camera} camera */
export const getGridStep = (camera) => roundDownLength(140 / camera.scale);

/** @param {CanvasPainter} painter */
function drawGrid(painter) {
  const { camera } = painter;
  const [[left, top], [right, bottom]] = [camera.toWorld(0, 0), camera.toWorld(camera.width, camera.height)];
  const step = getGridStep(camera);
  const lineCount = Math.ceil(Math.max(camera.width, camera.height) / camera.scale / step);
  const lines = Array.from({ length: lineCount }, (_, index) => {
    const [x, z] = [left, top].map((edge) => (Math.ceil(edge / step) + index) * step);
    return [createOpenPolyline([x, top, x, bottom]), createOpenPolyline([left, z, right, z])];
  });
  painter.drawPolylines(lines.flat(), { stroke: "grid" });
}

/** Draws what is under the bodies. @param {CanvasPainter} painter @param {ViewState} view @param {boolean} showsGround */
export function drawLevelBase(painter, { level, visibleFloor }, showsGround) {
  drawGrid(painter);
  const boundsStyle = level.isBoundedByRooms ? { width: 7, alpha: 0.6 } : { width: 1.5, dash: [8, 5] };
  painter.drawPolylines(level.bounds, { stroke: "error", ...boundsStyle });
  const rooms = new Set(level.rooms.filter((room) => includesFloor(findRoomFloors(level, room), visibleFloor)));
  const otherOutlines = level.rooms.flatMap((room) => (rooms.has(room) ? [] : room.outline));
  painter.drawPolylines(otherOutlines, { stroke: "muted", alpha: 0.35, dash: [2, 4] });
  for (const room of rooms) painter.drawPolylines(room.outline, { fill: `floor${room.shade}`, stroke: "border" });
  const ground = showsGround ? level.getGround?.() : undefined;
  if (ground) painter.fillCells(ground.reachable, ground, "touch", 0.13);
  if (ground) painter.fillCells(ground.unreachable, ground, "error", 0.32);
  for (const [kind, style] of Object.entries(WALL_STYLES)) {
    const walls = [...rooms].flatMap((room) => room.walls[kind]);
    painter.drawPolylines(walls, style);
  }
}

/** Draws the points and the arrivals of links. @param {CanvasPainter} painter @param {ViewState} view */
export function drawLevelPoints(painter, view) {
  const { level } = view;
  for (const { position, y } of level.points)
    if (isHeightShown(view, y)) painter.drawDisc(position, 2.5, { fill: "muted" });
  for (const { arrival, isFaulty } of level.incomingLinks)
    if (arrival) painter.drawDisc(arrival, 3, { fill: "background", stroke: isFaulty ? "error" : "link", width: 1.5 });
}
