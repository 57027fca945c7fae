// Which work an action caused, so that a step waits for that and for nothing else.
//
// Work belongs to the current action unless it is known to descend from an older one. Callbacks are never wrapped, so
// none of our frames shows in the app's stacks: a marker timer on each side of the app's own tells whose turn it is.

/** A timer longer than this is a schedule, not a response. */
const LONGEST_TIMER = 1000;
/** A verification still waits for one of up to this length. */
const LONGEST_RESPONSE = 5000;

/** @typedef {{label: string, url?: string}} Work */
/** @typedef {{pending: Set<Work>, repeatFor: number, started: number, seen: boolean, signs: Set<Sign>, later: number,
 *   target?: Element, masks?: boolean}} Action later: the longest timer that it set and that is not waited for */
/** @typedef {{action?: Action, delays: number[], since: number}} Cause */

const native = {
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
let action = newAction(50);
/** @type {Cause} */
const BACKGROUND = { delays: [], since: 0 };
/** @type {Cause | undefined} the cause of the callback that is running, where that is known */
let running;
/** @type {Set<() => void>} */
const sleepers = new Set();

function wake() {
  for (const sleeper of sleepers) sleeper();
}

/** @returns {boolean} whether the code that is running counts as the current action's */
function isCaused() {
  return !running || running.action === action;
}

/** The cause of work that starts now. A request has the delay -1, and an animation frame -2.
 * @param {number} delay @returns {Cause} */
function descend(delay) {
  if (!isCaused()) return BACKGROUND;
  const { delays, since } = running ?? { delays: [], since: native.now() };
  const repeats = delays.length > 20 || (delay !== -1 && delays.includes(delay));
  if (repeats && native.now() - since > action.repeatFor) return BACKGROUND;
  return { action, delays: [...delays.slice(-20), delay], since: delays.includes(delay) || repeats ? since : native.now() };
}

/** @param {Cause} cause @param {Work} work @returns {() => void} marks the work as done */
function track(cause, work) {
  cause.action?.pending.add(work);
  return () => {
    if (cause.action?.pending.delete(work)) wake();
  };
}

/** Puts the rest of this task, with its promise callbacks, down to cause.
 * @param {Cause} cause @param {string} [priority] 'background' also covers the tasks that are already due */
function resumeAs(cause, priority = 'user-blocking') {
  running = cause;
  native.postTask(() => {
    if (running === cause) running = undefined;
  }, { priority });
}

/** Replaces a built-in with one that looks the same and calls through around.
 * @param {any} owner @param {string} name @param {(call: () => any, self: any, args: any[]) => any} around
 * @returns {() => void} puts the original back */
function intercept(owner, name, around) {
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
function withoutOurFrames(error) {
  if (typeof error?.stack === 'string') Reflect.set(error, 'stack', error.stack.replace(/\n.*uidebug:agent.*/g, ''));
  return error;
}

/** @type {Map<number, () => void>} */
const timerCleanups = new Map();
/** @type {Map<number, () => void>} */
const frameCleanups = new Map();

/** @param {() => number} call @param {Cause} cause @param {string} label @param {Map<number, () => void>} cleanups
 * @param {(marker: () => void) => number} schedule @param {(id: number) => void} cancel @returns {number} */
function between(call, cause, label, cleanups, schedule, cancel) {
  const before = schedule(() => {
    running = cause;
  });
  const id = call();
  const done = track(cause, { label });
  const after = schedule(() => {
    running = undefined;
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
    running = undefined;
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

function trackTimers() {
  const delayOf = (/** @type {any[]} */ args) => Math.max(0, Number(args[1]) || 0);
  intercept(globalThis, 'setTimeout', (call, _, args) => {
    const delay = delayOf(args);
    if (delay > LONGEST_TIMER) noteUnseenEffect();
    if (delay > LONGEST_TIMER && delay <= LONGEST_RESPONSE && isCaused()) action.later = Math.max(action.later, delay);
    const cause = delay > LONGEST_TIMER ? BACKGROUND : descend(delay);
    return between(call, cause, `a timer of ${delay} ms`, timerCleanups, (marker) => native.setTimeout(marker, delay), native.clearTimeout);
  });
  intercept(globalThis, 'setInterval', (call, _, args) => {
    noteUnseenEffect();
    return betweenTicks(call, delayOf(args));
  });
  intercept(globalThis, 'requestAnimationFrame', (call) => between(
    call, document.hidden ? BACKGROUND : descend(-2), 'an animation', frameCleanups, native.requestAnimationFrame, native.cancelAnimationFrame));
  for (const [name, cleanups] of Object.entries({ clearTimeout: timerCleanups, clearInterval: timerCleanups, cancelAnimationFrame: frameCleanups })) {
    intercept(globalThis, name, (call, _, args) => {
      cleanups.get(Number(args[0]))?.();
      if (isCaused() && cleanups === timerCleanups && name === 'clearInterval') noteUnseenEffect();
      return call();
    });
  }
}
