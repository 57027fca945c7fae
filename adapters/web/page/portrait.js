// Brings an element into view to be photographed, and puts the scroll position back.

import { isPainted } from './color.js';
import { ancestorsOf, boxOf, childrenOf, elementAt, holds, isRoot } from './dom.js';
import { mustElement } from './refs.js';
import { nextPaint } from './waits.js';
/** @import { Box } from './dom.js' */

/** @type {[Element, number, number][]} */
let keptScroll = [];

/** @param {number} ref */
export function keepScroll(ref) {
  keptScroll = ancestorsOf(mustElement(ref)).map((el) => [el, el.scrollLeft, el.scrollTop]);
}

export function restoreScroll() {
  for (const [el, left, top] of keptScroll.splice(0)) {
    if (el.scrollLeft !== left || el.scrollTop !== top) el.scrollTo({ left, top, behavior: 'instant' });
  }
}

/** @param {number} ref @returns {Promise<{box: Box, lines: Box[], covered: boolean}>} lines: those of its own text */
export async function reveal(ref) {
  const el = mustElement(ref);
  const range = new Range();
  const lines = () => [...childrenOf(el)].filter((node) => node.nodeType === 3 && /\S/.test(node.nodeValue ?? '')).flatMap((node) => {
    range.selectNodeContents(node);
    return [...range.getClientRects()];
  }).slice(0, 10);
  const covered = () => {
    const r = lines()[0] ?? el.getBoundingClientRect();
    const hit = elementAt(r.left + Math.min(r.width / 2, 20), r.top + Math.min(r.height / 2, 20));
    return !hit || !(holds(el, hit) || holds(hit, el) || !isPainted(hit));
  };
  const { top, bottom, height } = el.getBoundingClientRect();
  if (!isRoot(el) && (covered() || top < 0 || (bottom > innerHeight && height < innerHeight) || window !== window.top)) {
    const { scrollX: x } = window;
    el.scrollIntoView({ block: height < innerHeight ? 'center' : 'start', inline: 'nearest', behavior: 'instant' });
    // Sideways, only what cannot be seen at all is worth a scroll: the edge that it crosses is often the fault.
    if (el.getBoundingClientRect().left + scrollX < x + innerWidth) scrollTo({ left: x, behavior: 'instant' });
    await nextPaint();
  }
  return { box: boxOf(el.getBoundingClientRect()), lines: lines().map(boxOf), covered: covered() };
}
