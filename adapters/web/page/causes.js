// Which work an action caused, so that a step waits for that and for nothing else.
//
// Work belongs to the current action unless it is known to descend from an older one.

/** @typedef {{label: string, url?: string, delay?: number}} Work */
/** @typedef {{pending: Set<Work>, repeatFor: number, started: number, seen: boolean, signs: Set<Sign>, later: number,
 *   target?: Element, masks?: boolean, chance?: boolean}} Action chance: it drew a random number; later: the longest timer that it set and that is not waited for */
/** @typedef {{action?: Action, delays: number[], since: number}} Cause */

export const native = {
  setTimeout: setTimeout.bind(globalThis),
  clearTimeout: clearTimeout.bind(globalThis),
  setInterval: setInterval.bind(globalThis),
  requestAnimationFrame: requestAnimationFrame.bind(globalThis),
  cancelAnimationFrame: cancelAnimationFrame.bind(globalThis),
  postTask: /** @type {any} */ (globalThis).scheduler.postTask.bind(/** @type {any} */ (globalThis).scheduler),
  now: performance.now.bind(performance),
  listen: EventTarget.prototype.addEventListener,
};

/** @param {number} repeatFor how long to follow work that keeps setting itself up again @returns {Action} */
function newAction(repeatFor) {
  return { pending: new Set(), repeatFor, started: native.now(), seen: false, signs: new Set(), later: 0 };
}

/** Loading the page is its first action. What repeats from the start is polling, and is not followed for long. */
export let action = newAction(50);
/** @type {Cause} */
export const BACKGROUND = { delays: [], since: 0 };
/** @type {Cause | undefined} the cause of the callback that is running, where that is known */
export let running;
/** @type {Set<() => void>} */
export const sleepers = new Set();

export function wake() {
  for (const sleeper of sleepers) sleeper();
}

/** @returns {boolean} whether the code that is running counts as the current action's */
export function isCaused() {
  return !running || running.action === action;
}

/** The cause of work that starts now. A request has the delay -1, and an animation frame -2.
 * @param {number} delay @returns {Cause} */
export function descend(delay) {
  if (!isCaused()) return BACKGROUND;
  const { delays, since } = running ?? { delays: [], since: native.now() };
  const repeats = delays.length > 20 || (delay !== -1 && delays.includes(delay));
  if (repeats && native.now() - since > action.repeatFor) return BACKGROUND;
  return { action, delays: [...delays.slice(-20), delay], since: delays.includes(delay) || repeats ? since : native.now() };
}

/** @param {Cause} cause @param {Work} work @returns {() => void} marks the work as done */
export function track(cause, work) {
  cause.action?.pending.add(work);
  return () => {
    if (cause.action?.pending.delete(work)) wake();
  };
}

/** Puts the rest of this task, with its promise callbacks, down to cause.
 * @param {Cause} cause @param {string} [priority] 'background' also covers the tasks that are already due */
export function resumeAs(cause, priority = 'user-blocking') {
  running = cause;
  native.postTask(() => {
    if (running === cause) running = undefined;
  }, { priority });
}

/** Replaces a built-in with one that looks the same and calls through around.
 * @param {any} owner @param {string} name @param {(call: () => any, self: any, args: any[]) => any} around
 * @returns {() => void} puts the original back */
export function intercept(owner, name, around) {
  const original = owner?.[name];
  if (typeof original !== 'function') return () => {};
  const proxy = new Proxy(original, {
    apply(target, self, args) {
      try {
        return around(() => Reflect.apply(target, self, args), self, args);
      } catch (error) {
        throw withoutOurFrames(error);
      }
    },
  });
  owner[name] = proxy;
  return () => {
    if (owner[name] === proxy) owner[name] = original;
  };
}

/** @param {any} error @returns {any} */
export function withoutOurFrames(error) {
  if (typeof error?.stack === 'string') Reflect.set(error, 'stack', error.stack.replace(/\n.*uidebug:agent.*/g, ''));
  return error;
}

/** Something changed that shows on the page. */
export function noteEffect() {
  if (!isCaused() || action.seen) return;
  action.seen = true;
  wake();
}

/** @typedef {'request' | 'inner' | 'perceived'} Sign inner: work that stays in the page, such as a write to storage or a
 * long timer; perceived: what a user would notice, such as a sound or a copied text */

/** Something happened that leaves no mark on the DOM, or not yet.
 * @param {Sign} [sign] */
export function noteUnseenEffect(sign = 'inner') {
  if (isCaused()) action.signs.add(sign);
}

/** @param {Cause} [cause] the cause of the code that runs from now on, if that is known */
export function runAs(cause) {
  running = cause;
}

/** @param {{target?: Element, masks?: boolean}} facts */
export function startAction(facts) {
  action = { ...newAction(1000), ...facts };
  running = undefined;
}
