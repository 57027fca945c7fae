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

/** The id of the interval whose callback is running. @type {number | undefined} */
let ticking;

/** The adapter knows this function by its name. @template T @param {() => T} send @returns {T} */
function sendOnTick(send) {
  return send();
}

/** Sends a request so that its stack tells whether an interval sent it. @template T @param {() => T} send @returns {T} */
export function sendMarked(send) {
  return ticking === undefined ? send() : sendOnTick(send);
}

/** @param {() => number} call @param {number} delay @returns {number} */
function betweenTicks(call, delay) {
  let cause = delay > Math.min(LONGEST_TIMER, action.repeatFor) ? BACKGROUND : descend(delay);
  const done = track(cause, { label: `an interval of ${delay} ms` });
  const before = native.setInterval(() => {
    ticking = id;
    resumeAs(cause, 'background');
  }, delay);
  const id = call();
  const after = native.setInterval(() => {
    ticking = undefined;
    runAs();
    if (native.now() - cause.since < (cause.action?.repeatFor ?? Infinity)) return;
    cause = BACKGROUND;
    done();
  }, delay);
  timerCleanups.set(id, () => {
    if (ticking === id) ticking = undefined;
    native.clearTimeout(before);
    native.clearTimeout(after);
    timerCleanups.delete(id);
    done();
  });
  return id;
}

/** How to bring each timer forward, by its cleanup, with which it is forgotten.
 * @type {WeakMap<() => void, {due: () => number, hasten: (ms: number) => void}>} */
const alarms = new WeakMap();

/** @param {() => number} call @param {number} delay @param {any[]} args the app's own @returns {number} */
function startTimer(call, delay, [callback, , ...rest]) {
  const cause = delay > LONGEST_TIMER ? BACKGROUND : descend(delay);
  const id = between(call, cause, { label: `a timer of ${delay} ms`, delay }, timerCleanups, (marker) => native.setTimeout(marker, delay), native.clearTimeout);
  const due = native.now() + delay;
  const cleanup = /** @type {() => void} */ (timerCleanups.get(id));
  alarms.set(cleanup, {
    due: () => due,
    hasten(ms) {
      cleanup();
      native.clearTimeout(standIns.get(id) ?? id);
      const left = Math.max(0, due - ms - native.now());
      startTimer(() => {
        standIns.set(id, native.setTimeout(callback, left, ...rest));
        return id;
      }, left, [callback, left, ...rest]);
    },
  });
  return id;
}

/** The timers that run in place of those that were brought forward, by the ids that the app knows.
 * @type {Map<number, number>} */
const standIns = new Map();

/** @param {() => number} call @param {number} delay @param {any[]} args the app's own @returns {number} */
function startInterval(call, delay, [callback, , ...rest]) {
  const id = betweenTicks(call, delay);
  const began = native.now();
  let skipped = 0;
  const due = () => native.now() + delay - (native.now() - began + skipped) % Math.max(1, delay);
  alarms.set(/** @type {() => void} */ (timerCleanups.get(id)), {
    due,
    hasten(ms) {
      if (due() - ms <= native.now()) standIns.set(id, native.setTimeout(callback, 0, ...rest));
      skipped += ms;
    },
  });
  return id;
}

/** Lets time pass at once, as when a laptop wakes: each timer that falls due runs, in order, and an interval only once.
 * @param {number} ms */
export function skipTime(ms) {
  const all = [...timerCleanups.values()].flatMap((cleanup) => alarms.get(cleanup) ?? []);
  for (const alarm of all.sort((a, b) => a.due() - b.due())) alarm.hasten(ms);
  native.setTimeout(track(descend(0), { label: 'the timers that fell due' }), 0);
}

export function trackTimers() {
  const delayOf = (/** @type {any[]} */ args) => Math.max(0, Number(args[1]) || 0);
  intercept(globalThis, 'setTimeout', (call, _, args) => {
    const delay = delayOf(args);
    if (delay > LONGEST_TIMER) noteUnseenEffect();
    if (delay > LONGEST_TIMER && delay <= LONGEST_RESPONSE && isCaused()) action.later = Math.max(action.later, delay);
    return startTimer(call, delay, args);
  });
  intercept(globalThis, 'setInterval', (call, _, args) => {
    noteUnseenEffect();
    return startInterval(call, delayOf(args), args);
  });
  intercept(globalThis, 'requestAnimationFrame', (call) => between(
    call, document.hidden ? BACKGROUND : descend(-2), { label: 'an animation' }, frameCleanups, native.requestAnimationFrame, native.cancelAnimationFrame));
  for (const [name, cleanups] of Object.entries({ clearTimeout: timerCleanups, clearInterval: timerCleanups, cancelAnimationFrame: frameCleanups })) {
    intercept(globalThis, name, (call, _, args) => {
      const id = Number(args[0]);
      cleanups.get(id)?.();
      if (cleanups === timerCleanups && standIns.has(id)) native.clearTimeout(standIns.get(id));
      if (isCaused() && cleanups === timerCleanups && name === 'clearInterval') noteUnseenEffect();
      return call();
    });
  }
}
