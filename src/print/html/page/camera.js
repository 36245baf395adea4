// The view transform, and the pan and zoom gestures. x increases to the right and z downward.

import { clamp } from "./dom.js";
import { computeDistance, subtractVectors } from "./geometry.js";
/** @import { Vector2 } from "./geometry.js" */

/** The padding around the fitted level, in pixels. */
const FIT_PADDING = 44;
/** A press that moves less than this many pixels is a click, not a drag, and it hits what is this near. */
export const MOUSE_TOLERANCE = 5;
const TOUCH_TOLERANCE = 14;

/** @param {PointerEvent} event */
const getPointerTolerance = ({ pointerType }) => (pointerType === "touch" ? TOUCH_TOLERANCE : MOUSE_TOLERANCE);

export class Camera {
  /** The world position at the center of the viewport. @type {Vector2} */
  center = [0, 0];
  /** Pixels per world unit. */
  scale = 1;
  width = 1;
  height = 1;
  /** Whether the view fits the whole level. If so, it is fitted again on resize. */
  #isFitted = true;
  /** Called before the user pans. @type {() => unknown} */
  onPan = () => {};

  /** @param {number[]} extent @param {() => void} onChange */
  constructor(extent, onChange) {
    this.extent = extent;
    this.onChange = onChange;
  }

  /** @param {number} x @param {number} z @returns {Vector2} */
  toScreen(x, z) {
    return [(x - this.center[0]) * this.scale + this.width / 2, (z - this.center[1]) * this.scale + this.height / 2];
  }

  /** @param {number} x @param {number} y @returns {Vector2} */
  toWorld(x, y) {
    return [(x - this.width / 2) / this.scale + this.center[0], (y - this.height / 2) / this.scale + this.center[1]];
  }

  /** @param {Vector2} center @param {number} pixelRadius */
  isInViewport(center, pixelRadius) {
    const [x, y] = this.toScreen(...center);
    return x > -pixelRadius && y > -pixelRadius && x < this.width + pixelRadius && y < this.height + pixelRadius;
  }

  /** Returns the greatest scale at which a box is in view. @param {number} width @param {number} height  In world units. */
  computeFitScale(width, height) {
    const getAxisScale = (/** @type {number} */ pixels, /** @type {number} */ units) =>
      Math.max(pixels - 2 * FIT_PADDING, 1) / Math.max(units, 1e-3);
    return Math.min(getAxisScale(this.width, width), getAxisScale(this.height, height));
  }

  get #fitScale() {
    const [left, top, right, bottom] = this.extent;
    return this.computeFitScale(right - left, bottom - top);
  }

  /** @param {number} width @param {number} height */
  resize(width, height) {
    [this.width, this.height] = [width, height];
    if (this.#isFitted) this.fit();
    else this.onChange();
  }

  fit() {
    const [left, top, right, bottom] = this.extent;
    this.setView([(left + right) / 2, (top + bottom) / 2], this.#fitScale);
    this.#isFitted = true;
  }

  /** @param {Vector2} center */
  setView(center, scale = this.scale) {
    [this.center, this.scale, this.#isFitted] = [center, scale, false];
    this.onChange();
  }

  /** Zooms by `factor`, keeping the world position at pixel (x, y) fixed. @param {number} factor */
  zoom(factor, x = this.width / 2, y = this.height / 2) {
    const [worldX, worldZ] = this.toWorld(x, y);
    const scale = clamp(this.scale * factor, this.#fitScale / 1000, Math.max(this.#fitScale * 20, 200));
    this.setView([worldX - (x - this.width / 2) / scale, worldZ - (y - this.height / 2) / scale], scale);
  }

  /** @param {Vector2} offset  In pixels. */
  pan([offsetX, offsetY]) {
    this.onPan();
    this.setView(this.toWorld(this.width / 2 + offsetX, this.height / 2 + offsetY));
  }

  /**
   * Tracks the size of `canvas` and the theme, and binds drag, pinch and wheel gestures on it.
   * @param {HTMLCanvasElement} canvas
   * @param {(pixel: Vector2, tolerance: number) => void} onClick
   */
  bindCanvas(canvas, onClick) {
    const updateSize = () => canvas.hidden || this.resize(canvas.clientWidth, canvas.clientHeight);
    new ResizeObserver(updateSize).observe(canvas);
    updateSize();
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", this.onChange);
    this.#bindPointers(canvas, onClick);
    this.#bindWheel(canvas);
  }

  /** @param {HTMLElement} element @param {(pixel: Vector2, tolerance: number) => void} onClick */
  #bindPointers(element, onClick) {
    /** @type {Map<number, Vector2>} */
    const pointers = new Map();
    let isDragging = false;
    element.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      element.setPointerCapture(event.pointerId);
      pointers.set(event.pointerId, [event.offsetX, event.offsetY]);
      isDragging = pointers.size > 1;
    });
    element.addEventListener("pointermove", (event) => {
      const [previous, current] = [
        pointers.get(event.pointerId),
        /** @type {Vector2} */ ([event.offsetX, event.offsetY]),
      ];
      if (!previous) return;
      isDragging ||= computeDistance(previous, current) >= getPointerTolerance(event);
      if (!isDragging) return;
      const otherPointer = [...pointers.values()].find((position) => position !== previous);
      pointers.set(event.pointerId, current);
      if (!otherPointer) return this.pan(subtractVectors(previous, current));
      const factor = (computeDistance(current, otherPointer) || 1) / (computeDistance(previous, otherPointer) || 1);
      this.zoom(factor, ...otherPointer);
    });
    element.addEventListener("pointerup", (event) => {
      if (pointers.delete(event.pointerId) && !isDragging)
        onClick([event.offsetX, event.offsetY], getPointerTolerance(event));
    });
    element.addEventListener("pointercancel", (event) => pointers.delete(event.pointerId));
  }

  /** @param {HTMLElement} element */
  #bindWheel(element) {
    const onWheel = (/** @type {WheelEvent} */ event) => {
      event.preventDefault();
      // Browsers report a touchpad pinch as small wheel deltas with `ctrlKey` set.
      const rate = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? (event.ctrlKey ? 0.01 : 0.002) : 0.05;
      this.zoom(Math.exp(clamp(-event.deltaY * rate, -0.5, 0.5)), event.offsetX, event.offsetY);
    };
    element.addEventListener("wheel", onWheel, { passive: false });
  }
}
