// Chooses the labels of the plan, in order of priority.

import { findRoomFloors, formatFloorRange, includesFloor, isHeightShown } from "./floors.js";
import { addVectors, computeAabb, computeDistance, createOpenPolyline, scaleVector } from "./geometry.js";
import { LabelLayout } from "./labels.js";
import { isolateName, stripLevelPrefix } from "./text.js";
/** @import { Label } from "./labels.js" */
/** @import { Body, Item, Level, NamedPoint } from "./model.js" */
/** @import { CanvasPainter } from "./painter.js" */
/** @import { ViewState } from "./view_state.js" */
/** @import { VisibleBody } from "./visibility.js" */

/** The radius of the ring at an item's position, in pixels. */
export const RING_RADIUS = 11;
/** Above this count of visible movers, labels may cover them. */
const MAX_RESERVED_MOVER_COUNT = 120;
/** A larger group of bodies is not even measured for labels. */
const MAX_GROUP_SIZE = 1000;

/** @param {Level} level @param {VisibleBody} visibleBody @param {boolean} isMarked @returns {Label} */
function createBodyLabel(level, { body, position, center, halfExtents, otherFloors }, isMarked) {
  const name = stripLevelPrefix(body.name, level);
  const text = otherFloors ? `${isolateName(name)} · ${formatFloorRange(otherFloors)}` : name;
  const color = isMarked ? "action" : otherFloors ? "muted" : body.color === "solid" ? "text" : body.color;
  const outline = body.getShape?.().outline ?? [];
  // The AABB center of a fence or tile layer may be far from its geometry, so label its first edge.
  if (outline.length > 1 || outline.some((line) => !line.isClosed || line.vertices.length > 40)) {
    const edge = computeAabb([createOpenPolyline(outline[0].vertices.slice(0, 4))]);
    return { text, color, center: addVectors(edge.center, position), halfExtents: [2, 2] };
  }
  const [halfWidth, halfHeight] = halfExtents.map((length) => Math.max(length, isMarked ? RING_RADIUS : 0));
  return { text, color, center, halfExtents: [halfWidth, halfHeight] };
}

/** @param {Level} level @param {NamedPoint} point @param {boolean} isMarked @returns {Label} */
const createPointLabel = (level, { name, position }, isMarked) => ({
  text: stripLevelPrefix(name, level),
  color: isMarked ? "action" : "muted",
  center: position,
  halfExtents: isMarked ? [RING_RADIUS, RING_RADIUS] : [3, 3],
});

/** The label is outside the ring of `item`, and outside any of `movers` that is at its position.
 * @param {Item} item @param {boolean} isReport @param {VisibleBody[]} movers @returns {Label[]} */
function createItemLabels({ position, tag, number, isError }, isReport, movers) {
  if (!position) return [];
  const text = isReport ? tag : [number, tag].filter(Boolean).join(". ");
  const mover = movers.find(({ center }) => computeDistance(center, position) < 1);
  const radius = Math.max(mover?.halfExtents[0] ?? 0, RING_RADIUS);
  return [{ text, color: isError ? "error" : "text", center: position, halfExtents: [radius, radius] }];
}

/** @param {ViewState} view @param {number} scale @returns {Label[]} */
function listRoomLabels({ level, visibleFloor }, scale) {
  return level.rooms.flatMap((room) => {
    if (!room.name || !includesFloor(findRoomFloors(level, room), visibleFloor)) return [];
    const { center, halfExtents } = computeAabb(room.outline);
    return [{ text: room.name, color: "muted", center, halfExtents: scaleVector(halfExtents, scale) }];
  });
}

/**
 * @param {CanvasPainter} painter @param {ViewState} view @param {VisibleBody[]} visibleBodies
 * @param {Set<Body>} markedBodies  In order of priority.
 * @param {NamedPoint[]} markedPoints
 */
export function drawPlanLabels(painter, view, visibleBodies, markedBodies, markedPoints) {
  const [{ level, selectedItem, model }, { camera }, layout] = [view, painter, new LabelLayout(painter)];
  const movers = visibleBodies.filter(({ body }) => body.isMover && body.isSolid && !body.getShape);
  if (movers.length <= MAX_RESERVED_MOVER_COUNT)
    for (const { center, halfExtents } of movers) layout.reserveDisc(center, halfExtents[0]);

  const marked = new Map(
    visibleBodies.filter(({ body }) => markedBodies.has(body)).map((entry) => [entry.body, entry]),
  );
  const markedLabels = [
    ...[...markedBodies].flatMap((body) => marked.get(body) ?? []).map((entry) => createBodyLabel(level, entry, true)),
    ...markedPoints.map((point) => createPointLabel(level, point, true)),
    ...(selectedItem?.level === level.index ? createItemLabels(selectedItem, model.isReport, movers) : []),
  ];
  layout.drawLabels(markedLabels, { haloOpacity: 1 });
  if (!view.options.showsLabels) return;

  const isInView = (/** @type {Label} */ label) => camera.isInViewport(label.center, 0);
  const otherItems = level.items.filter((item) => item !== selectedItem);
  layout.drawGroup(otherItems.flatMap((item) => createItemLabels(item, model.isReport, movers)).filter(isInView));
  /** Movers, then the bodies that were met and the links, then the rest. @type {VisibleBody[][]} */
  const groups = [[], [], []];
  for (const visibleBody of visibleBodies) {
    const { body } = visibleBody;
    const priority = body.isMover ? 0 : body.hasInteraction || body.link ? 1 : 2;
    if (body.isLabeled && !marked.has(body)) groups[priority].push(visibleBody);
  }
  for (const group of groups.filter(({ length }) => length <= MAX_GROUP_SIZE))
    layout.drawGroup(group.reverse().map((visibleBody) => createBodyLabel(level, visibleBody, false)));
  const isUnmarkedOnFloor = (/** @type {NamedPoint} */ point) =>
    isHeightShown(view, point.y) && !markedPoints.includes(point);
  const pointLabels = level.points.filter(isUnmarkedOnFloor).map((point) => createPointLabel(level, point, false));
  layout.drawGroup(pointLabels.filter(isInView));
  layout.drawLabels(listRoomLabels(view, camera.scale), { isInsideOnly: true });
}
