// Lays out a graph by stress minimization with stochastic gradient descent: the distance between two nodes approaches
// the number of edges between them. An edge has a length of about 1.

/** @import { Vector2 } from "./geometry.js" */

const ITERATION_COUNT = 15;
/** The limit on the pairs of nodes that one iteration adjusts, besides neighbors. */
const MAX_PAIR_COUNT = 150_000;
const MIN_PIVOT_COUNT = 16;
const MIN_STEP_SIZE = 0.1;
const COMPONENT_GAP = 1.2;
/** The width of the whole layout, relative to its height. */
const ASPECT_RATIO = 1.6;

/** Returns the nodes that `start` reaches, nearest first, and stores their distances.
 * @param {number[][]} neighbors @param {number} start @param {Int32Array} distances  -1 for an unvisited node. */
function searchBreadthFirst(neighbors, start, distances) {
  const queue = [start];
  distances[start] = 0;
  for (const node of queue) {
    for (const neighbor of neighbors[node]) {
      if (distances[neighbor] >= 0) continue;
      distances[neighbor] = distances[node] + 1;
      queue.push(neighbor);
    }
  }
  return queue;
}

/** Returns a seeded generator of values from 0 to 1, so that a graph always has the same layout. */
function createRandomGenerator() {
  let state = 1;
  return () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32;
}

/**
 * Returns the pairs to adjust, shuffled: all pairs of a small graph, and otherwise each node with the pivots, which are
 * spread evenly, and with one other neighbor of each of its neighbors.
 * @param {number[][]} neighbors  Of a connected graph.
 * @param {() => number} generateRandom
 */
function listStressTerms(neighbors, generateRandom) {
  const nodeCount = neighbors.length;
  const pivotCount = Math.min(nodeCount, Math.max(Math.floor(MAX_PAIR_COUNT / nodeCount), MIN_PIVOT_COUNT));
  /** Two nodes and their distance, flattened. @type {number[]} */
  const terms = [];
  neighbors.forEach((others, node) => {
    others.forEach((other, index) => terms.push(node, other, 1, other, others[(index + 1) % others.length], 2));
  });
  for (let pivotIndex = 0; pivotIndex < pivotCount; pivotIndex++) {
    const [pivot, distances] = [Math.floor((pivotIndex * nodeCount) / pivotCount), new Int32Array(nodeCount).fill(-1)];
    for (const node of searchBreadthFirst(neighbors, pivot, distances)) terms.push(pivot, node, distances[node]);
  }
  for (let offset = terms.length - 3; offset > 0; offset -= 3) {
    const otherOffset = 3 * Math.floor(generateRandom() * (offset / 3 + 1));
    for (let field = 0; field < 3; field++) {
      const value = terms[offset + field];
      terms[offset + field] = terms[otherOffset + field];
      terms[otherOffset + field] = value;
    }
  }
  return terms;
}

/** Returns positions whose minimum is (0, 0), and their maximum. @param {number[][]} neighbors  Of a connected graph. */
function layOutComponent(neighbors) {
  const generateRandom = createRandomGenerator();
  const terms = listStressTerms(neighbors, generateRandom);
  const [xs, zs] = [0, 1].map(() => Float64Array.from(neighbors, generateRandom));
  const maxStepSize = terms.reduce((max, value, index) => (index % 3 === 2 ? Math.max(max, value) : max), 1) ** 2;
  for (let iteration = 0; iteration < ITERATION_COUNT; iteration++) {
    const stepSize = maxStepSize * (MIN_STEP_SIZE / maxStepSize) ** (iteration / (ITERATION_COUNT - 1));
    for (let offset = 0; offset < terms.length; offset += 3) {
      const a = terms[offset];
      const b = terms[offset + 1];
      const expectedDistance = terms[offset + 2];
      const deltaX = xs[a] - xs[b];
      const deltaZ = zs[a] - zs[b];
      const distance = Math.sqrt(deltaX * deltaX + deltaZ * deltaZ);
      if (distance === 0) continue;
      const fraction = (Math.min(stepSize / expectedDistance ** 2, 1) * (distance - expectedDistance)) / distance / 2;
      xs[a] -= deltaX * fraction;
      zs[a] -= deltaZ * fraction;
      xs[b] += deltaX * fraction;
      zs[b] += deltaZ * fraction;
    }
  }
  const [first, second] = [xs, zs]
    .map((values) => {
      const min = values.reduce((a, b) => Math.min(a, b));
      return { values: values.map((value) => value - min), size: values.reduce((a, b) => Math.max(a, b)) - min };
    })
    .sort((a, b) => b.size - a.size);
  return { xs: first.values, zs: second.values, width: first.size, height: second.size };
}

/** Returns the position of each node. Components are packed in rows, largest first.
 * @param {number[][]} neighbors  Symmetric, with no node among its own neighbors. */
export function layOutGraph(neighbors) {
  const distances = new Int32Array(neighbors.length).fill(-1);
  const components = [];
  for (let start = 0; start < neighbors.length; start++) {
    if (distances[start] >= 0) continue;
    const nodes = searchBreadthFirst(neighbors, start, distances);
    const indices = new Map(nodes.map((node, index) => [node, index]));
    const localNeighbors = nodes.map((node) => neighbors[node].map((other) => indices.get(other) ?? 0));
    components.push({ nodes, ...layOutComponent(localNeighbors) });
  }
  components.sort((a, b) => b.nodes.length - a.nodes.length);
  const area = components.reduce(
    (sum, { width, height }) => sum + (width + COMPONENT_GAP) * (height + COMPONENT_GAP),
    0,
  );
  const maxRowWidth = Math.max(Math.sqrt(area * ASPECT_RATIO), components[0].width);
  /** @type {Vector2[]} */
  const positions = new Array(neighbors.length);
  let [left, top, bottom] = [0, 0, 0];
  for (const { nodes, xs, zs, width, height } of components) {
    if (left + width > maxRowWidth) [left, top] = [0, bottom + COMPONENT_GAP];
    nodes.forEach((node, index) => (positions[node] = [left + xs[index], top + zs[index]]));
    [left, bottom] = [left + width + COMPONENT_GAP, Math.max(bottom, top + height)];
  }
  return positions;
}
