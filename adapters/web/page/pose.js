// Holds a page still for a picture that is to be compared with another.

import { native } from './causes.js';
import { allRoots, inViewport, queryAll } from './dom.js';
import { nextPaint } from './waits.js';

/** @typedef {{masks: string[] | null, asItStands: boolean}} Pose */

const LOAD_PATIENCE = 3000;

/** @type {(() => void)[]} */
const undo = [];

/** @param {Pose} asked */
export async function pose({ asItStands }) {
  if (!asItStands) scrollTo({ left: 0, top: 0, behavior: 'instant' });
  const images = /** @type {HTMLImageElement[]} */ (queryAll('img')).filter((img) => img.checkVisibility() && (!asItStands || inViewport(img.getBoundingClientRect())));
  if (!asItStands) for (const img of images) if (!img.complete) img.loading = 'eager';
  await Promise.race([
    Promise.allSettled([document.fonts.ready, ...images.filter((img) => !img.complete).map((img) => img.decode())]),
    new Promise((resolve) => native.setTimeout(resolve, LOAD_PATIENCE)),
  ]);
  const sheet = new CSSStyleSheet();
  sheet.replaceSync('* { caret-color: transparent !important }');
  for (const root of allRoots()) {
    root.adoptedStyleSheets = [...root.adoptedStyleSheets, sheet];
    undo.push(() => (root.adoptedStyleSheets = root.adoptedStyleSheets.filter((other) => other !== sheet)));
  }
  // The end of one animation may start the next.
  for (let round = 0; round < 3 && (stopAnimations() || round === 0); round++) await nextPaint();
}

/** Ends those that end, and puts the others back to their start. @returns {boolean} whether there were any */
function stopAnimations() {
  const running = allRoots().flatMap((root) => root.getAnimations()).filter((a) => a.playState === 'running' && a.playbackRate !== 0 && a.timeline === document.timeline);
  for (const animation of running) {
    if (animation.effect?.getComputedTiming().endTime === Infinity) {
      animation.pause();
      animation.currentTime = 0;
      undo.push(() => animation.playState === 'paused' && animation.play());
    } else {
      animation.finish();
    }
  }
  for (const svg of /** @type {SVGSVGElement[]} */ (queryAll('svg:has(animate, animateTransform, animateMotion)')).filter((el) => !el.animationsPaused())) {
    svg.pauseAnimations();
    svg.setCurrentTime(0);
    undo.push(() => svg.unpauseAnimations());
  }
  return running.length > 0;
}

export function unpose() {
  for (const restore of undo.splice(0)) restore();
}
