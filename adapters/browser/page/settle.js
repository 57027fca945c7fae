// The start of an action, and the wait for its end.

const PAINT_ONLY = /color|shadow|outline|border|background|filter|fill|stroke|decoration|^(offset|computedOffset|easing|composite)$/i;

let stateBefore = { fields: '', cookies: '' };

/** @param {{ref?: number, judged?: boolean, masks?: boolean}} options judged: whether "nothing happened" would be a finding */
function begin({ ref, judged, masks }) {
  mutations.takeRecords();
  stopSpies();
  action = newAction(1000);
  action.target = (ref && elementOf(ref)) || undefined;
  action.masks = masks;
  running = undefined;
  if (!judged) return;
  stateBefore = silentState();
  startSpies();
}

/** The animations that will end soon, and that move or reveal something. A change of colour is not worth a wait.
 * @returns {Animation[]} */
function movingAnimations() {
  const roots = shadowRoots.size < 200 ? allRoots() : [document];
  return roots.flatMap((root) => root.getAnimations()).filter((animation) => {
    const effect = animation.effect;
    if (animation.playState !== 'running' || !(effect instanceof KeyframeEffect)) return false;
    const end = effect.getComputedTiming().endTime;
    if (typeof end !== 'number' || end > 1500 || /ripple/i.test(effect.target?.getAttribute('class') ?? '')) return false;
    return effect.getKeyframes().some((frame) => Object.keys(frame).some((property) => !PAINT_ONLY.test(property)));
  });
}

/** @param {number} ms @returns {Promise<void>} resolves after ms, or when some work ends */
function nap(ms) {
  return new Promise((resolve) => {
    const done = () => {
      sleepers.delete(done);
      native.clearTimeout(timer);
      resolve();
    };
    const timer = native.setTimeout(done, ms);
    sleepers.add(done);
  });
}

/** @param {(done: () => void) => void} schedule @param {number} patience @returns {Promise<void>} */
function soon(schedule, patience) {
  return new Promise((resolve) => {
    const timer = native.setTimeout(resolve, patience);
    schedule(() => {
      native.clearTimeout(timer);
      resolve();
    });
  });
}

/** Lets every task that is already queued run, such as a framework's render. @returns {Promise<void>} */
function idle() {
  return soon((done) => native.postTask(done, { priority: 'background' }), 50);
}

/** @returns {Promise<void>} */
async function nextPaint() {
  if (matchMedia('(scripting: none)').matches) return;
  await soon(native.requestAnimationFrame, 100);
  await soon(native.requestAnimationFrame, 100);
}

/** @returns {Work[]} */
function pendingWork() {
  const work = [...action.pending].filter(({ label }) => !waived.includes(label));
  if (work.length) return work;
  const young = native.now() - action.started < 2000;
  if (young && native.now() - lastScroll < 40 && lastScroll > action.started) return [{ label: 'scrolling' }];
  const started = (/** @type {Animation} */ a) => a.startTime === null || Number(a.startTime) >= action.started - 20;
  const fresh = movingAnimations().filter(started);
  return fresh.length && native.now() - lastWork < 1600 ? [{ label: 'an animation' }] : [];
}

/** When the action last had work other than animations, which some pages start for ever. */
let lastWork = 0;

/** @param {{wait: number, paint?: boolean}} options
 * @returns {Promise<{pending: Work[], signs: Sign[], laterMS: number, misread: string[], fleeting: string[], broken: object[]}>} */
async function settle({ wait, paint }) {
  const deadline = native.now() + wait;
  /** @type {Work[]} */
  let pending = [];
  lastWork = Math.max(lastWork, action.started);
  if (paint) await nextPaint();
  // A frame in which scripts are off has no timers to wait with, and nothing to wait for.
  for (let quiet = 0; quiet < 2 && !matchMedia('(scripting: none)').matches;) {
    await idle();
    pending = pendingWork();
    quiet = pending.length ? 0 : quiet + 1;
    if (action.pending.size) lastWork = native.now();
    if (native.now() >= deadline) break;
    if (pending.length) await nap(Math.min(action.pending.size ? 100 : 10, deadline - native.now()));
  }
  if (spies.length && !action.seen) {
    const { fields, cookies } = silentState();
    action.seen = fields !== stateBefore.fields;
    if (cookies !== stateBefore.cookies) action.signs.add('inner');
  }
  if (action.seen) {
    action.signs.add('perceived');
    stopSpies();
  }
  const broken = brokenImages.splice(0).map(({ img, ...facts }, i) => ({ ...facts, node: i < 10 && img.isConnected ? describeFlawed(img) : undefined }));
  return { pending, signs: [...action.signs], laterMS: action.later, misread: misread.splice(0), fleeting: takeFleeting(), broken };
}
