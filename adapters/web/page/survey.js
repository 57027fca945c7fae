// One walk over all that a person could see in a frame, above the fold or below, for the page checks and the explorer.

import { ancestorsOf, childrenOf, closest, hidesAll, holdsEscapee, isElement, isInline, isRoot, OPAQUE_TAGS, openModal, rectsOf } from './dom.js';
import { isStableName } from './refs.js';
import { squeeze } from './text.js';

/** Of a list longer than this, the start, the end and an even spread are looked at. */
export const SAMPLED_LIST = 200;
export const MOST_SURVEYED = 12000;
/** The frame in which webpack shows an error is no part of the app. */
export const WEBPACK_OVERLAY = 'webpack-dev-server-client-overlay';

/** @typedef {{left: number, top: number, right: number, bottom: number}} Edges */
/** @typedef {{el: Element, style: CSSStyleDeclaration, rect: DOMRect, parent?: Item, texts: Text[], clip: Edges, layer: Element,
 *   visible: boolean, floats: boolean, lines?: Edges[], passed?: Element[]}} Item
 * clip: what its content is cut to; layer: what it scrolls with; floats: it is placed or moved out of the flow;
 * passed: its children that are laid out and cannot be seen */

export const EVERYWHERE = { left: -Infinity, top: -Infinity, right: Infinity, bottom: Infinity };

/** @param {Edges} a @param {Edges} b @returns {Edges} */
export function intersect(a, b) {
  return { left: Math.max(a.left, b.left), top: Math.max(a.top, b.top), right: Math.min(a.right, b.right), bottom: Math.min(a.bottom, b.bottom) };
}

/** @param {Edges} r @param {number} [least] @returns {boolean} */
export function hasArea(r, least = 1) {
  return r.right - r.left > least && r.bottom - r.top > least;
}

/** @param {Element} el @param {CSSStyleDeclaration} style @param {DOMRect} rect @param {Item | undefined} parent @returns {Item} */
function placeItem(el, style, rect, parent) {
  const { position, overflowX, overflowY } = style;
  let clip = parent?.clip ?? EVERYWHERE;
  if (position === 'fixed') clip = { left: 0, top: 0, right: innerWidth, bottom: innerHeight };
  if (position === 'absolute') clip = up(parent, (a) => a.floats || a.style.position !== 'static')?.clip ?? EVERYWHERE;
  const boxed = !isRoot(el) && !isInline(style);
  const scrolls = boxed && /auto|scroll/.test(overflowX + overflowY);
  if (boxed && (overflowX !== 'visible' || overflowY !== 'visible') && hasArea(intersect(clip, rect))) {
    // What a scroller holds can be brought into view, whatever cuts the scroller itself.
    const along = (/** @type {string} */ overflow, /** @type {'left' | 'top'} */ start, /** @type {'right' | 'bottom'} */ end) => {
      if (/auto|scroll/.test(overflow)) return { [start]: -Infinity, [end]: Infinity };
      return overflow === 'visible' ? {} : { [start]: Math.max(clip[start], rect[start]), [end]: Math.min(clip[end], rect[end]) };
    };
    clip = { ...clip, ...along(overflowX, 'left', 'right'), ...along(overflowY, 'top', 'bottom') };
  }
  return {
    el, style, rect, parent, clip, texts: [],
    layer: scrolls || position === 'fixed' || position === 'sticky' || !parent ? el : parent.layer,
    floats: position === 'absolute' || position === 'fixed' || style.transform !== 'none' || style.translate !== 'none' || style.rotate !== 'none',
    visible: style.visibility === 'visible' && hasArea(intersect(clip, rect), 0),
  };
}

/** Reports whether el is kept for screen readers, or parked where nobody can scroll to.
 * @param {Element} el @param {CSSStyleDeclaration} style @param {DOMRect} rect @returns {boolean} */
export function isTuckedAway(el, style, rect) {
  if (style.display === 'contents' || isRoot(el)) return false;
  if ((rect.width <= 2 || rect.height <= 2) && style.overflowX !== 'visible' && !holdsEscapee(el, style)) return true;
  if (/^rect\([01]px, [01]px, [01]px/.test(style.clip) || /^(inset\((50|100)%|circle\(0)/.test(style.clipPath)) return true;
  return /absolute|fixed/.test(style.position) && rect.width > 0 && (rect.right + scrollX <= 0 || rect.bottom + scrollY <= 0);
}

/** @param {Element} el @returns {boolean} whether it has no box that anyone could look at */
export function isOutOfSight(el) {
  return !rectsOf(el).length || closest(el, (a) => isTuckedAway(a, getComputedStyle(a), a.getBoundingClientRect())) !== null;
}

/** @param {Element} [from] @returns {Item[]} in reading order. Behind a modal dialog, nothing counts. */
export function survey(from = openModal() ?? document.body) {
  /** @type {Item[]} */
  const items = [];
  /** @param {Element} el @param {Item} [parent] */
  const visit = (el, parent) => {
    const style = getComputedStyle(el);
    if (items.length >= MOST_SURVEYED || style.display === 'none') return;
    const rect = el.getBoundingClientRect();
    if (hidesAll(el, style) || isTuckedAway(el, style, rect)) {
      if (parent) (parent.passed ??= []).push(el);
      return;
    }
    const item = placeItem(el, style, rect, parent);
    items.push(item);
    if (OPAQUE_TAGS.has(el.localName)) return;
    const children = childrenOf(el);
    const count = children.length;
    const every = count > 2 * SAMPLED_LIST ? Math.ceil(count / 50) | 1 : 1;
    for (let i = 0; i < count; i += i < SAMPLED_LIST || i >= count - 10 - every ? 1 : every) {
      const child = children[i];
      if (isElement(child)) visit(child, item);
      else if (child.nodeType === 3 && style.visibility === 'visible' && /\S/.test(child.nodeValue ?? '')) item.texts.push(/** @type {Text} */ (child));
    }
  };
  if (from && /html/.test(document.contentType) && window.frameElement?.id !== WEBPACK_OVERLAY) visit(from);
  return items;
}

/** @param {Item | undefined} from @param {(item: Item) => unknown} test @returns {Item | undefined} from, or the nearest above it */
export function up(from, test) {
  let item = from;
  while (item && !test(item)) item = item.parent;
  return item;
}

/** @param {Item} item @returns {string} the item's own text */
export function wordsOf(item) {
  return squeeze(item.texts.map((text) => text.data).join(' '));
}

/** @param {Item} item @returns {boolean} whether its own text says anything, as an icon or a separator does not */
export function hasWords(item) {
  return item.texts.length > 0 && /[\p{L}\p{N}]/u.test(wordsOf(item)) && !/^[^,]*(icon|symbols|awesome)/i.test(item.style.fontFamily);
}

/** Where the ink of each line of an item's own text is. A line's box is taller than its letters.
 * @param {Item} item @returns {Edges[]} */
export function linesOf(item) {
  const range = new Range();
  const size = parseFloat(item.style.fontSize);
  item.lines ??= item.texts.slice(0, 20).flatMap((text) => {
    const start = text.data.search(/\S/);
    range.setStart(text, start);
    range.setEnd(text, text.data.trimEnd().length);
    return [...range.getClientRects()].slice(0, 200).filter((r) => r.width > 1 && r.height > 1).map((r) => {
      const spare = Math.max(0, r.height - 0.75 * size) / 2;
      return { left: r.left, right: r.right, top: r.top + spare, bottom: r.bottom - spare };
    });
  });
  return item.lines;
}

/** @param {Item} item @returns {Edges[]} the parts of its lines that are not cut off */
export function shownLines(item) {
  return linesOf(item).map((line) => intersect(line, item.clip)).filter((line) => hasArea(line, 2) && line.right + scrollX > 0);
}

/** @param {Item} item @returns {boolean} whether it, or what holds it, is in the middle of an animation */
export function isMoving(item) {
  return Boolean(up(item, (a) => a.el.getAnimations().some((animation) => animation.playState === 'running')));
}

/** What look-alikes have in common: their place in the markup, without their position or their state.
 * @param {Element} el @returns {string} */
export function kindOf(el) {
  const step = (/** @type {Element} */ a) => {
    const id = a.getAttribute('id');
    const name = isStableName(id) ? `#${id}` : `.${[...a.classList].find(isStableName) ?? ''}`;
    return a.localName + (a === el || !/active|open|select|current|odd|even|read/.test(name) ? name : '.').replace(/\d+/g, '');
  };
  return [...ancestorsOf(el).slice(-2), el].map(step).join('>');
}
