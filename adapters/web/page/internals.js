// What a custom element tells the browser of itself, which no attribute shows.

import { intercept } from './causes.js';

/** @type {WeakMap<Element, ElementInternals>} */
const internals = new WeakMap();

/** Set once any element has them, so that other pages are spared the search. */
export let hasInternals = false;

export function watchInternals() {
  intercept(HTMLElement.prototype, 'attachInternals', (attach, el) => {
    const own = attach();
    internals.set(el, own);
    hasInternals = true;
    return own;
  });
}

/** @param {Element} el @returns {ElementInternals | undefined} */
export function internalsOf(el) {
  return internals.get(el);
}

/** An ARIA attribute, or else the element's own default for it.
 * @param {Element} el @param {string} name such as ValueNow @returns {string | null} */
export function ariaOf(el, name) {
  return el.getAttribute(`aria-${name.toLowerCase()}`) ?? /** @type {any} */ (internals.get(el))?.[`aria${name}`] ?? null;
}
