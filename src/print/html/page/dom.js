// DOM helpers. Strings are always inserted as text nodes, never as markup.

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 */
export function getElement(id, type) {
  const element = document.getElementById(id);
  if (!(element instanceof type)) throw new Error(`element #${id} is missing or is not a ${type.name}`);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
export function createElement(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

/** @param {string} id @param {() => void} listener */
export function addClickListener(id, listener) {
  getElement(id, HTMLButtonElement).addEventListener("click", listener);
}

/** Returns a button with a count, which a click presses or releases.
 * @param {Node} label @param {number} count @param {() => void} onToggle */
export function createToggleChip(label, count, onToggle) {
  const chip = createElement("button", "", label, ` ${formatInteger(count)}`);
  chip.ariaPressed = "false";
  chip.addEventListener("click", () => {
    chip.ariaPressed = String(chip.ariaPressed === "false");
    onToggle();
  });
  return chip;
}

/** Returns a function that schedules `callback` for the next animation frame, at most once per frame.
 * @param {() => void} callback */
export function throttleToAnimationFrame(callback) {
  let isScheduled = false;
  return () => {
    if (isScheduled) return;
    isScheduled = true;
    requestAnimationFrame(() => {
      isScheduled = false;
      callback();
    });
  };
}

/** @param {number} value @param {number} min @param {number} max */
export const clamp = (value, min, max) => Math.max(min, Math.min(max, value));

/** Returns the index after or before `index` in a cycle of `count`. From -1, that is the first or the last.
 * @param {number} index @param {1 | -1} direction @param {number} count */
export const getAdjacentIndex = (index, direction, count) =>
  index < 0 && direction < 0 ? count - 1 : (index + direction + count) % count;

/** Formats `value` with at most two decimals. @param {number} value */
export const formatDecimal = (value) => String(Number(value.toFixed(2)) + 0);

/** @param {number} count */
export const formatInteger = (count) => count.toLocaleString("en");

/** Returns the largest of 1, 2 or 5 times a power of ten that is at most `max`. @param {number} max */
export function roundDownLength(max) {
  const power = 10 ** Math.floor(Math.log10(max));
  return Number((([5, 2].find((factor) => factor * power <= max) ?? 1) * power).toPrecision(1));
}
