// What can be seen of a page, element by element, by which a difference between two pictures is put into words.

import { childrenOf, hidesAll, isElement, OPAQUE_TAGS, setOf } from './dom.js';
import { nameOf } from './names.js';
import { isStableName, refOf, Refusal } from './refs.js';
import { CONTROL_ROLES, roleOf } from './roles.js';
import { squeeze } from './text.js';
import { fieldValue, isSecret } from './values.js';
/** @import { Box } from './dom.js' */
/** @import { Pose } from './pose.js' */

const MOST_FEATURES = 4000;
const MOST_TEXT = 600;
const FIELD_TAGS = setOf('input select textarea');
const TEXT_STYLES = ['color', 'font-size', 'font-weight', 'font-style', 'font-family', 'text-transform', 'text-decoration-line'];
const SIDES = ['top', 'right', 'bottom', 'left'];

/** @param {Element} el @returns {string} */
function shortSelector(el) {
  const id = el.getAttribute('id');
  return el.localName + (isStableName(id) ? `#${id}` : [...el.classList].filter(isStableName).slice(0, 2).map((name) => `.${name}`).join(''));
}

/** @param {CSSStyleDeclaration} style @returns {Record<string, string>} what it paints of its box */
function paintOf(style) {
  /** @type {Record<string, string>} */
  const paint = {};
  if (!/^rgba\(.*, 0\)$/.test(style.backgroundColor)) paint['background-color'] = style.backgroundColor;
  if (style.backgroundImage !== 'none') paint['background-image'] = style.backgroundImage.includes('url(') ? 'a picture' : style.backgroundImage;
  if (style.boxShadow !== 'none') paint['box-shadow'] = style.boxShadow;
  const borders = SIDES.map((side) => style.getPropertyValue(`border-${side}`));
  borders.forEach((border, i) => {
    if (!/^0px|rgba\(.*, 0\)$/.test(border)) paint[borders.every((other) => other === border) ? 'border' : `border-${SIDES[i]}`] = border;
  });
  if (Object.keys(paint).length > 0 && style.borderRadius !== '0px') paint['border-radius'] = style.borderRadius;
  return paint;
}

/** @param {Node[]} texts @returns {DOMRect} */
function spanOf(texts) {
  const range = new Range();
  range.selectNodeContents(texts[0]);
  const last = texts[texts.length - 1];
  if (last.parentNode === texts[0].parentNode) range.setEndAfter(last);
  return range.getBoundingClientRect();
}

/** @param {DOMRect} r @returns {Box} */
function onPage(r) {
  const round = (/** @type {number} */ n) => Math.round(n * 100) / 100;
  return { x: round(r.x + scrollX), y: round(r.y + scrollY), w: round(r.width), h: round(r.height) };
}

/** @param {Element} el @param {CSSStyleDeclaration} style @param {boolean} masked @returns {object | undefined} */
function featureOf(el, style, masked) {
  const role = roleOf(el);
  const [control, opaque, paint] = [CONTROL_ROLES.has(role), OPAQUE_TAGS.has(el.localName), paintOf(style)];
  const texts = opaque || masked ? [] : [...childrenOf(el)].filter((node) => node.nodeType === 3 && /\S/.test(node.nodeValue ?? ''));
  const boxed = opaque || masked || Object.keys(paint).length > 0;
  if (!boxed && !control && texts.length === 0) return undefined;
  // A text's own box, and not that of the block around it, is what is seen to move.
  const box = onPage(boxed || texts.length === 0 ? el.getBoundingClientRect() : spanOf(texts));
  if (box.w === 0 || box.h === 0 || box.x + box.w <= 0 || box.y + box.h <= 0) return undefined;
  const isField = FIELD_TAGS.has(el.localName);
  const text = isField && !masked && !isSecret(el) ? fieldValue(el) : texts.map((node) => node.nodeValue).join(' ');
  if (text) for (const property of TEXT_STYLES) paint[property] = style.getPropertyValue(property);
  if (style.opacity !== '1') paint.opacity = style.opacity;
  return {
    ref: refOf(el), tag: el.localName, role, box, control, masked, opaque: opaque && !isField, style: paint, selector: shortSelector(el),
    name: !masked && (control || opaque) ? nameOf(el, role).slice(0, MOST_TEXT) : '', text: squeeze(text).slice(0, MOST_TEXT),
  };
}

/** @param {Element} el @param {string[]} masks @returns {boolean} */
function isMasked(el, masks) {
  return masks.some((selector) => {
    try {
      return el.matches(selector);
    } catch {
      throw new Refusal('invalid', `the mask ${JSON.stringify(selector)} is no CSS selector; correct it in the config`);
    }
  });
}

/** @param {Pose} pose @returns {{features: object[], partial: boolean}} */
export function features({ masks }) {
  /** @type {object[]} */
  const all = [];
  /** @param {Element} el @param {number} parent @param {string[]} holders @param {number} place */
  const visit = (el, parent, holders, place) => {
    const style = getComputedStyle(el);
    const forReaders = style.position === 'absolute' && style.overflowX === 'hidden' && el.clientWidth <= 1;
    if (all.length >= MOST_FEATURES || hidesAll(el, style) || forReaders || (style.display !== 'contents' && !el.checkVisibility())) return;
    const masked = isMasked(el, masks ?? []) || (el instanceof HTMLVideoElement && !el.paused);
    const feature = style.visibility === 'visible' && featureOf(el, style, masked);
    const chain = [...holders.slice(-2), shortSelector(el)];
    if (feature) parent = all.push({ ...feature, parent, kind: `${chain.join('>')}:${place}` });
    if ((feature && masked) || OPAQUE_TAGS.has(el.localName)) return;
    [...childrenOf(el)].filter(isElement).forEach((child, i) => visit(child, parent, chain, i + 1));
  };
  visit(document.documentElement, 0, [], 1);
  return { features: all, partial: all.length >= MOST_FEATURES };
}
