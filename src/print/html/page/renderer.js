// Renders one frame of the plan. Static geometry is rendered once per view, to an offscreen canvas.

import { drawLevelBase, drawLevelPoints } from "./level_renderer.js";
import { isStaticBody } from "./model.js";
import { CanvasPainter } from "./painter.js";
import { drawEventMarkers, drawItemPath, drawPaths } from "./path_renderer.js";
import { RING_RADIUS, drawPlanLabels } from "./plan_labels.js";
import { findBodyAtPixel, listVisibleBodies } from "./visibility.js";
/** @import { Camera } from "./camera.js" */
/** @import { Vector2 } from "./geometry.js" */
/** @import { Body } from "./model.js" */
/** @import { ViewState } from "./view_state.js" */
/** @import { VisibleBody } from "./visibility.js" */

/** Above this count of movers in a level, only marked movers have their paths and markers drawn. */
const MAX_PATH_COUNT = 24;
const MAX_MARKED_MATCH_COUNT = 50;
/** In pixels. A larger solid, such as a floor, is only tinted while it is touched. */
const MAX_FILLED_HALF_EXTENT = 60;

/** @param {CanvasPainter} painter @param {VisibleBody} visibleBody */
function drawBody(painter, visibleBody) {
  const { body, appearance, otherFloors, halfExtents, center } = visibleBody;
  const { color, isSolid, isMover, isSelected } = body;
  if (visibleBody.isSlab && appearance.state === "present")
    return painter.drawBodyShape(visibleBody, { fill: "floor2", stroke: "wall" });
  const [opacity, stroke] = isSolid ? [0.75, isMover ? color : "wall"] : [body.link ? 0.35 : 0.13, color];
  const isFaint = appearance.state !== "present" || otherFloors !== undefined;
  // Many movers render twice as fast without outlines that are too small to see.
  const style = isSolid && isMover && halfExtents[0] < 5 && !isFaint ? {} : { opacity, stroke };
  const faintStyle = isFaint ? { opacity: 0.1, alpha: 0.5, dash: [3, 4] } : {};
  painter.drawBodyShape(visibleBody, { fill: color, ...style, alpha: isMover && !isSelected ? 0.5 : 1, ...faintStyle });
  if (body.onewayDirection) painter.drawArrow(center, body.onewayDirection, { stroke: "action", width: 2.5 });
}

/** A solid mover keeps its fill color, and only its outline is highlighted.
 * @param {CanvasPainter} painter @param {VisibleBody} visibleBody */
function drawTouchHighlight(painter, visibleBody) {
  const { isMover, isSolid, getShape } = visibleBody.body;
  const isLarge = Math.min(...visibleBody.halfExtents) > MAX_FILLED_HALF_EXTENT;
  const style =
    isMover && isSolid
      ? { stroke: "highlight", width: Math.min(Math.max(...visibleBody.halfExtents) / 3, 3) }
      : {
          fill: "highlight",
          opacity: isSolid ? (isLarge ? 0.1 : 0.8) : 0.35,
          stroke: getShape && "highlight",
          width: 2,
        };
  painter.drawBodyShape(visibleBody, style);
}

/** Outlines a body, or rings it if it is small. @param {CanvasPainter} painter @param {VisibleBody} visibleBody @param {string} stroke */
function drawBodyMark(painter, visibleBody, stroke) {
  const style = { stroke, width: 2, dash: visibleBody.appearance.state === "removed" ? [4, 4] : [] };
  if (Math.max(...visibleBody.halfExtents) < RING_RADIUS / 2)
    painter.drawDisc(visibleBody.center, RING_RADIUS - 3, style);
  else painter.drawBodyShape(visibleBody, style);
}

export class FrameRenderer {
  /** Identifies what the background shows. Empty if it is stale. */
  #backgroundKey = "";
  /** The bodies of the last rendered frame, in drawing order. @type {VisibleBody[]} */
  #visibleBodies = [];

  /** @param {ViewState} view @param {HTMLCanvasElement} canvas @param {Camera} camera */
  constructor(view, canvas, camera) {
    this.view = view;
    this.camera = camera;
    this.foreground = new CanvasPainter(canvas, camera);
    this.background = new CanvasPainter(document.createElement("canvas"), camera);
  }

  /** Call this when the camera or the theme changes. */
  invalidate() {
    this.#backgroundKey = "";
    this.foreground.clearColorCache();
    this.background.clearColorCache();
  }

  /** @param {Vector2} pixel @param {number} tolerance  In pixels. */
  findBody(pixel, tolerance) {
    return findBodyAtPixel(this.#visibleBodies, this.foreground, pixel, tolerance)?.body;
  }

  /** @param {number[]} listedEvents  The events to mark. */
  drawFrame(listedEvents) {
    const { foreground, view } = this;
    const { markedBodies, markedPoints } = this.#listMarkedObjects();
    this.#visibleBodies = listVisibleBodies(view, this.camera, markedBodies);
    this.#updateBackground();
    foreground.beginFrame(this.background);
    const touchMask = view.playback.run.computeTouchMask(view.playback.frame);
    const drawLayer = (/** @type {boolean} */ isMover) => {
      for (const visibleBody of this.#visibleBodies.filter(({ body }) => body.isMover === isMover)) {
        const { body, otherFloors } = visibleBody;
        if (!isStaticBody(body) || otherFloors) drawBody(foreground, visibleBody);
        if (touchMask[body.index] && !otherFloors) drawTouchHighlight(foreground, visibleBody);
      }
    };
    const movers = view.level.bodies.filter((body) => body.isMover && body.isSelected);
    const tracedBodies = movers.length > MAX_PATH_COUNT ? [...markedBodies].filter((body) => body.isMover) : movers;
    drawLayer(false);
    drawPaths(foreground, view, tracedBodies);
    drawItemPath(foreground, view);
    if (tracedBodies.length > 0) drawEventMarkers(foreground, view, tracedBodies, listedEvents);
    drawLayer(true);
    for (const visibleBody of this.#visibleBodies.filter(({ body }) => markedBodies.has(body))) {
      const isFaulty = view.selectedItem?.isError && view.selectedItem.bodies.includes(visibleBody.body);
      drawBodyMark(foreground, visibleBody, isFaulty ? "error" : "action");
    }
    this.#drawRings(markedPoints.map((point) => point.position));
    drawPlanLabels(foreground, view, this.#visibleBodies, markedBodies, markedPoints);
  }

  /** The bodies and points of the selection and of the search, in order of priority. */
  #listMarkedObjects() {
    const { selectedBody, selectedItem, matches, level, playback } = this.view;
    const eventBodies =
      playback.selectedEvent === undefined ? [] : playback.run.listEventBodies(playback.selectedEvent);
    const markedMatches = matches.slice(0, MAX_MARKED_MATCH_COUNT);
    const bodies = [selectedBody ?? [], selectedItem?.bodies ?? [], eventBodies].flat();
    return {
      markedBodies: new Set([...bodies, ...markedMatches.flatMap((match) => match.body ?? [])]),
      markedPoints: markedMatches.flatMap((match) => (match.level === level && match.point) || []),
    };
  }

  #updateBackground() {
    const { background, view } = this;
    const showsGround = view.playback.frame >= view.model.groundFrame;
    const key = `${view.level.index} ${view.visibleFloor} ${showsGround}`;
    if (key === this.#backgroundKey) return;
    this.#backgroundKey = key;
    background.beginFrame();
    drawLevelBase(background, view, showsGround);
    for (const visibleBody of this.#visibleBodies)
      if (isStaticBody(visibleBody.body) && !visibleBody.otherFloors) drawBody(background, visibleBody);
    drawLevelPoints(background, view);
  }

  /** Rings the level's items, the selected event, the camera's target and `pointPositions`. @param {Vector2[]} pointPositions */
  #drawRings(pointPositions) {
    const [{ foreground }, { level, selectedItem, target, playback }] = [this, this.view];
    for (const item of level.items) {
      const [stroke, isSelected] = [item.isError ? "error" : "text", item === selectedItem];
      const style = isSelected ? { fill: stroke, opacity: 0.2, width: 3 } : { width: 1.5, alpha: 0.8 };
      if (item.position) foreground.drawDisc(item.position, RING_RADIUS, { stroke, ...style });
    }
    const event =
      playback.selectedEvent === undefined ? undefined : playback.run.getEventPlacement(playback.selectedEvent);
    const placements = [event ?? [], target?.isRinged ? target : []]
      .flat()
      .filter((placement) => placement.level === level.index);
    for (const position of [...pointPositions, ...placements.map((placement) => placement.position)])
      foreground.drawDisc(position, RING_RADIUS, { stroke: "action", width: 2 });
  }
}
