// clipped-text: text that its box cuts off, with no sign that this is meant and no way to the rest.

import { isRoot } from '#page/dom.js';
import { nameOf } from '#page/names.js';
import { EVERYWHERE, hasWords, isMoving, kindOf, linesOf, shownLines, up } from '#page/survey.js';
import { suspect } from '#page/suspects.js';
/** @import { Check } from '#page/examine.js' */
/** @import { Edges, Item } from '#page/survey.js' */

/** @param {Item} box @param {Item} item @param {boolean} sideways @returns {string | undefined} how the cut shows itself to be meant */
function whyMeant(box, item, sideways) {
  for (let a = /** @type {Item | undefined} */ (item); a; a = a === box ? undefined : a.parent) {
    const { textOverflow, webkitLineClamp, maskImage, display, overflowX } = a.style;
    if (webkitLineClamp !== 'none' || (sideways && textOverflow !== 'clip' && overflowX !== 'visible' && !/flex|grid/.test(display))) return 'it ends in an ellipsis';
    if (maskImage !== 'none' || Math.abs(parseFloat(a.style.textIndent)) > 100) return 'it is masked or moved aside';
    const slides = sideways && a.el.childElementCount >= 3 && /flex|grid/.test(display) && a.el.scrollWidth > 1.3 * box.rect.width;
    if (slides || (a !== box && (a.floats && !isPinned(a) || (a.style.position === 'relative' && a.style.inset !== '0px')))) return 'it slides behind a window';
  }
  if (box.el.scrollTop || box.el.scrollLeft || isMoving(item)) return 'it slides behind a window';
  if (['::before', '::after'].some((pseudo) => /gradient/.test(getComputedStyle(box.el, pseudo).backgroundImage))) return 'it fades out';
  return !sideways && nearby(box).some((el) => el.getAttribute('aria-expanded') === 'false') ? 'a control beside it expands it' : undefined;
}

/** A slide is moved, or is one of several, or will move. A note that is merely placed stays where it is cut.
 * @param {Item} item @returns {boolean} */
function isPinned({ el, style }) {
  const alone = ![...el.parentElement?.children ?? []].some((other) => other !== el && getComputedStyle(other).position === 'absolute');
  return alone && [style.transform, style.translate, style.rotate].every((value) => value === 'none') && parseFloat(style.transitionDuration) === 0;
}

/** @param {Item} box @returns {Element[]} */
function nearby(box) {
  return [...(box.parent?.el ?? box.el).querySelectorAll('button, a, label, [role=button]')].slice(0, 10);
}

/** @param {Item} box @param {boolean} sideways @returns {boolean} whether words suggest that there is a way to the rest */
function readsAsMeant(box, sideways) {
  const classes = `${box.el.getAttribute('class')} ${box.parent?.el.getAttribute('class')}`;
  return /(\b|_)(carousel|slider|swiper|marquee|scroll(er|bar|able)?s?|(monaco|cm|ace).editor|CodeMirror)(\b|_)/i.test(classes) ||
    (!sideways && nearby(box).some((el) => /^\W*((show|read|see|view) (more|all|full)\b|more\W*$|expand\b|continue reading\b)/i.test(nameOf(el))));
}

/** @type {Check} */
export default {
  rule: 'clipped-text',
  layout: true,
  find: (items, taken) => items.flatMap((item) => {
    if (item.clip === EVERYWHERE || !hasWords(item) || !shownLines(item).length) return [];
    const lines = linesOf(item);
    const past = (/** @type {Edges} */ r) => ({
      across: Math.max(...lines.map((line) => Math.max(line.right - r.right, r.left - line.left))),
      down: Math.max(...lines.map((line) => Math.max(line.bottom - r.bottom, r.top - line.top))),
    });
    const { across, down } = past(item.clip);
    const least = Math.max(3, parseFloat(item.style.fontSize) / 4);
    if (across <= least && down <= least) return [];
    const sideways = down <= least;
    const box = up(item, (a) => !isRoot(a.el) && /hidden|clip/.test(sideways ? a.style.overflowX : a.style.overflowY) && past(a.rect)[sideways ? 'across' : 'down'] > least);
    // A box as large as the window is the app's frame, and what it cuts is an overflow of something else.
    if (!box || taken.has(item.el) || (!sideways && box.rect.height > 0.8 * innerHeight)) return [];
    const excuse = whyMeant(box, item, sideways);
    if (!excuse) taken.add(item.el);
    const suspects = () => [suspect(box.el, sideways ? 'width max-width flex-basis overflow-x' : 'height max-height overflow-y')];
    return [{ el: item.el, key: kindOf(box.el), suspects, excuse, mild: !excuse && readsAsMeant(box, sideways), what: `is cut off: ${Math.round(sideways ? across : down)} px of it are hidden past the ${sideways ? 'side' : 'bottom'} of its box` }];
  }),
};
