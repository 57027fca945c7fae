// The styles that may be the cause of a fault.

import { refOf } from './refs.js';

/** @typedef {{ref: number, pseudo?: string, properties: string[]}} Suspect */

/** @param {Element} el @param {string} properties @param {string} [pseudo] @returns {Suspect} */
export function suspect(el, properties, pseudo) {
  return { ref: refOf(el), pseudo, properties: properties.split(' ') };
}
