// The time and the luck that a page begins with, where its looks are to be compared.

import { setClock } from './clock.js';

/** The clock goes on from there, since a library that measures a delay by it would otherwise wait for ever.
 * @param {number} at in milliseconds since 1970 @param {number} seed */
export function freeze(at, seed) {
  setClock(Math.round(at - performance.timeOrigin - performance.now()));
  let state = seed % 2147483646 + 1;
  /** @type {any} */ (globalThis).Math.random = () => (state = state * 48271 % 2147483647) / 2147483647;
}
