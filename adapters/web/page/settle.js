// The start of an action, and the wait for its end.

import { action, native, startAction } from './causes.js';
import { brokenImages, lastScroll, mutations, takeFleeting } from './effects.js';
import { describeFlawed } from './identity.js';
import { elementOf } from './refs.js';
import { blockages, misread, waived } from './requests.js';
import { silentState, spies, startSpies, stopSpies } from './spies.js';
import { idle, movingAnimations, nap, nextPaint } from './waits.js';
/** @import { Sign, Work } from './causes.js' */

let stateBefore = { fields: '', stored: '' };

/** @param {{ref?: number, judged?: boolean, masks?: boolean}} options judged: whether "nothing happened" would be a finding */
export function begin({ ref, judged, masks }) {
  mutations.takeRecords();
  stopSpies();
  startAction({ target: (ref && elementOf(ref)) || undefined, masks });
  if (!judged) return;
  stateBefore = silentState();
  startSpies();
}

/** A brief wait is for no timer that is longer than this. */
const BRIEF_TIMER = 250;

/** @param {boolean} [brief] @returns {Work[]} */
function pendingWork(brief) {
  const work = [...action.pending].filter(({ label, delay = 0 }) => !waived.includes(label) && !(brief && delay > BRIEF_TIMER));
  if (work.length) return work;
  const young = native.now() - action.started < 2000;
  if (young && native.now() - lastScroll < 40 && lastScroll > action.started) return [{ label: 'scrolling' }];
  const started = (/** @type {Animation} */ a) => a.startTime === null || Number(a.startTime) >= action.started - 20;
  const fresh = movingAnimations().filter(started);
  return fresh.length && native.now() - lastWork < 1600 ? [{ label: 'an animation' }] : [];
}

/** When the action last had work other than animations, which some pages start for ever. */
let lastWork = 0;

/** @param {{wait: number, paint?: boolean, brief?: boolean}} options
 * @returns {Promise<{pending: Work[], signs: Sign[], chance?: boolean, laterMS: number, misread: string[], blockages: object[], fleeting: string[], broken: object[]}>} */
export async function settle({ wait, paint, brief }) {
  const deadline = native.now() + wait;
  /** @type {Work[]} */
  let pending = [];
  lastWork = Math.max(lastWork, action.started);
  if (paint) await nextPaint();
  // A frame in which scripts are off has no timers to wait with, and nothing to wait for.
  for (let quiet = 0; quiet < 2 && !matchMedia('(scripting: none)').matches;) {
    await idle();
    pending = pendingWork(brief);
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
