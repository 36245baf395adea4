// Places labels so that they do not overlap, and cover only a small part of the view.

/** @import { Vector2 } from "./geometry.js" */
/** @import { CanvasPainter } from "./painter.js" */

/** @typedef {{text: string, color: string, center: Vector2, halfExtents: Vector2}} Label  `halfExtents` is in pixels. */

const LABEL_HEIGHT = 14;
const MAX_LABEL_LENGTH = 32;
/** An estimate, in pixels. */
const CHARACTER_WIDTH = 6.5;
/** The fraction of the view that labels may cover. */
const MAX_COVERAGE = 0.05;

/** @param {Label} label */
const estimateArea = ({ text }) => (Math.min(text.length, MAX_LABEL_LENGTH) * CHARACTER_WIDTH + 4) * LABEL_HEIGHT;

/** @param {string} text */
function truncateLabel(text) {
  const characters = Array.from(text.slice(0, 2 * MAX_LABEL_LENGTH + 1));
  return characters.length > MAX_LABEL_LENGTH ? `${characters.slice(0, MAX_LABEL_LENGTH - 1).join("")}…` : text;
}

/**
 * Returns the offsets from the center of an anchor to try: those inside it, then those next to it.
 * @param {Vector2} anchorHalfExtents @param {Vector2} textHalfExtents @param {boolean} isInsideOnly
 */
function listLabelOffsets([halfWidth, halfHeight], [textHalfWidth, textHalfHeight], isInsideOnly) {
  // Avoid the center of a large anchor, where other elements are most likely.
  const startOffsetY = halfHeight > 3 * LABEL_HEIGHT && halfWidth > 1.5 * textHalfWidth ? -0.6 * halfHeight : 0;
  const innerOffsets = [0, 1, -1, 2, -2]
    .map((row) => [0, startOffsetY + row * LABEL_HEIGHT])
    .filter(([, offsetY]) => halfWidth > textHalfWidth + 4 && halfHeight > Math.abs(offsetY) + textHalfHeight);
  const [offsetX, offsetY] = [halfWidth + textHalfWidth + 3, halfHeight + textHalfHeight + 2];
  return isInsideOnly ? innerOffsets : [...innerOffsets, [0, -offsetY], [offsetX, 0], [0, offsetY], [-offsetX, 0]];
}

/** The labels of one frame. Placement is greedy, so earlier labels get better positions. */
export class LabelLayout {
  /** The left, top, right and bottom of each label and reserved region. @type {number[][]} */
  #occupiedBoxes = [];

  /** @param {CanvasPainter} painter */
  constructor(painter, maxCoverage = MAX_COVERAGE) {
    this.painter = painter;
    /** In square pixels. */
    this.remainingArea = maxCoverage * painter.camera.width * painter.camera.height;
  }

  /** Prevents labels from covering a disc. @param {Vector2} center @param {number} pixelRadius */
  reserveDisc(center, pixelRadius) {
    const [x, y] = this.painter.camera.toScreen(...center);
    this.#occupiedBoxes.push([x - pixelRadius, y - pixelRadius, x + pixelRadius, y + pixelRadius]);
  }

  /** Draws `labels` in order, while there is area left. @param {Label[]} labels */
  drawLabels(labels, { isInsideOnly = false, haloOpacity = 0.7 } = {}) {
    for (const label of labels) {
      if (this.remainingArea <= 0) return;
      if (this.#drawLabel(label, isInsideOnly, haloOpacity)) this.remainingArea -= estimateArea(label);
    }
  }

  /** Draws all of `labels` if there is area for them, and otherwise only those that fit inside their anchors.
   * @param {Label[]} labels */
  drawGroup(labels) {
    const totalArea = labels.reduce((sum, label) => sum + estimateArea(label), 0);
    this.drawLabels(labels, { isInsideOnly: totalArea > this.remainingArea });
  }

  /** @param {number[]} box */
  #isFree([left, top, right, bottom]) {
    const { width, height } = this.painter.camera;
    const isDisjoint = (/** @type {number[]} */ other) =>
      left > other[2] || other[0] > right || top > other[3] || other[1] > bottom;
    return left >= 0 && top >= 0 && right <= width && bottom <= height && this.#occupiedBoxes.every(isDisjoint);
  }

  /** Returns false if every position is occupied.
   * @param {Label} label @param {boolean} isInsideOnly @param {number} haloOpacity */
  #drawLabel(label, isInsideOnly, haloOpacity) {
    if (isInsideOnly && Math.min(...label.halfExtents) < LABEL_HEIGHT / 2) return false;
    const [text, [x, y]] = [truncateLabel(label.text), this.painter.camera.toScreen(...label.center)];
    const [halfWidth, halfHeight] = [this.painter.context.measureText(text).width / 2 + 2, LABEL_HEIGHT / 2];
    const box = listLabelOffsets(label.halfExtents, [halfWidth, halfHeight], isInsideOnly)
      .map(([offsetX, offsetY]) => [x + offsetX, y + offsetY])
      .map(([boxX, boxY]) => [boxX - halfWidth, boxY - halfHeight, boxX + halfWidth, boxY + halfHeight])
      .find((candidate) => this.#isFree(candidate));
    if (!box) return false;
    this.#occupiedBoxes.push(box);
    this.painter.drawText(text, label.color, box[0] + 2, box[1] + halfHeight, haloOpacity);
    return true;
  }
}
