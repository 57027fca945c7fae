// low-contrast: text below WCAG 2 AA. The adapter's caller confirms each sighting against the pixels behind it.

import { contrastOf, contrastRatio, opacityOf, over, parseColor } from '#page/color.js';
import { closest, isRoot, parentOf, queryAll } from '#page/dom.js';
import { pickerAround } from '#page/faces.js';
import { CONTROLS, isDisabled, isEditingHost, takesText } from '#page/roles.js';
import { halosOf, hasEdge } from '#page/shadows.js';
import { hasArea, hasWords, intersect, isMoving, kindOf, shownLines, up } from '#page/survey.js';
import { suspect } from '#page/suspects.js';
import { shownText } from '#page/text.js';
import { fieldValue } from '#page/values.js';
/** @import { RGBA } from '#page/color.js' */
/** @import { Check } from '#page/examine.js' */
/** @import { Item } from '#page/survey.js' */
/** @import { Suspect } from '#page/suspects.js' */

/** @param {Element} el @param {Set<Element>} labels those that disabled controls point at @returns {boolean} whether it is disabled, or names a control that is */
function isInactive(el, labels) {
  if (el.matches(':disabled, [aria-disabled=true], [inert], [aria-busy=true]')) return true;
  return labels.has(el) || (el instanceof HTMLLabelElement && el.control !== null && isDisabled(el.control));
}

/** @param {Item} item @param {RGBA} ink @param {number | undefined} ratio @returns {string | undefined} why its colours alone do not show that it is hard to read */
function whyExempt(item, ink, ratio) {
  if (ratio === 1 && closest(item.el, (a) => a.matches('[aria-hidden=true]'))) return 'it is hidden from the eye and from screen readers alike';
  if (pickerAround(item.el)?.getAttribute('aria-expanded') === 'true') return 'it gives way to what is typed while its list is open';
  if (hasEdge(item.style, ink)) return 'its letters have a shadow or an outline';
  const recolours = (/** @type {Item} */ { style }) => style.mixBlendMode !== 'normal' || /(invert|sepia)\((?!0\))|(brightness|contrast)\((?!1\))|url\(/.test(style.filter);
  return up(item, recolours) ? 'a filter changes its colours' : undefined;
}

/** @param {Element} el @returns {boolean} whether a class or an id calls it something that WCAG exempts */
function isCalledExempt(el) {
  const words = shownText(el).split(' ').length <= 3 ? /(^|[\s_-])(disabled|skeleton|logo|logotype|wordmark|watermark)($|[\s_-])/i : /(^|[\s_-])(disabled|skeleton)($|[\s_-])/i;
  return closest(el, (a) => words.test(`${a.getAttribute('class')} ${a.getAttribute('id')}`)) !== null;
}

/** @param {Item} item @returns {boolean} whether a script is fading it: nobody writes such an opacity by hand */
function isFading({ el }) {
  return /opacity: 0\.\d{4}/.test(el.getAttribute('style') ?? '');
}

/** @param {Element} el @returns {Suspect[]} */
function inkSetters(el) {
  const faded = closest(el, (a) => Number(getComputedStyle(a).opacity) < 0.9);
  const ground = closest(el, (a) => parseColor(getComputedStyle(a).backgroundColor)[3] > 0 || getComputedStyle(a).backgroundImage !== 'none');
  // A colour that comes from outside the ground was chosen for another one.
  const outer = ground && !isRoot(ground) && parentOf(ground);
  const borrowed = outer && getComputedStyle(outer).color === getComputedStyle(el).color;
  const grounds = ground ? [suspect(ground, 'background-color background-image')] : [];
  return [...(faded ? [suspect(faded, 'opacity')] : []), ...(borrowed ? grounds : []), suspect(el, 'color text-shadow'), ...grounds];
}

/** @type {Check} */
export default {
  rule: 'low-contrast',
  find(items) {
    const pictures = items.filter(({ el, rect, style, floats }) => rect.width > 60 && rect.height > 30 &&
      (el.matches('img, video, canvas') || (floats && style.backgroundImage !== 'none'))).slice(0, 100);
    /** @type {Set<Element> | undefined} */
    let labels;
    return items.flatMap((item) => {
      const { el, style } = item;
      const typed = takesText(el) && !isEditingHost(el) && item.visible && fieldValue(el) !== '' && !el.matches('[type=range], [type=color]');
      if (!typed && !hasWords(item)) return [];
      const size = parseFloat(style.fontSize);
      const needs = size >= 24 || (size >= 18.66 && Number(style.fontWeight) >= 700) ? 3 : 4.5;
      const color = /** @type {RGBA} */ ([...parseColor(style.webkitTextFillColor)]);
      const overPicture = !typed && pictures.some((p) => hasArea(intersect(p.rect, item.rect), 8) && shownLines(item).some((line) => hasArea(intersect(p.rect, line), 4)));
      const known = overPicture ? undefined : contrastOf(el);
      const halos = halosOf(el, style);
      if (known && halos.length) known.ratio = Math.max(...halos.map((halo) => contrastRatio(known.text, over(halo, known.ground))));
      if ((known && known.ratio >= needs) || color[3] === 0 || size < 4) return [];
      if ((!typed && !shownLines(item).length) || isMoving(item) || up(item, isFading)) return [];
      // Where the pointer happens to rest must not decide what is found.
      if (up(item, (a) => a.el.matches(':hover') && a.el.matches(CONTROLS) && !takesText(a.el))) return [];
      const inactive = labels ??= new Set(queryAll('[aria-labelledby]:is(:disabled, [aria-disabled=true])').flatMap((a) => a.ariaLabelledByElements ?? []));
      const excuse = closest(el, (a) => isInactive(a, inactive)) ? 'it is disabled' : whyExempt(item, color, known?.ratio);
      if (excuse && !known) return [];
      color[3] *= opacityOf(el);
      const key = known ? [...known.text, ...known.ground].map(Math.round).join() : color.join() + kindOf(el);
      return color[3] < 0.05 ? [] : [{ el, what: excuse ? 'has little contrast' : '', excuse, mild: isCalledExempt(el), key, suspects: () => inkSetters(el), ink: { color, needs, ratio: known?.ratio ?? 0, ground: known?.ground, halos } }];
    // The worst come first, since only so many are measured on their pixels.
    }).sort((a, b) => (a.ink.ratio || 2) - (b.ink.ratio || 2));
  },
};
