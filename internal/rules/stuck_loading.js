// stuck-loading: a wait that does not end. It is a fault only if it lasts, which the caller times.

import { closest, holds, parentOf } from '#page/dom.js';
import { roleOf } from '#page/roles.js';
import { hasWords, kindOf, wordsOf } from '#page/survey.js';
import { MAX_TEXT, squeeze } from '#page/text.js';
/** @import { Check } from '#page/examine.js' */
/** @import { Item } from '#page/survey.js' */

const SAYS_WAIT = /^(loading|fetching|please wait|saving|searching)\b[\p{L}\s]{0,30}(…|\.{3})$|^loading$/iu;

/** @param {Item} item @returns {boolean} */
export function saysLoading(item) {
  const { el } = item;
  if (!item.visible) return false;
  const words = item.texts.length ? wordsOf(item) : '';
  const announced = /^\p{L}[\p{L}\s]{1,30}(…|\.{3})$/u.test(words) && el.closest('[role=status], [aria-live]');
  if (announced || SAYS_WAIT.test(words)) return !el.closest('h1, h2, h3, h4, a, code, pre, th, label, option');
  if (el.matches('[aria-busy=true], progress:indeterminate, [role=progressbar]:not([aria-valuenow])')) return true;
  const named = /spin|load|skeleton|shimmer|busy|throbber/i.test(`${el.getAttribute('class')} ${el.getAttribute('aria-label')}`);
  if ((!named && item.style.animationIterationCount !== 'infinite') || el.textContent?.trim().slice(named ? 60 : 0)) return false;
  const endless = el.getAnimations({ subtree: named }).filter((a) => a.playState === 'running' && a.effect?.getComputedTiming().endTime === Infinity);
  return endless.some((a) => (named && !el.matches('img[alt]:not([alt=""])')) || whirls(item, /** @type {KeyframeEffect} */ (a.effect)));
}

/** A spinner is small, round or square, and turns quickly, whatever it is called.
 * @param {Item} item @param {KeyframeEffect} effect @returns {boolean} */
function whirls({ rect }, effect) {
  const turns = effect.getKeyframes().some((frame) => /(360deg|359deg|1turn)/.test(`${frame.rotate} ${frame.transform}`));
  return turns && Number(effect.getComputedTiming().duration) <= 2500 && Math.max(rect.width, rect.height) <= 120 && Math.abs(rect.width - rect.height) <= 4;
}

/** A component gallery shows spinners under a heading that says so.
 * @param {Item[]} items @param {number} index @returns {boolean} */
function isExhibit(items, index) {
  const heading = items.slice(0, index).findLast(({ el }) => roleOf(el) === 'heading')?.el.textContent;
  return /^\W*(\w+ )?(spinners?|progress (bar|indicator)s?|loaders?|loading( (state|indicator|button)s?)?|skeletons?|placeholders?)\W*$/i.test(heading ?? '') ||
    /\b(spinners?|loaders?|skeletons?|components|kitchen sink)\b/i.test(document.title);
}

/** @param {Item} item @param {Item[]} waits @param {Item[]} items
 * @returns {boolean} whether it is marked as busy, but has its content and nothing in it that shows a wait */
function isOnlyMarked({ el }, waits, items) {
  return el.matches('[aria-busy=true]') && !waits.some((inner) => inner.el !== el && holds(el, inner.el)) &&
    items.filter((inner) => holds(el, inner.el) && hasWords(inner)).length >= 2;
}

/** @type {Check} */
export default {
  rule: 'stuck-loading',
  find(items) {
    const all = items.filter(saysLoading).slice(0, 200);
    return all.filter((item) => !all.some((outer) => outer !== item && holds(outer.el, item.el))).map((item) => {
      const { el } = item;
      const marked = isOnlyMarked(item, all, items);
      const area = closest(el, (a) => a.matches('section, article, aside, main, dialog, [role=region], [role=tabpanel], .card, .panel'));
      const title = area?.querySelector('h1, h2, h3, h4')?.textContent ?? '';
      return {
        el, lasting: true, key: kindOf(area ?? el), place: area ?? parentOf(el) ?? el, mild: marked || /\blogo\b/i.test(el.getAttribute('class') ?? '') || isExhibit(items, items.indexOf(item)),
        what: `is still ${marked ? 'marked as busy' : 'loading'}${title ? ', under' : ''}`, other: squeeze(title).slice(0, MAX_TEXT),
      };
    });
  },
};
