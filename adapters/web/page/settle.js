// The start of an action, and the wait for its end.

import { action, native, startAction } from './causes.js';
import { brokenImages, lastScroll, mutations, takeFleeting } from './effects.js';
import { describeFlawed } from './identity.js';
import { isRendering, noteSuspended } from './react.js';
import { elementOf } from './refs.js';
import { blockages, misread, waived } from './requests.js';
import { silentState, spies, startSpies, stopSpies } from './spies.js';
import { hideOverlays } from './overlays.js';
import { idle, movingAnimations, nap, nextPaint } from './waits.js';
/** @import { Sign, Work } from './causes.js' */

let stateBefore = { fields: '', stored: '' };

/** @param {{ref?: number, judged?: boolean, masks?: boolean}} options judged: whether "nothing happened" would be a finding */
export function begin({ ref, judged, masks }) {
  mutations.takeRecords();
  stopSpies();
  startAction({ target: (ref && elementOf(ref)) || undefined, masks });
  noteSuspended();
  if (!judged) return;
  stateBefore = silentState();
  startSpies();
}

/** A brief wait is for no timer that is longer than this. */
const BRIEF_TIMER = 250;

/** A page that has had no rest for this long is taken to never have any. */
const LONGEST_BUSY = 2000;
/** Since when it has had none. */
let busySince = Infinity;

/** @param {boolean} rested whether the page's queue of tasks has just run empty @returns {boolean} */
function isBusy(rested) {
  busySince = rested && !isRendering(false) ? Infinity : Math.min(busySince, native.now());
  return busySince < Infinity && native.now() - busySince < LONGEST_BUSY;
}

/** @param {boolean} rested @param {boolean} [brief] @returns {Work[]} */
function pendingWork(rested, brief) {
  const work = [...action.pending].filter(({ label, delay = 0 }) => !waived.includes(label) && !(brief && delay > BRIEF_TIMER));
  if (work.length) {
    busySince = Infinity;
    return work;
  }
  if (isBusy(rested) || (!waived.length && isRendering(true) && !isRendering(false))) return [{ label: 'a render' }];
  const young = native.now() - action.started < 2000;
  if (young && native.now() - lastScroll < 40 && lastScroll > action.started) return [{ label: 'scrolling' }];
  const started = (/** @type {Animation} */ a) => a.startTime === null || Number(a.startTime) >= action.started - 20;
  const fresh = movingAnimations().filter(started);
  return fresh.length && native.now() - lastWork < 1600 ? [{ label: 'an animation' }] : [];
}

/** When the action last had work other than animations, which some pages start for ever. */
let lastWork = 0;

/** @param {{wait: number, paint?: boolean, brief?: boolean, own?: boolean}} options own: nobody else looks at this browser
 * @returns {Promise<{pending: Work[], signs: Sign[], chance?: boolean, laterMS: number, misread: string[], blockages: object[], fleeting: string[], broken: object[]}>} */
export async function settle({ wait, paint, brief, own }) {
  if (own) hideOverlays();
  const deadline = native.now() + wait;
  /** @type {Work[]} */
  let pending = [];
  lastWork = Math.max(lastWork, action.started);
  if (paint) await nextPaint();
  // A frame in which scripts are off has no timers to wait with, and nothing to wait for.
  for (let quiet = 0; quiet < 2 && !matchMedia('(scripting: none)').matches;) {
    pending = pendingWork(await idle(), brief);
    quiet = pending.length ? 0 : quiet + 1;
    if (action.pending.size) lastWork = native.now();
    if (native.now() >= deadline) break;
    if (pending.length) await nap(Math.min(action.pending.size ? 100 : 10, deadline - native.now()));
  }
  if (spies.length && !action.seen) {
    const { fields, stored } = silentState();
    action.seen = fields !== stateBefore.fields;
    if (stored !== stateBefore.stored) action.signs.add('inner');
  }
  if (action.seen) {
    action.signs.add('perceived');
    stopSpies();
  }
  const broken = brokenImages.splice(0).map(({ img, ...facts }, i) => ({ ...facts, node: i < 10 && img.isConnected ? describeFlawed(img) : undefined }));
  return { pending, signs: [...action.signs], chance: action.chance, laterMS: action.later, misread: misread.splice(0), blockages: blockages.splice(0), fleeting: takeFleeting(), broken };
}
