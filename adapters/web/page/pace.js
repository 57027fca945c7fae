// Waits between the parts of one gesture, for the work that the page has put off. Where there is none, there is no wait.

import { action, native } from './causes.js';
import { idle, nap } from './waits.js';
/** @import { Work } from './causes.js' */

/** @param {(work: Work) => unknown} counts @param {number} limit @returns {Promise<boolean>} whether there was such work */
export async function outwait(counts, limit) {
  const deadline = native.now() + limit;
  for (let waited = false; ; waited = true) {
    await idle();
    if (![...action.pending].some(counts) || native.now() >= deadline) return waited;
    await nap(Math.min(20, deadline - native.now()));
  }
}

/** Waits for the action's animation frames, and for its timers of up to some length.
 * @param {number} longest @returns {Promise<boolean>} whether there were any */
export function keepPace(longest) {
  return outwait(({ url, delay = 0 }) => !url && delay <= longest, longest + 50);
}

/** Holds a pressed pointer still for the timers that the press has set.
 * @param {number} longest @returns {Promise<number>} the length of one that is longer, or 0 */
export async function holdStill(longest) {
  await outwait(({ delay }) => delay && delay <= longest, longest + 50);
  return Math.max(0, ...[...action.pending].map(({ delay = 0 }) => (delay > longest ? delay : 0)));
}
