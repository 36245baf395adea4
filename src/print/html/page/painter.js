// Draws shapes and text on a canvas, from world coordinates and with the theme's colors.

import { createOpenPolyline } from "./geometry.js";
/** @import { Camera } from "./camera.js" */
/** @import { Polyline, Vector2 } from "./geometry.js" */
/** @import { Body } from "./model.js" */

/**
 * @typedef {object} DrawStyle
 * @property {string} [fill]
 * @property {number} [opacity]  The opacity of the fill.
 * @property {string} [stroke]
 * @property {number} [width]
 * @property {number[]} [dash]
 * @property {number} [alpha]  Multiplies the opacity of both fill and stroke.
 */

export class CanvasPainter {
  /** @type {Map<string, string>} */
  #colorCache = new Map();

  /** @param {HTMLCanvasElement} canvas @param {Camera} camera */
  constructor(canvas, camera) {
    const context = canvas.getContext("2d");
    if (!context) throw new Error("the browser does not support a 2d canvas context");
    this.context = context;
    this.camera = camera;
  }

  /** @param {string} name  A color name of the palette. */
  #getColor(name) {
    const color = this.#colorCache.get(name) ?? getComputedStyle(document.body).getPropertyValue(`--${name}`);
    this.#colorCache.set(name, color);
    return color;
  }

  clearColorCache() {
    this.#colorCache.clear();
  }

  /**
   * Starts a frame with a copy of the canvas of `background`, or with the background color.
   * @param {CanvasPainter} [background]
   */
  beginFrame(background) {
    const { context, camera } = this;
    const [width, height] = [camera.width, camera.height].map((length) => Math.ceil(length * devicePixelRatio) || 1);
    if (context.canvas.width !== width || context.canvas.height !== height) {
      Object.assign(context.canvas, { width, height });
    }
    context.resetTransform();
    context.globalAlpha = 1;
    context.fillStyle = this.#getColor("background");
    if (background) context.drawImage(background.context.canvas, 0, 0);
    else context.fillRect(0, 0, width, height);
    context.scale(devicePixelRatio, devicePixelRatio);
    context.lineJoin = context.lineCap = "round";
    context.font = "12px system-ui, sans-serif";
    context.textBaseline = "middle";
  }

  /** @param {DrawStyle} style */
  #applyStyle({ fill, opacity = 1, stroke, width = 1, dash = [], alpha = 1 }) {
    const { context } = this;
    if (fill) {
      context.globalAlpha = opacity * alpha;
      context.fillStyle = this.#getColor(fill);
      context.fill();
    }
    if (stroke) {
      context.globalAlpha = alpha;
      context.strokeStyle = this.#getColor(stroke);
      context.lineWidth = width;
      context.setLineDash(dash);
      context.stroke();
    }
  }

  /** @param {Polyline[]} lines @param {Vector2} offset */
  #buildPath(lines, [offsetX, offsetZ]) {
    const { context, camera } = this;
    const [left, top] = camera.toScreen(offsetX, offsetZ);
    context.beginPath();
    for (const { vertices } of lines) {
      context.moveTo(left + vertices[0] * camera.scale, top + vertices[1] * camera.scale);
      for (let index = 2; index < vertices.length; index += 2) {
        context.lineTo(left + vertices[index] * camera.scale, top + vertices[index + 1] * camera.scale);
      }
    }
  }

  /** @param {Polyline[]} lines @param {DrawStyle} style @param {Vector2} offset  Added to each vertex. */
  drawPolylines(lines, style, offset = [0, 0]) {
    if (lines.length === 0) return;
    this.#buildPath(lines, offset);
    this.#applyStyle(style);
  }

  /** @param {{body: Body, position: Vector2, halfExtents: Vector2}} visibleBody @param {DrawStyle} style */
  drawBodyShape({ body, position, halfExtents }, style) {
    if (!body.getShape) return this.drawDisc(position, halfExtents[0], style);
    const { outline } = body.getShape();
    const [rings, fences] = [true, false].map((isClosed) => outline.filter((line) => line.isClosed === isClosed));
    this.drawPolylines(rings, style, position);
    this.drawPolylines(fences, { ...style, fill: undefined, width: 1.5 + (style.width ?? 1) }, position);
  }

  /** Fills `path`, whose unit is `cellSize`.
   * @param {Path2D} path @param {{origin: Vector2, cellSize: Vector2}} grid @param {string} color @param {number} opacity */
  fillCells(path, { origin, cellSize }, color, opacity) {
    const { context, camera } = this;
    context.save();
    context.transform(cellSize[0] * camera.scale, 0, 0, cellSize[1] * camera.scale, ...camera.toScreen(...origin));
    Object.assign(context, { globalAlpha: opacity, fillStyle: this.#getColor(color) });
    context.fill(path);
    context.restore();
  }

  /** Whether `pixel` is inside a ring of `outline`, or within `tolerance` pixels of one of its edges.
   * @param {Polyline[]} outline @param {Vector2} offset @param {Vector2} pixel @param {number} tolerance */
  containsPixel(outline, offset, [x, y], tolerance) {
    const devicePoint = /** @type {const} */ ([x * devicePixelRatio, y * devicePixelRatio]);
    const rings = outline.filter((line) => line.isClosed);
    this.#buildPath(rings, offset);
    if (this.context.isPointInPath(...devicePoint)) return true;
    this.#buildPath(outline, offset);
    this.context.lineWidth = 2 * tolerance;
    this.context.setLineDash([]);
    return this.context.isPointInStroke(...devicePoint);
  }

  /** @param {Vector2} center @param {number} pixelRadius @param {DrawStyle} style */
  drawDisc(center, pixelRadius, style) {
    if (!this.camera.isInViewport(center, pixelRadius + 2)) return;
    this.context.beginPath();
    this.context.arc(...this.camera.toScreen(...center), pixelRadius, 0, 2 * Math.PI);
    this.#applyStyle(style);
  }

  /** An arrow of constant pixel size. @param {Vector2} center @param {Vector2} direction @param {DrawStyle} style */
  drawArrow(center, [directionX, directionZ], style, halfLength = 12) {
    const getVertex = (/** @type {number} */ forward, /** @type {number} */ lateral) => [
      center[0] + (directionX * forward - directionZ * lateral) / this.camera.scale,
      center[1] + (directionZ * forward + directionX * lateral) / this.camera.scale,
    ];
    const lines = [
      [getVertex(-halfLength, 0), getVertex(halfLength, 0)],
      [getVertex(halfLength - 6, -4), getVertex(halfLength, 0), getVertex(halfLength - 6, 4)],
    ];
    this.drawPolylines(
      lines.map((vertices) => createOpenPolyline(vertices.flat())),
      style,
    );
  }

  /** Draws `text` with a halo. (x, y) is the pixel at the middle of its left end.
   * @param {string} text @param {string} color @param {number} x @param {number} y @param {number} haloOpacity */
  drawText(text, color, x, y, haloOpacity) {
    const { context } = this;
    context.setLineDash([]);
    Object.assign(context, { globalAlpha: haloOpacity, lineWidth: 4, strokeStyle: this.#getColor("background") });
    context.strokeText(text, x, y);
    Object.assign(context, { globalAlpha: 1, fillStyle: this.#getColor(color) });
    context.fillText(text, x, y);
  }
}
