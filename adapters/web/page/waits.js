// Short waits: for a paint, for the queue of tasks, for an animation.

import { native, sleepers } from './causes.js';
import { allRoots, shadowRoots } from './dom.js';

const PAINT_ONLY = /color|shadow|outline|border|background|filter|fill|stroke|decoration|^(offset|computedOffset|easing|composite)$/i;

/** The animations that will end soon, and that move or reveal something. A change of colour is not worth a wait.
 * @returns {Animation[]} */
export function movingAnimations() {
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
export function nap(ms) {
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

/** @param {(done: () => void) => void} schedule @param {number} patience @returns {Promise<boolean>} whether it came in time */
function soon(schedule, patience) {
  return new Promise((resolve) => {
    const timer = native.setTimeout(() => resolve(false), patience);
    schedule(() => {
      native.clearTimeout(timer);
      resolve(true);
    });
  });
}

/** Lets every task that is already queued run, such as a framework's render. @returns {Promise<boolean>} false if they went on for long */
export function idle() {
  return soon((done) => native.postTask(done, { priority: 'background' }), 50);
}

/** @returns {Promise<void>} */
export async function nextPaint() {
  if (matchMedia('(scripting: none)').matches) return;
  await soon(native.requestAnimationFrame, 100);
  await soon(native.requestAnimationFrame, 100);
}

/** Is nextPaint for what must be on the screen, however busy the machine. A frame out of sight never paints. @returns {Promise<void>} */
export async function surePaint() {
  if (document.hidden || matchMedia('(scripting: none)').matches) return;
  for (let frames = 0; frames < 3 && await soon(native.requestAnimationFrame, 1000);) frames++;
}
