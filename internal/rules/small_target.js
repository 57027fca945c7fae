// small-target: WCAG 2.2, 2.5.8. A target under 24 px is fine if it has room around it, or is part of a sentence.

import { holds, isInline } from '#page/dom.js';
import { CONTROL_ROLES, isDisabled, roleOf } from '#page/roles.js';
import { hasArea, isMoving, kindOf } from '#page/survey.js';
import { suspect } from '#page/suspects.js';
/** @import { Check } from '#page/examine.js' */
/** @import { Item } from '#page/survey.js' */

const LEAST_TARGET = 24;

/** @param {Item} item @returns {boolean} */
function isUndersized({ el, rect, style, parent }) {
  // A line of text is a wide target however low it is, and nobody misses one.
  if (Math.max(rect.width, rect.height) >= LEAST_TARGET - 0.5 && (Math.min(rect.width, rect.height) >= 16 || isInline(style) || roleOf(el) === 'link')) return false;
  if (style.display === 'inline' && (parent?.texts.length || el.querySelector('img, svg, div'))) return false;
  // The browser's own controls are exempt, and a label or a pseudo-element makes a target larger than its box.
  if (el instanceof HTMLInputElement && (style.appearance !== 'none' || el.labels?.length || el.type === 'range' || style.opacity === '0')) return false;
  return !['::before', '::after'].some((pseudo) => getComputedStyle(el, pseudo).position === 'absolute');
}

/** @type {Check} */
export default {
  rule: 'small-target',
  layout: true,
  find(items) {
    const targets = items.filter(({ el, visible, rect }) => visible && hasArea(rect, 3) && CONTROL_ROLES.has(roleOf(el)) && !isDisabled(el));
    const small = new Set(targets.filter(isUndersized).slice(0, 300));
    const centre = (/** @type {DOMRect} */ r) => [r.left + r.width / 2, r.top + r.height / 2];
    return [...small].flatMap((item) => {
      const [x, y] = centre(item.rect);
      const crowds = (/** @type {Item} */ other) => {
        const r = other.rect;
        const [ox, oy] = centre(r);
        const gap = Math.hypot(Math.max(r.left - x, 0, x - r.right), Math.max(r.top - y, 0, y - r.bottom));
        const near = gap < LEAST_TARGET / 2 - 0.5 || (small.has(other) && Math.hypot(ox - x, oy - y) < LEAST_TARGET - 0.5);
        return near && gap > 0 && other.layer === item.layer && !holds(other.el, item.el) && !holds(item.el, other.el);
      };
      if (!targets.some(crowds) || isMoving(item)) return [];
      const size = `${Math.round(item.rect.width)}x${Math.round(item.rect.height)}`;
      return [{ el: item.el, key: kindOf(item.parent?.el ?? item.el), suspects: () => [suspect(item.el, 'width height padding-top font-size')], what: `is ${size} px and crowded by its neighbour; a target needs 24x24, or room around it` }];
    });
  },
};
