// A slider that a page draws itself: its value, and where its thumb and track are.

import { ancestorsOf, boxOf, focusedElement, holds } from './dom.js';
import { ariaOf } from './internals.js';
import { keepPace } from './pace.js';
import { mustElement, Refusal } from './refs.js';
/** @import { Box } from './dom.js' */

/** @param {{ref: number, focus?: boolean}} options
 * @returns {Promise<{now: number, min: number, max: number, vertical: boolean, focused: boolean, thumb: Box, track: Box}>} */
export async function readSlider({ ref, focus }) {
  const el = /** @type {HTMLElement} */ (mustElement(ref));
  if (ariaOf(el, 'ReadOnly') === 'true') throw new Refusal('notReady', 'it is read-only');
  if (focus) el.focus({ preventScroll: true });
  await keepPace(50);
  const number = (/** @type {string} */ name, /** @type {number} */ usual) => {
    const value = parseFloat(ariaOf(el, name) ?? '');
    return Number.isFinite(value) ? value : usual;
  };
  // The role is on the thumb or on the whole, and the track is the first long box from there.
  const thumb = boxOf(el.getBoundingClientRect());
  const boxes = [el, ...ancestorsOf(el).slice(-3).reverse()].map((a) => boxOf(a.getBoundingClientRect()));
  const track = boxes.find(({ w, h }) => Math.max(w, h) > 2.5 * Math.min(thumb.w, thumb.h)) ?? thumb;
  const endless = el.matches('[role=spinbutton]') ? 1e15 : 0;
  return {
    now: number('ValueNow', 0), min: number('ValueMin', -endless), max: number('ValueMax', endless || 100), thumb, track,
    vertical: (ariaOf(el, 'Orientation') ?? (track.h > track.w ? 'vertical' : '')) === 'vertical',
    focused: holds(el, focusedElement()),
  };
}
