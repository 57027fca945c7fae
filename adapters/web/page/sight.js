// What is seen at a point, where that is not what the pointer hits.

import { opacityOf } from './color.js';
import { closest, elementAt, holds } from './dom.js';

/** A modal menu has the rest of the page ignore the pointer, and that may still be painted over it.
 * @param {Element} el what the pointer hits at the point @param {number} x @param {number} y
 * @returns {Element | undefined} what hides el there */
export function hiderAt(el, x, y) {
  if (!document.body || getComputedStyle(document.body).pointerEvents !== 'none') return undefined;
  const sheet = new CSSStyleSheet();
  sheet.replaceSync('html, body { pointer-events: auto !important }');
  const sheets = [...document.adoptedStyleSheets];
  document.adoptedStyleSheets = [...sheets, sheet];
  const hit = elementAt(x, y);
  document.adoptedStyleSheets = sheets;
  // Each notation of a colour that can be seen through ends in its alpha.
  const isOpaque = (/** @type {Element} */ a) => !holds(a, el) && opacityOf(a) > 0.9 && !/^rgba|\//.test(getComputedStyle(a).backgroundColor);
  return hit && !holds(el, hit) ? closest(hit, isOpaque) ?? undefined : undefined;
}
