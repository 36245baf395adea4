// Decodes the data that `data.rs`, `level_data.rs` and `run_data.rs` embed in the page.

import { ColumnReader } from "./column_reader.js";
import { computeAabb } from "./geometry.js";
import { RunHistory } from "./run_history.js";
/** @import { Vector2 } from "./geometry.js" */
/** @import { Appearance, Body, Ground, Item, Level, Link, PageModel, Shape } from "./model.js" */
/** @import { Counter, EventColumns, EventKind } from "./run_history.js" */

/** @typedef {{origin: Vector2, cellSize: Vector2, byteCount: number}} GroundGrid */
/** @typedef {Record<string, ColumnReader>} Columns  Empty columns are absent. */

/**
 * @typedef {object} EncodedRun
 * @property {number} fps
 * @property {number} lastFrame
 * @property {number} eventCount
 * @property {number} recentListLength
 * @property {string[]} counterNames
 * @property {EventKind[]} kinds
 * @property {string[]} annotations
 */

/**
 * @typedef {object} PageData
 * @property {EncodedRun | null} run
 * @property {(Omit<Level, "index" | "bodies" | "incomingLinks" | "items" | "getGround">
 *   & {groundGrid: GroundGrid | null})[]} levels
 * @property {Link[]} links
 * @property {string[]} bodyNames
 * @property {number | null} playerIndex
 * @property {(Omit<Item, "number" | "bodies"> & {bodies: number[]})[]} items
 * @property {number | null} initialItemIndex
 * @property {number} groundFrame
 * @property {number} moverColorCount
 * @property {number} quantizationStep
 * @property {Record<string, string>} columns
 */

/** @type {Appearance["state"][]} */
const STATES = ["present", "disabled", "removed"];

/** @type {EncodedRun} */
const EMPTY_RUN = {
  fps: 1,
  lastFrame: 0,
  eventCount: 0,
  recentListLength: 0,
  counterNames: [],
  kinds: [],
  annotations: [],
};

/** @param {ColumnReader} reader @param {number} unit @returns {Shape} */
function readShape(reader, unit) {
  const [outline, sums] = [/** @type {Shape["outline"]} */ ([]), [0, 0]];
  while (!reader.isAtEnd) {
    const [isClosed, length] = [reader.readBoolean(), 2 * reader.readNumber()];
    const vertices = Array.from({ length }, (_, index) => (sums[index % 2] += reader.readNumber()) * unit);
    outline.push({ vertices, isClosed });
  }
  return { outline, aabb: computeAabb(outline) };
}

/** @param {ColumnReader} reader @param {GroundGrid} grid @returns {Ground} */
function readGround(reader, grid) {
  const ground = { ...grid, reachable: new Path2D(), unreachable: new Path2D() };
  for (let row = 0; !reader.isAtEnd;) {
    row += reader.readNumber();
    const [column, cellCount] = [reader.readNumber(), reader.readNumber()];
    (reader.readBoolean() ? ground.reachable : ground.unreachable).rect(column, row, cellCount, 1);
  }
  return ground;
}

/** @param {Columns} columns @param {number} unit @returns {Body["keyframes"]} */
function readKeyframes(columns, unit) {
  const [count, stepSize] = [columns.keyframeCount.readNumber(), columns.stepMultiplier.readNumber() * unit];
  const frame = columns.keyframeFrame.readDeltas(count);
  return {
    frame,
    level: columns.keyframeLevel.readDeltas(count),
    isTeleport: frame.map(() => columns.keyframeIsTeleport.readNumber()),
    x: columns.keyframeX.readDeltas(count, stepSize),
    y: columns.keyframeY.readDeltas(count, stepSize),
    z: columns.keyframeZ.readDeltas(count, stepSize),
  };
}

/** @param {PageData} data @param {Columns} columns @returns {Body[]} */
function readBodies({ bodyNames, moverColorCount, quantizationStep: unit }, columns) {
  const decodeShape = (/** @type {ColumnReader} */ reader) => readShape(reader, unit);
  let moverCount = 0;
  return bodyNames.map((name, index) => {
    const [isSolid, isMover] = [columns.isSolid.readBoolean(), columns.isMover.readBoolean()];
    const [directionX, directionZ] = [columns.onewayDirection.readNumber(), columns.onewayDirection.readNumber()];
    const outlineByteCount = columns.outlineByteCount.readNumber();
    return {
      index,
      name,
      getShape: outlineByteCount ? columns.outline.deferDecoding(outlineByteCount, decodeShape) : undefined,
      bottomOffset: columns.bottomOffset.readNumber() * unit,
      topOffset: columns.topOffset.readNumber() * unit,
      onewayDirection: directionX || directionZ ? [directionX * unit, directionZ * unit] : undefined,
      isSolid,
      isMover,
      isSelected: columns.isSelected.readBoolean(),
      isLabeled: columns.isLabeled.readBoolean(),
      hasInteraction: columns.hasInteraction.readBoolean(),
      color: isMover ? `mover${moverCount++ % moverColorCount}` : isSolid ? "solid" : "trigger",
      link: undefined,
      keyframes: readKeyframes(columns, unit),
      appearances: columns.appearanceFrame.readDeltas(columns.appearanceCount.readNumber()).map((frame) => ({
        frame,
        state: STATES[columns.appearanceState.readNumber()],
        radius: columns.appearanceRadius.readNumber() * unit,
      })),
    };
  });
}

/** @param {PageData} data @param {Columns} columns @returns {Level[]} */
function readLevels(data, columns) {
  return data.levels.map(({ groundGrid: grid, ...level }, index) => ({
    ...level,
    index,
    bodies: [],
    incomingLinks: [],
    items: [],
    getGround: grid?.byteCount
      ? columns.ground.deferDecoding(grid.byteCount, (reader) => readGround(reader, grid))
      : undefined,
  }));
}

/** @param {EncodedRun} run @param {Columns} columns @returns {Counter[]} */
function readCounters(run, columns) {
  return run.counterNames.map((name) => {
    const frames = columns.counterFrame.readDeltas(columns.counterValueCount.readNumber());
    return { name, frames, values: frames.map(() => columns.counterValue.readBigInt()) };
  });
}

/** @param {EncodedRun} run @param {PageData} data @param {Columns} columns */
function readEvents({ eventCount, recentListLength, kinds }, { bodyNames, quantizationStep: unit }, columns) {
  /** @type {EventColumns} */
  const events = {
    frame: new Float64Array(eventCount),
    repeatCount: new Float64Array(eventCount),
    kind: new Uint8Array(eventCount),
    actor: new Int32Array(eventCount),
    other: new Int32Array(eventCount),
    annotation: new Uint32Array(eventCount),
    value: new Map(),
    offset: new Map(),
  };
  /** A move-to-front list of the `other` bodies of each actor. @type {number[][]} */
  const recentBodiesByActor = new Array(bodyNames.length + 1);
  for (let event = 0, frame = 0, actor = 0; event < eventCount; event++) {
    events.frame[event] = frame += columns.eventFrame.readNumber();
    events.repeatCount[event] = columns.eventRepeatCount.readNumber();
    events.kind[event] = columns.eventKind.readNumber();
    events.annotation[event] = columns.eventAnnotation.readNumber();
    actor += columns.eventActor.readNumber();
    const [recentBodies, recentIndex] = [(recentBodiesByActor[actor] ??= []), columns.eventRecentIndex.readNumber()];
    const other = recentIndex < recentListLength ? recentBodies[recentIndex] : columns.eventOther.readNumber();
    for (let index = Math.min(recentIndex, recentBodies.length, recentListLength - 1); index > 0; index--)
      recentBodies[index] = recentBodies[index - 1];
    recentBodies[0] = other;
    events.actor[event] = actor - 1;
    events.other[event] = other - 1;
    if (kinds[events.kind[event]].name === "counter") events.value.set(event, columns.eventValue.readBigInt());
    const level = columns.eventOffsetLevel.readNumber();
    const [x, z] = [columns.eventOffsetX.readNumber(), columns.eventOffsetZ.readNumber()];
    const y = columns.eventOffsetY.readNumber();
    if (level || x || y || z) events.offset.set(event, { level, position: [x * unit, z * unit], y: y * unit });
  }
  return events;
}

/** Adds each body, link and item to its level, and each link to its body. @param {PageModel} model */
function resolveReferences({ levels, bodies, links, items }) {
  for (const body of bodies) {
    for (const level of body.keyframes.level) {
      if (levels[level].bodies.at(-1) !== body) levels[level].bodies.push(body);
    }
  }
  for (const link of links) {
    if (link.destination !== null) levels[link.destination].incomingLinks.push(link);
    if (link.body === null) continue;
    bodies[link.body].link = link;
    if (!bodies[link.body].isMover) bodies[link.body].color = "link";
  }
  for (const item of items) if (item.level !== null) levels[item.level].items.push(item);
}

/** @param {string} json */
export async function decodePageModel(json) {
  /** @type {PageData} */
  const data = JSON.parse(json);
  const columnPromises = Object.entries(data.columns).map(async ([name, text]) => [
    name,
    await ColumnReader.decompress(text),
  ]);
  /** @type {Columns} */
  const columns = Object.fromEntries(await Promise.all(columnPromises));
  const [run, bodies] = [data.run ?? EMPTY_RUN, readBodies(data, columns)];
  const items = data.items.map((item, index) => ({
    ...item,
    number: index + 1,
    bodies: item.bodies.map((bodyIndex) => bodies[bodyIndex]),
  }));
  const [counters, events] = [readCounters(run, columns), readEvents(run, data, columns)];
  /** @type {PageModel} */
  const model = {
    isReport: data.run === null,
    run: new RunHistory({ ...run, bodies, counters, events }),
    levels: readLevels(data, columns),
    bodies,
    player: bodies[data.playerIndex ?? -1],
    links: data.links,
    items,
    initialItem: items[data.initialItemIndex ?? -1],
    groundFrame: data.groundFrame,
  };
  resolveReferences(model);
  return model;
}
