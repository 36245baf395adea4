// The plan panel: renders the view state, moves the camera, and handles pointer events.

import { Camera, MOUSE_TOLERANCE } from "./camera.js";
import { formatDecimal, getElement, throttleToAnimationFrame } from "./dom.js";
import { computeDistance } from "./geometry.js";
import { describeBody } from "./inspector.js";
import { getGridStep } from "./level_renderer.js";
import { computeBodyAabb, getAppearance, samplePlacement } from "./model.js";
import { RING_RADIUS } from "./plan_labels.js";
import { formatBodyQuery } from "./query.js";
import { FrameRenderer } from "./renderer.js";
/** @import { Vector2 } from "./geometry.js" */
/** @import { CameraTarget, ViewState } from "./view_state.js" */

/** Centering a target zooms in until its radius is this many pixels, but not beyond one pixel per unit. */
const FOCUS_RADIUS = 8;

export class PlanPanel {
  /** The pixel under the mouse. @type {Vector2 | undefined} */
  #pointer;
  #canvas = getElement("plan", HTMLCanvasElement);
  #scheduleRedraw = throttleToAnimationFrame(() => this.#redraw());

  /** @param {ViewState} view @param {() => number[]} getListedEvents */
  constructor(view, getListedEvents) {
    this.view = view;
    this.getListedEvents = getListedEvents;
    this.camera = new Camera(view.level.extent, () => {
      this.renderer.invalidate();
      this.#scheduleRedraw();
    });
    this.renderer = new FrameRenderer(view, this.#canvas, this.camera);
    this.camera.onPan = () => view.options.isFollowing && view.setOptions({ isFollowing: false });
    this.camera.bindCanvas(this.#canvas, (pixel, tolerance) => this.#handleClick(pixel, tolerance));
    view.playback.subscribe(["frame", "filter"], this.#scheduleRedraw);
    view.subscribe(["floor", "selection", "options"], this.#scheduleRedraw);
    view.subscribe(["target"], () => view.target && this.#centerTarget(view.target));
    view.subscribe(["level"], () => {
      this.camera.extent = view.level.extent;
      if (!view.options.isFollowing) this.camera.fit();
    });
    for (const type of /** @type {const} */ (["pointermove", "pointerleave"])) {
      this.#canvas.addEventListener(type, (event) => {
        this.#pointer = type === "pointermove" ? [event.offsetX, event.offsetY] : undefined;
        this.#updateTooltip();
      });
    }
  }

  #redraw() {
    const { view, camera } = this;
    if (view.options.showsGraph) return;
    if (view.options.isFollowing && view.selectedBody) {
      camera.center = samplePlacement(view.selectedBody, view.playback.frame).position;
      this.renderer.invalidate();
    }
    this.renderer.drawFrame(this.getListedEvents());
    const scaleBar = getElement("scale", HTMLElement);
    scaleBar.textContent = `${getGridStep(camera)} units`;
    scaleBar.style.width = `${getGridStep(camera) * camera.scale}px`;
    this.#updateTooltip();
  }

  #updateTooltip() {
    const [tooltip, pointer] = [getElement("tooltip", HTMLElement), this.#pointer];
    const body = pointer && this.renderer.findBody(pointer, MOUSE_TOLERANCE);
    tooltip.hidden = !pointer;
    this.#canvas.classList.toggle("over-target", Boolean(body));
    if (body) {
      tooltip.replaceChildren(...describeBody(this.view, body));
    } else if (pointer) {
      const [x, z] = this.camera
        .toWorld(...pointer)
        .map((units) => (this.camera.scale < 5 ? Math.round(units) : units));
      tooltip.replaceChildren(`x ${formatDecimal(x)}, z ${formatDecimal(z)}`);
    }
  }

  /** @param {CameraTarget} target */
  #centerTarget({ position, level, bodies = [], enclosesBody }) {
    const [{ camera }, { frame }] = [this, this.view.playback];
    let scale = Math.max(camera.scale, 1);
    bodies.forEach((body, index) => {
      const placement = samplePlacement(body, frame);
      const { center, halfExtents } = computeBodyAabb(body, placement.position, getAppearance(body, frame).radius);
      if (index === 0) scale = Math.max(camera.scale, FOCUS_RADIUS / Math.max(...halfExtents, FOCUS_RADIUS));
      if (placement.level !== level) return;
      const [width, height] = [0, 1].map(
        (axis) => 2 * (Math.abs(center[axis] - position[axis]) + halfExtents[axis] * (enclosesBody ? 1 : -1)),
      );
      scale = Math.min(scale, camera.computeFitScale(width, height));
    });
    camera.setView(position, scale);
  }

  /** @param {Vector2} pixel @param {number} tolerance */
  #handleClick(pixel, tolerance) {
    const [{ view }, { playback, model }] = [this, this.view];
    const isHit = (/** @type {Vector2 | null} */ position) =>
      position && computeDistance(this.camera.toScreen(...position), pixel) <= RING_RADIUS;
    const item = model.isReport && view.level.items.find(({ position }) => isHit(position));
    if (item) return view.showItem(item, { movesCamera: false });
    const hitBody = this.renderer.findBody(pixel, tolerance);
    const [previousBody, body] = [view.selectedBody, hitBody === view.selectedBody ? undefined : hitBody];
    view.selectBody(body);
    if (body && !model.isReport) playback.setQuery(formatBodyQuery(body));
    else if (previousBody && playback.query === formatBodyQuery(previousBody)) playback.setQuery("");
  }
}
