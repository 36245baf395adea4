// The graph panel: a node for each level, and an edge for each pair of levels that a link joins.

import { Camera } from "./camera.js";
import { clamp, createElement, formatInteger, getElement, throttleToAnimationFrame } from "./dom.js";
import {
  addVectors,
  computeAabb,
  computeDistance,
  createOpenPolyline,
  scaleVector,
  subtractVectors,
} from "./geometry.js";
import { layOutGraph } from "./graph_layout.js";
import { LabelLayout } from "./labels.js";
import { CanvasPainter } from "./painter.js";
import { createNameElement } from "./text.js";
/** @import { Vector2 } from "./geometry.js" */
/** @import { Label } from "./labels.js" */
/** @import { Level, Link, PageModel } from "./model.js" */
/** @import { ViewState } from "./view_state.js" */

/** @typedef {{source: number, destination: number, isFaulty: boolean, isOneWay: boolean}} GraphEdge */

const GRAPH_LABEL_COVERAGE = 0.12;
/** In pixels. */
const NODE_HIT_RADIUS = 12;
const MAX_NODE_RADIUS = 7;

/** Whether there is a graph to show. @param {PageModel} model */
export const hasLevelGraph = ({ levels, links }) => levels.length > 1 && links.length > 0;

/** @param {Level} level */
export const countErrors = (level) => level.items.filter((item) => item.isError).length;

/** Merges the links from one level to another into one edge. @param {Link[]} links */
function listEdges(links) {
  /** @type {Map<string, GraphEdge>} */
  const edges = new Map();
  for (const { level: source, destination, isFaulty } of links) {
    if (destination === null || destination === source) continue;
    const key = `${source} ${destination}`;
    edges.set(key, { source, destination, isFaulty: isFaulty || Boolean(edges.get(key)?.isFaulty), isOneWay: true });
  }
  for (const edge of edges.values()) edge.isOneWay = !edges.has(`${edge.destination} ${edge.source}`);
  return [...edges.values()];
}

export class GraphPanel {
  /** By level. Computed when the graph is first shown. @type {Vector2[]} */
  positions = [];
  /** @type {Level | undefined} */
  #hoveredLevel;
  #canvas = getElement("graph", HTMLCanvasElement);
  #scheduleRedraw = throttleToAnimationFrame(() => this.#redraw());

  /** @param {ViewState} view */
  constructor(view) {
    this.view = view;
    this.edges = listEdges(view.model.links);
    this.camera = new Camera([0, 0, 1, 1], this.#scheduleRedraw);
    this.painter = new CanvasPainter(this.#canvas, this.camera);
    this.camera.bindCanvas(this.#canvas, (pixel) => {
      const level = this.#findLevel(pixel);
      if (level) view.showLevel(level.index);
    });
    this.#canvas.addEventListener("pointermove", (event) =>
      this.#hover(this.#findLevel([event.offsetX, event.offsetY])),
    );
    this.#canvas.addEventListener("pointerleave", () => this.#hover(undefined));
    view.subscribe(["level"], this.#scheduleRedraw);
    view.subscribe(["options"], () => {
      this.#canvas.hidden = !view.options.showsGraph;
      if (view.options.showsGraph && this.positions.length === 0) this.#layOutNodes();
      this.#scheduleRedraw();
    });
  }

  #layOutNodes() {
    const neighbors = this.view.model.levels.map(() => /** @type {number[]} */ ([]));
    for (const { source, destination, isOneWay } of this.edges) {
      neighbors[source].push(destination);
      if (isOneWay) neighbors[destination].push(source);
    }
    this.positions = layOutGraph(neighbors);
    const [halfWidth, halfHeight] = computeAabb([createOpenPolyline(this.positions.flat())]).halfExtents;
    this.camera.extent = [-0.5, -0.5, 2 * halfWidth + 0.5, 2 * halfHeight + 0.5];
    this.camera.resize(this.#canvas.clientWidth, this.#canvas.clientHeight);
  }

  /** @param {Vector2} pixel */
  #findLevel(pixel) {
    const distances = this.positions.map((position) => computeDistance(this.camera.toScreen(...position), pixel));
    const minDistance = distances.reduce((a, b) => Math.min(a, b), NODE_HIT_RADIUS);
    return this.view.model.levels[distances.indexOf(minDistance)];
  }

  /** @param {Level | undefined} level */
  #hover(level) {
    const tooltip = getElement("tooltip", HTMLElement);
    this.#hoveredLevel = level;
    this.#canvas.classList.toggle("over-target", Boolean(level));
    tooltip.hidden = !level;
    this.#scheduleRedraw();
    if (!level) return;
    const tags = [...new Set(level.items.map((item) => item.tag).filter(Boolean))].join(", ");
    const summary = tags && `: ${formatInteger(level.items.length)} (${tags})`;
    tooltip.replaceChildren(createElement("b", "", createNameElement(level.name)), summary);
  }

  #redraw() {
    const { painter, positions, view } = this;
    if (!view.options.showsGraph) return;
    painter.clearColorCache();
    painter.beginFrame();
    const radius = clamp(this.camera.scale / 6, 2, MAX_NODE_RADIUS);
    for (const isFaulty of [false, true]) this.#drawEdges(isFaulty, radius);
    this.#drawBrokenLinks(radius);
    const levels = [...view.model.levels].sort((a, b) => countErrors(a) - countErrors(b));
    for (const level of levels) {
      const fill = countErrors(level) > 0 ? "error" : "solid";
      painter.drawDisc(positions[level.index], radius, { fill, stroke: radius > 2 ? "background" : undefined });
    }
    const markedLevels = [...new Set([this.#hoveredLevel ?? view.level, view.level])];
    for (const level of markedLevels)
      painter.drawDisc(positions[level.index], radius + 3, { stroke: "text", width: 2 });
    const otherLevels = view.options.showsLabels
      ? levels.reverse().filter((level) => !markedLevels.includes(level))
      : [];
    this.#drawLabels([...markedLevels, ...otherLevels], radius);
  }

  /** An edge has an arrow if it is faulty, or if none leads back. @param {boolean} isFaulty @param {number} nodeRadius */
  #drawEdges(isFaulty, nodeRadius) {
    const style = isFaulty ? { stroke: "error", width: 2 } : { stroke: "solid", width: 1.2 };
    const edges = this.edges.filter((edge) => edge.isFaulty === isFaulty);
    const segments = edges.map(({ source, destination }) => [this.positions[source], this.positions[destination]]);
    const lines = segments.map((segment) => createOpenPolyline(segment.flat()));
    this.painter.drawPolylines(lines, style);
    segments.forEach(([start, end], index) => {
      const [offset, length] = [subtractVectors(end, start), computeDistance(start, end)];
      if (!(isFaulty || edges[index].isOneWay) || length * this.camera.scale < 5 * nodeRadius + 4) return;
      this.painter.drawArrow(addVectors(start, scaleVector(offset, 0.62)), scaleVector(offset, 1 / length), style, 3);
    });
  }

  /** A link to a level that does not exist is a dashed stub. @param {number} nodeRadius */
  #drawBrokenLinks(nodeRadius) {
    const links = this.view.model.links.filter((link) => link.destination === null && link.isFaulty);
    const length = (2 * nodeRadius + 6) / this.camera.scale;
    for (const level of new Set(links.map((link) => link.level))) {
      const style = { stroke: "error", width: 2, dash: [2, 4] };
      this.painter.drawPolylines([createOpenPolyline([0, 0, length, length])], style, this.positions[level]);
    }
  }

  /** @param {Level[]} levels  In order of priority. @param {number} nodeRadius */
  #drawLabels(levels, nodeRadius) {
    const layout = new LabelLayout(this.painter, GRAPH_LABEL_COVERAGE);
    /** @type {Label[]} */
    const labels = levels.map((level) => ({
      text: level.name,
      color: countErrors(level) > 0 ? "error" : "text",
      center: this.positions[level.index],
      halfExtents: [nodeRadius + 2, nodeRadius + 2],
    }));
    const visibleLabels = labels.filter((label) => this.camera.isInViewport(label.center, 0));
    // The first label may cover other nodes, so that it is drawn even in a dense cluster.
    layout.drawLabels(visibleLabels.slice(0, 1), { haloOpacity: 1 });
    for (const { center } of visibleLabels) layout.reserveDisc(center, nodeRadius);
    layout.drawLabels(visibleLabels.slice(1));
  }
}
