// Timers and animation frames, as causes to wait for.
//
// Callbacks are never wrapped, so none of our frames shows in the app's stacks: a marker timer on each side of the app's
// own tells whose turn it is.

import { action, BACKGROUND, descend, intercept, isCaused, native, noteUnseenEffect, resumeAs, runAs, running, track } from './causes.js';
/** @import { Cause } from './causes.js' */

/** A timer longer than this is a schedule, not a response. */
export const LONGEST_TIMER = 1000;

/** A verification still waits for one of up to this length. */
const LONGEST_RESPONSE = 5000;

/** @type {Map<number, () => void>} */
const timerCleanups = new Map();

/** @type {Map<number, () => void>} */
const frameCleanups = new Map();

/** @param {() => number} call @param {Cause} cause @param {{label: string, delay?: number}} work @param {Map<number, () => void>} cleanups
 * @param {(marker: () => void) => number} schedule @param {(id: number) => void} cancel @returns {number} */
function between(call, cause, work, cleanups, schedule, cancel) {
  const before = schedule(() => runAs(cause));
  const id = call();
  const done = track(cause, work);
  const after = schedule(() => {
    runAs();
    cleanups.delete(id);
    done();
  });
  cleanups.set(id, () => {
    cancel(before);
    // A timer may clear itself as it runs, and then the closing marker must still come.
    if (running !== cause || cause === BACKGROUND) cancel(after);
    if (running === cause) resumeAs(cause);
    cleanups.delete(id);
    done();
  });
  return id;
}

/** @param {() => number} call @param {number} delay @returns {number} */
function betweenTicks(call, delay) {
  let cause = delay > Math.min(LONGEST_TIMER, action.repeatFor) ? BACKGROUND : descend(delay);
  const done = track(cause, { label: `an interval of ${delay} ms` });
  const before = native.setInterval(() => resumeAs(cause, 'background'), delay);
  const id = call();
  const after = native.setInterval(() => {
    runAs();
    if (native.now() - cause.since < (cause.action?.repeatFor ?? Infinity)) return;
    cause = BACKGROUND;
    done();
  }, delay);
  timerCleanups.set(id, () => {
    native.clearTimeout(before);
    native.clearTimeout(after);
    timerCleanups.delete(id);
    done();
  });
  return id;
}

export function trackTimers() {
  const delayOf = (/** @type {any[]} */ args) => Math.max(0, Number(args[1]) || 0);
  intercept(globalThis, 'setTimeout', (call, _, args) => {
    const delay = delayOf(args);
    if (delay > LONGEST_TIMER) noteUnseenEffect();
    if (delay > LONGEST_TIMER && delay <= LONGEST_RESPONSE && isCaused()) action.later = Math.max(action.later, delay);
    const cause = delay > LONGEST_TIMER ? BACKGROUND : descend(delay);
    return between(call, cause, { label: `a timer of ${delay} ms`, delay }, timerCleanups, (marker) => native.setTimeout(marker, delay), native.clearTimeout);
  });
  intercept(globalThis, 'setInterval', (call, _, args) => {
    noteUnseenEffect();
    return betweenTicks(call, delayOf(args));
  });
  intercept(globalThis, 'requestAnimationFrame', (call) => between(
    call, document.hidden ? BACKGROUND : descend(-2), { label: 'an animation' }, frameCleanups, native.requestAnimationFrame, native.cancelAnimationFrame));
  for (const [name, cleanups] of Object.entries({ clearTimeout: timerCleanups, clearInterval: timerCleanups, cancelAnimationFrame: frameCleanups })) {
    intercept(globalThis, name, (call, _, args) => {
      cleanups.get(Number(args[0]))?.();
      if (isCaused() && cleanups === timerCleanups && name === 'clearInterval') noteUnseenEffect();
      return call();
    });
  }
}
