// Draws the paths of movers, and the markers of their events.

import { isHeightShown } from "./floors.js";
import { createOpenPolyline } from "./geometry.js";
import { countFramesUpTo, countKeyframesUpTo, samplePlacement } from "./model.js";
/** @import { Polyline } from "./geometry.js" */
/** @import { Body, Placement } from "./model.js" */
/** @import { CanvasPainter } from "./painter.js" */
/** @import { ViewState } from "./view_state.js" */

/** @typedef {Placement & {isTeleport?: boolean}} PathVertex */

const MAX_MARKER_COUNT = 200;
/** The total over all paths, on each side of the current frame. */
const MAX_PATH_VERTEX_COUNT = 4000;

/** Whether `placement` is in the level and on the floor that are shown. @param {ViewState} view @param {Placement} placement */
const isPlacementShown = (view, { level, y }) => level === view.level.index && isHeightShown(view, y);

/** @param {Body} body @param {number} startIndex @param {number} endIndex @returns {PathVertex[]} */
function sliceKeyframes({ keyframes: { level, x, y, z, isTeleport } }, startIndex, endIndex) {
  const vertices = [];
  for (let index = Math.max(startIndex, 0); index < Math.min(endIndex, x.length); index++) {
    const position = /** @type {Placement["position"]} */ ([x[index], z[index]]);
    vertices.push({ level: level[index], position, y: y[index], isTeleport: isTeleport[index] > 0 });
  }
  return vertices;
}

/** Returns the segments between `vertices` that have an end that is shown. @param {ViewState} view @param {PathVertex[]} vertices */
function joinShownSegments(view, vertices) {
  /** @type {Polyline[]} */
  const lines = [];
  for (let index = 1, isJoined = false; index < vertices.length; index++) {
    const [start, end] = [vertices[index - 1], vertices[index]];
    const isShown = !end.isTeleport && (isPlacementShown(view, start) || isPlacementShown(view, end));
    if (isShown && !isJoined) lines.push(createOpenPolyline([...start.position]));
    if (isShown) lines[lines.length - 1].vertices.push(...end.position);
    isJoined = isShown;
  }
  return lines;
}

/**
 * Draws the path of each of `bodies` up to the current frame, and its future path with a lower alpha.
 * @param {CanvasPainter} painter @param {ViewState} view @param {Body[]} bodies
 */
export function drawPaths(painter, view, bodies) {
  const [{ frame }, maxVertexCount] = [view.playback, Math.ceil(MAX_PATH_VERTEX_COUNT / bodies.length)];
  for (const body of [...bodies].sort((a, b) => Number(a.isSolid) - Number(b.isSolid))) {
    const [pastCount, current] = [countKeyframesUpTo(body, frame), samplePlacement(body, frame)];
    if (pastCount === 0) continue;
    const past = [...sliceKeyframes(body, pastCount - maxVertexCount, pastCount), current];
    const future = [current, ...sliceKeyframes(body, pastCount, pastCount + maxVertexCount)];
    painter.drawPolylines(joinShownSegments(view, future), { stroke: body.color, alpha: 0.3 });
    painter.drawPolylines(joinShownSegments(view, past), { stroke: body.color, width: 2, alpha: 0.8 });
  }
}

/** Emphasizes the part of a path that belongs to the selected item. @param {CanvasPainter} painter @param {ViewState} view */
export function drawItemPath(painter, view) {
  const { startFrame = null, frame = null, bodies = [], isError } = view.selectedItem ?? {};
  if (startFrame === null || frame === null || bodies.length === 0) return;
  const [body] = bodies;
  const keyframes = sliceKeyframes(body, countKeyframesUpTo(body, startFrame), countKeyframesUpTo(body, frame));
  const vertices = [samplePlacement(body, startFrame), ...keyframes, samplePlacement(body, frame)];
  painter.drawPolylines(joinShownSegments(view, vertices), { stroke: isError ? "error" : body.color, width: 4 });
}

/**
 * Marks the latest touches and releases of `bodies`.
 * @param {CanvasPainter} painter @param {ViewState} view @param {Body[]} bodies @param {number[]} listedEvents
 */
export function drawEventMarkers(painter, view, bodies, listedEvents) {
  const { run, frame } = view.playback;
  const pastCount = countFramesUpTo(listedEvents.length, (row) => run.events.frame[listedEvents[row]], frame);
  for (const event of listedEvents.slice(Math.max(pastCount - MAX_MARKER_COUNT, 0), pastCount)) {
    const [kind, placement] = [run.getEventKind(event), run.getEventPlacement(event)];
    if (!placement || !isPlacementShown(view, placement)) continue;
    if (!run.listEventBodies(event).some((body) => bodies.includes(body))) continue;
    if (kind === "touch") painter.drawDisc(placement.position, 4, { fill: "touch", stroke: "background" });
    if (kind === "release") painter.drawDisc(placement.position, 5.5, { stroke: "release", width: 2 });
  }
}
