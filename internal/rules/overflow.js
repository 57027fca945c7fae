// overflow: a page that scrolls sideways, and content that sticks out of a box that one can see.

import { ancestorsOf } from '#page/dom.js';
import { hasVisibleEdge, isMoved } from '#page/relations.js';
import { EVERYWHERE, hasArea, hasWords, intersect, isMoving, kindOf, shownLines, up } from '#page/survey.js';
import { suspect } from '#page/suspects.js';
/** @import { Check, Sighting } from '#page/examine.js' */
/** @import { Edges, Item } from '#page/survey.js' */

const WIDENERS = 'min-width width grid-template-columns flex-basis text-wrap-mode left';

/** @param {Item} item @returns {boolean} whether it is out of the flow, by a move or as a float */
function isNudged(item) {
  return isMoved(item) || item.style.float !== 'none';
}

/** @param {Item[]} items @param {Set<Element>} taken @returns {Sighting[]} */
function widensThePage(items, taken) {
  const page = document.documentElement;
  const extra = page.scrollWidth - page.clientWidth;
  const hidden = [page, document.body].some((el) => /hidden|clip/.test(getComputedStyle(el).overflowX));
  if ((extra <= 2 && !hidden) || window !== window.top || items[0].el !== document.body) return [];
  // The window takes its direction from the body.
  const rtl = getComputedStyle(document.body).direction === 'rtl';
  const beyond = (/** @type {Edges} */ r) => (rtl ? -r.left - scrollX : r.right + scrollX - page.clientWidth) > 2;
  const inPage = items.filter((item) => (item.parent?.layer ?? item.el) === document.body && item.style.position !== 'fixed');
  // A page that hides its overflow does so for its decoration. Words in the flow are then out of all reach.
  const cut = inPage.filter((item) => hidden && !taken.has(item.el) && item.layer === document.body && hasWords(item) && shownLines(item).some(beyond) && !up(item, isNudged) && !isMoving(item));
  const [cutOff] = cut;
  for (const item of cut) taken.add(item.el);
  if (hidden) return cutOff ? [{ el: cutOff.el, suspects: () => [cutOff.el, ...ancestorsOf(cutOff.el).reverse()].slice(0, 6).map((el) => suspect(el, WIDENERS)), what: `is cut off by the side of a window of ${innerWidth} px, and the page cannot be scrolled to it` }] : [];
  const culprits = inPage.filter((item) => item.visible && (beyond(intersect(item.rect, item.parent?.clip ?? EVERYWHERE)) || (item.layer === document.body && shownLines(item).some(beyond))));
  // The outermost may only have been stretched by one thing inside it.
  let culprit = culprits[0];
  for (let inner = culprit; inner;) {
    culprit = inner;
    const held = culprits.filter((item) => item.parent === culprit);
    inner = held.length === 1 && !hasVisibleEdge(culprit) && !culprit.el.matches('[id], table') ? held[0] : /** @type {any} */ (undefined);
  }
  if (!culprit || isMoving(culprit)) return [];
  for (const { el } of culprits) taken.add(el);
  const suspects = () => [culprit, ...culprits].slice(0, 8).map(({ el }) => suspect(el, WIDENERS));
  return [{ el: culprit.el, suspects, what: `makes the page scroll sideways, by ${extra} px in a window of ${navigator.maxTouchPoints ? page.clientWidth : innerWidth} px` }];
}

/** @param {Item} item @param {Set<Element>} taken @returns {Sighting[]} */
function sticksOut(item, taken) {
  const solid = item.el.matches('img, button, input, select, textarea, table, video') && item.visible;
  if (!solid && !hasWords(item)) return [];
  /** @param {Item | undefined} from @param {Edges[]} parts @returns {Sighting[]} */
  const against = (from, parts) => {
    const box = up(from, (a) => a.style.overflowX !== 'visible' || hasVisibleEdge(a) || isNudged(a));
    if (!box || !parts.length || box.style.overflowX !== 'visible' || !hasVisibleEdge(box) || !hasArea(box.rect, 8)) return [];
    const by = Math.max(...parts.map((r) => Math.max(r.right - box.rect.right, box.rect.left - r.left, r.bottom - box.rect.bottom)));
    const within = parts.some((r) => r.left < box.rect.right && r.right > box.rect.left);
    if (by <= (solid ? 8 : 3) || (!within && box.rect.width < 40) || up(item, (a) => taken.has(a.el)) || isMoving(item)) return [];
    taken.add(item.el);
    const down = parts.some((r) => r.bottom - box.rect.bottom === by);
    const suspects = () => (down ? [suspect(box.el, 'height max-height')] : [suspect(item.el, 'min-width width text-wrap-mode'), suspect(box.el, 'width max-width')]);
    return [{ el: item.el, key: kindOf(box.el), suspects, what: `sticks ${Math.round(by)} px out of its box` }];
  };
  return [...against(item, shownLines(item)), ...(solid && !isNudged(item) ? against(item.parent, [intersect(item.rect, item.clip)]) : [])];
}

/** @type {Check} */
export default {
  rule: 'overflow',
  layout: true,
  yieldsTo: ['clipped-text', 'text-overlap'],
  find: (items, taken) => [...widensThePage(items, taken), ...items.flatMap((item) => sticksOut(item, taken))],
};
