// The events, contacts and counters of a run, with queries by frame. All values are recorded; nothing is simulated.

import { addVectors } from "./geometry.js";
import { countFramesUpTo, samplePlacement } from "./model.js";
/** @import { Body, Placement } from "./model.js" */

/** @typedef {{name: string, frames: number[], values: bigint[]}} Counter */
/** @typedef {{name: string, isListed: boolean}} EventKind */

/**
 * One array per field, since there may be millions of events. A body is its index, or -1 if absent.
 * @typedef {object} EventColumns
 * @property {Float64Array} frame
 * @property {Float64Array} repeatCount  The number of following frames that repeat the event.
 * @property {Uint8Array} kind
 * @property {Int32Array} actor
 * @property {Int32Array} other
 * @property {Uint32Array} annotation
 * @property {Map<number, bigint>} value  The values of counter events.
 * @property {Map<number, Placement>} offset  Relative to the actor's placement at the end of the frame, if nonzero.
 */

/**
 * @typedef {object} RunData
 * @property {number} fps
 * @property {number} lastFrame
 * @property {Body[]} bodies
 * @property {Counter[]} counters
 * @property {EventColumns} events
 * @property {EventKind[]} kinds
 * @property {string[]} annotations
 */

/** Returns undefined before the counter's owner is spawned. @param {Counter} counter @param {number} frame */
export const findCounterValue = ({ frames, values }, frame) =>
  values[countFramesUpTo(frames.length, (index) => frames[index], frame) - 1];

export class RunHistory {
  /** @param {RunData} runData */
  constructor(runData) {
    this.fps = runData.fps;
    this.lastFrame = runData.lastFrame;
    this.bodies = runData.bodies;
    this.counters = runData.counters;
    this.events = runData.events;
    this.kinds = runData.kinds;
    this.annotations = runData.annotations;
    /** The `touch` event of each contact. @type {number[]} */
    this.touches = [];
    /** The frame of each contact's `release`. @type {number[]} */
    this.releases = [];
    this.#pairContacts();
  }

  #pairContacts() {
    /** @type {Map<number, number>} */
    const openContacts = new Map();
    this.events.frame.forEach((frame, event) => {
      const kindName = this.getEventKind(event);
      if (kindName === "touch") {
        openContacts.set(this.getPairKey(event), this.touches.push(event) - 1);
        this.releases.push(Infinity);
      } else if (kindName === "release") {
        const contact = openContacts.get(this.getPairKey(event));
        if (contact !== undefined) this.releases[contact] = frame;
      }
    });
  }

  /** @param {number} event */
  getEventKind(event) {
    return this.kinds[this.events.kind[event]].name;
  }

  /** Returns a key that is unique to the actor and other body of `event`. @param {number} event */
  getPairKey(event) {
    return this.events.actor[event] * this.bodies.length + this.events.other[event];
  }

  /** Returns the actor and the other body of `event`, if present. @param {number} event */
  listEventBodies(event) {
    return [this.events.actor[event], this.events.other[event]]
      .filter((index) => index >= 0)
      .map((index) => this.bodies[index]);
  }

  /** @param {number} event @returns {Placement | undefined} */
  getEventPlacement(event) {
    const [actor] = this.listEventBodies(event);
    if (!actor) return undefined;
    const { level, position, y } = samplePlacement(actor, this.events.frame[event]);
    const offset = this.events.offset.get(event) ?? { level: 0, position: [0, 0], y: 0 };
    return { level: level + offset.level, position: addVectors(position, offset.position), y: y + offset.y };
  }

  /**
   * Returns 1 for each body in a contact on `frame`, including contacts that begin and end on it.
   * @param {number} frame
   */
  computeTouchMask(frame) {
    const { touches, releases, events } = this;
    const touchMask = new Uint8Array(this.bodies.length);
    const countContactsUpTo = (/** @type {number} */ lastFrame) =>
      countFramesUpTo(touches.length, (index) => events.frame[touches[index]], lastFrame);
    const [previousCount, currentCount] = [countContactsUpTo(frame - 1), countContactsUpTo(frame)];
    for (let contact = 0; contact < currentCount; contact++) {
      if (releases[contact] > frame || contact >= previousCount) {
        touchMask[events.actor[touches[contact]]] = touchMask[events.other[touches[contact]]] = 1;
      }
    }
    return touchMask;
  }
}
