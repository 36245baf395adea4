// Keeps a right-to-left name from reordering the text around it.

import { createElement } from "./dom.js";

/** The blocks whose default bidirectional class is R or AL, and the right-to-left mark. */
const RIGHT_TO_LEFT_PATTERN = /[\u0590-\u08ff\u200f\ufb1d-\ufdff\ufe70-\ufeff\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/u;

/** @param {string} name */
export const createNameElement = (name) => createElement("bdi", "", name);

/** For an attribute or a canvas, where there is no `bdi` element. @param {string} name */
export const isolateName = (name) => (RIGHT_TO_LEFT_PATTERN.test(name) ? `\u2068${name}\u2069` : name);

/** Returns `names` separated by arrows. @param {string[]} names */
export const createNameChain = (names) => names.flatMap((name) => [" → ", createNameElement(name)]).slice(1);

/** @param {string[]} names */
export const formatNameChain = (names) => names.map(isolateName).join(" → ");

/** Removes the `LEVEL/` of `level` from `name`. @param {string} name @param {{name: string}} level */
export const stripLevelPrefix = (name, level) =>
  name.startsWith(`${level.name}/`) ? name.slice(level.name.length + 1) : name;

/** Splits messages from `sim` into text, names and frame numbers. */
export class MessageFormatter {
  /** @param {string[]} names  The names that a message may contain. */
  constructor(names) {
    const specialNames = names.filter((name) => RIGHT_TO_LEFT_PATTERN.test(name) || /frame \d/.test(name));
    const alternatives = [...new Set(specialNames)]
      .sort((a, b) => b.length - a.length)
      .map((name) => `${name.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")}|`);
    this.pattern = new RegExp(`(${alternatives.join("")}${RIGHT_TO_LEFT_PATTERN.source}+)|\\bframe (\\d+)`, "gu");
  }

  /**
   * @param {string} message
   * @param {(frame: number, text: string) => Node | string} createFrameNode  Replaces each `frame 12` outside a name.
   */
  createNodes(message, createFrameNode = (_, text) => text) {
    const nodes = [];
    let offset = 0;
    for (const { 0: text, 1: name, 2: frame, index } of message.matchAll(this.pattern)) {
      nodes.push(message.slice(offset, index), name ? createNameElement(name) : createFrameNode(Number(frame), text));
      offset = index + text.length;
    }
    return [...nodes, message.slice(offset)];
  }
}
