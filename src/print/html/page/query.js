// The filter query: terms that must all match. A term in double quotes must equal a whole name, case-sensitively.

/** @import { Body } from "./model.js" */
/** @import { RunHistory } from "./run_history.js" */

const TERM_PATTERN = /"((?:\\.|[^"\\])*)"(?!\S)|\S+/g;

/** Returns the query that matches only `body`. @param {Body} body */
export const formatBodyQuery = (body) => JSON.stringify(body.name);

/** @param {string} query @returns {((text: string) => boolean)[]} */
export function parseQuery(query) {
  return Array.from(query.matchAll(TERM_PATTERN), ([term, quoted]) => {
    const [exactName, substring] = [quoted?.replace(/\\(.)/g, "$1"), term.toLowerCase()];
    return (text) => text === exactName || (exactName === undefined && text.toLowerCase().includes(substring));
  });
}

/**
 * Returns a predicate that matches `query` against an event's kind, bodies and annotation.
 * @param {RunHistory} run
 * @param {string} query
 */
export function createEventPredicate({ bodies, kinds, annotations, events }, query) {
  const termMatches = parseQuery(query).map((matchesTerm) => ({
    kinds: kinds.map((kind) => matchesTerm(kind.name)),
    // Offset by 1, so that index 0 represents an absent body.
    bodies: [false, ...bodies.map((body) => matchesTerm(body.name))],
    annotations: annotations.map(matchesTerm),
  }));
  return (/** @type {number} */ event) =>
    termMatches.every(
      (term) =>
        term.kinds[events.kind[event]] ||
        term.bodies[events.actor[event] + 1] ||
        term.bodies[events.other[event] + 1] ||
        term.annotations[events.annotation[event]],
    );
}

/**
 * Removes the terms that are event kinds from `query`, for filtering contacts.
 * @param {RunHistory} run
 * @param {string} query
 */
export function removeKindTerms({ kinds }, query) {
  return query.replace(TERM_PATTERN, (term) => (kinds.some((kind) => kind.name === term.toLowerCase()) ? "" : term));
}
