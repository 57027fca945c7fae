// text-overlap: two texts printed on top of each other.

import { opacityOf, parseColor } from '#page/color.js';
import { ancestorsOf, closest, holds } from '#page/dom.js';
import { isTurned } from '#page/relations.js';
import { hasArea, hasWords, intersect, isMoving, shownLines, up, wordsOf } from '#page/survey.js';
import { suspect } from '#page/suspects.js';
import { MAX_TEXT } from '#page/text.js';
/** @import { Check, Sighting } from '#page/examine.js' */
/** @import { Edges, Item } from '#page/survey.js' */
/** @import { Suspect } from '#page/suspects.js' */

/** Reports whether something opaque and out of the flow lies between one text and the other, as a badge or a menu does.
 * @param {Item} item @param {Item} other @param {Edges} area @returns {boolean} */
function shields(item, other, area) {
  let opaque = false;
  for (let a = /** @type {Item | undefined} */ (item); a && !holds(a.el, other.el); a = a.parent) {
    const filled = parseColor(a.style.backgroundColor)[3] > 0.6 || a.style.backgroundImage !== 'none' || a.style.backdropFilter !== 'none';
    opaque ||= filled && hasArea(intersect(a.rect, area));
    if (opaque && (a.floats || a.style.position !== 'static' || a.style.zIndex !== 'auto')) return true;
  }
  return false;
}

/** @param {Item} item @returns {boolean} whether it is scenery, or is not where its box says */
function isBackdrop(item) {
  const faint = parseColor(item.style.webkitTextFillColor)[3] * opacityOf(item.el) < 0.3;
  return faint || isMoving(item) || Boolean(up(item, (a) => isTurned(a) || a.style.clipPath !== 'none' || !a.style.writingMode.startsWith('horizontal')));
}

/** What may have put two texts in one place: a shift of either, or else a box too small for the first.
 * @param {Item} later @param {Item} earlier @returns {Suspect[]} */
function displacers(later, earlier) {
  const own = (/** @type {Item} */ item, /** @type {Item} */ other) => [item.el, ...ancestorsOf(item.el).reverse()].filter((a) => !holds(a, other.el)).slice(0, 4);
  const shifts = [...own(later, earlier), ...own(earlier, later)].flatMap((el) => {
    const style = getComputedStyle(el);
    const negative = ['top', 'left', 'bottom', 'right'].map((side) => `margin-${side}`).filter((name) => parseFloat(style.getPropertyValue(name)) < 0);
    const moved = [...negative, ...(style.position === 'static' ? [] : ['top', 'left', 'bottom', 'right']), 'transform', 'translate'];
    return [suspect(el, moved.join(' ')), ...(style.position === 'absolute' ? [suspect(el, 'position')] : [])];
  });
  const holder = closest(earlier.el, (a) => holds(a, later.el)) ?? earlier.el;
  return [...shifts, ...own(earlier, later).map((el) => suspect(el, 'height max-height width max-width')), suspect(holder, 'grid-template-columns grid-auto-rows line-height')];
}

/** @param {Item} item @returns {boolean} whether it has several lines, and far too little height for each */
function isCramped(item) {
  const size = parseFloat(item.style.fontSize);
  if (!(parseFloat(item.style.lineHeight) < 0.6 * size) || isBackdrop(item)) return false;
  return shownLines(item).some((line, i, all) => i > 0 && line.left < all[i - 1].right - size && line.top - all[i - 1].top < 0.6 * size);
}

/** @type {Check} */
export default {
  rule: 'text-overlap',
  layout: true,
  yieldsTo: ['clipped-text'],
  find(items, taken) {
    const BAND = 24;
    /** @type {Map<number, {item: Item, line: Edges}[]>} */
    const bands = new Map();
    /** @type {Sighting[]} */
    const found = [];
    for (const item of items.filter(hasWords)) {
      if (isCramped(item) && !taken.has(item.el)) found.push({ el: item.el, suspects: () => [suspect(item.el, 'line-height')], what: 'has lines that are printed over each other' });
      for (const line of shownLines(item)) {
        const [first, last] = [line.top, line.bottom].map((y) => Math.floor(y / BAND));
        for (let band = first; band <= Math.min(last, first + 20); band++) {
          const earlier = bands.get(band) ?? [];
          const under = taken.has(item.el) ? undefined : earlier.slice(-100).find((e) => {
            const area = intersect(e.line, line);
            const deep = area.right - area.left > 4 && area.bottom - area.top > 0.4 * Math.min(line.bottom - line.top, e.line.bottom - e.line.top);
            return deep && e.item !== item && e.item.layer === item.layer && wordsOf(e.item) !== wordsOf(item) &&
              !shields(item, e.item, area) && !shields(e.item, item, area) && !isBackdrop(item) && !isBackdrop(e.item);
          })?.item;
          if (under) {
            taken.add(item.el).add(under.el);
            found.push({ el: under.el, also: item.el, suspects: () => displacers(item, under), what: 'is printed over', other: wordsOf(item).slice(0, MAX_TEXT) });
          }
          earlier.push({ item, line });
          bands.set(band, earlier);
        }
      }
    }
    return found;
  },
};
