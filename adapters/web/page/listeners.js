// Which events an element's own scripts listen for.

import { intercept } from './causes.js';
import { isRoot, symbolPart } from './dom.js';
import { noteListener } from './fragments.js';

/** An element that listens for more kinds of event than this is a framework's root, which hears them for others. */
const MOST_OWN_KINDS = 30;

/** @type {WeakMap<EventTarget, Set<string>>} */
const kinds = new WeakMap();

export function watchListeners() {
  intercept(EventTarget.prototype, 'addEventListener', (add, target, [type]) => {
    if (target instanceof Element) kinds.set(target, (kinds.get(target) ?? new Set()).add(type));
    noteListener(type);
    return add();
  });
}

/** @param {Element} el @param {string[]} types @returns {boolean} whether a listener for one was added to el itself */
export function listensFor(el, types) {
  const own = kinds.get(el);
  return own !== undefined && types.some((type) => own.has(type));
}

/** Reports whether el handles one of some events, by any means. React and Svelte listen at the root, and leave each
 * element's handlers on it.
 * @param {Element} el @param {string[]} types @returns {boolean} */
export function handles(el, types) {
  if (isRoot(el) || (kinds.get(el)?.size ?? 0) > MOST_OWN_KINDS) return false;
  const any = /** @type {any} */ (el);
  const props = any[Object.keys(el).find((key) => key.startsWith('__reactProps')) ?? ''] ?? {};
  const given = Object.keys(props).filter((name) => props[name]).map((name) => name.toLowerCase());
  return listensFor(el, types) || types.some((type) => any[`on${type}`] ?? any[`__${type}`] ?? symbolPart(el, 'events')?.[type] ?? given.includes(`on${type}`));
}
