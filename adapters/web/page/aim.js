// Where a pointer can reach an element, or why it cannot.

import { native } from './causes.js';
import { isPainted, opacityOf } from './color.js';
import { mention } from './describe.js';
import { ancestorsOf, boxOf, closest, elementAt, holds, inViewport, isRoot, isShown, openModal, queryAll, rectsOf, scrollAxes } from './dom.js';
import { faceOf, frameOf } from './faces.js';
import { handles } from './listeners.js';
import { guardPress } from './press.js';
import { mustElement, refOf, Refusal } from './refs.js';
import { CONTROL_ROLES, CONTROLS, isDisabled, isGrip, roleOf } from './roles.js';
import { hiderAt } from './sight.js';
import { survey, WEBPACK_OVERLAY } from './survey.js';
import { shownText } from './text.js';
import { movingAnimations, nap, nextPaint } from './waits.js';
/** @import { Box } from './dom.js' */
/** @import { Item } from './survey.js' */

const SAMPLES = [[0.5, 0.5], [0.25, 0.5], [0.75, 0.5], [0.5, 0.25], [0.5, 0.75], [0.15, 0.2], [0.85, 0.2], [0.15, 0.8], [0.85, 0.8]];

/** @param {Element} el @param {Element} hit @returns {boolean} */
export function reaches(el, hit) {
  if (holds(el, hit) || closest(hit, (a) => a instanceof HTMLLabelElement && a.control === el)) return true;
  if (el instanceof HTMLLabelElement && hit === el.control) return true;
  // Plain content that lets the pointer through to its container is clicked by clicking that.
  return holds(hit, el) && getComputedStyle(el).pointerEvents === 'none' && !CONTROL_ROLES.has(roleOf(el));
}

/** @param {Element} el @param {(el: Element, hit: Element) => boolean} [accepts]
 * @returns {{x: number, y: number, hit: Element | null, ok: boolean} | undefined}
 * the first point that reaches el, else the first that is on screen */
function probe(el, accepts = reaches) {
  let first;
  for (const r of rectsOf(el)) {
    const [left, top] = [Math.max(r.left, 0), Math.max(r.top, 0)];
    const [width, height] = [Math.min(r.right, innerWidth) - left, Math.min(r.bottom, innerHeight) - top];
    if (width < 1 || height < 1) continue;
    for (const [fx, fy] of SAMPLES) {
      const [x, y] = [left + width * fx, top + height * fy];
      const hit = elementAt(x, y);
      const hider = hit && accepts(el, hit) ? hiderAt(el, x, y) : hit;
      if (hider === undefined) return { x, y, hit, ok: true };
      first ??= { x, y, hit: hider, ok: false };
    }
  }
  return first;
}

/** Reports whether a layer has anything in it, or is the backdrop of something that floats above it.
 * @param {Element} layer @param {Element} el what it covers @returns {boolean} */
function explainsItself(layer, el) {
  const shows = (/** @type {Element} */ a) => shownText(a) !== '' || a.querySelector(`img, svg, canvas, video, iframe, progress, ${CONTROLS}`) !== null || a.getAnimations({ subtree: true }).length > 0;
  const isOnTop = (/** @type {Item} */ { el: float, rect }) => {
    const hit = elementAt(rect.left + rect.width / 2, rect.top + rect.height / 2);
    return hit !== null && holds(float, hit);
  };
  return shows(layer) || survey().some((item) => item.floats && item.visible && !holds(item.el, el) && shows(item.el) && isOnTop(item));
}

/** Reports whether a person would see why cover is in the way: it belongs to a dialog, a menu, a banner or a wait.
 * @param {Element} el @param {Element} cover @returns {boolean} */
function isDeliberate(el, cover) {
  const popups = queryAll('dialog[open], [role=dialog], [role=alertdialog], [role=menu], [role=listbox], :popover-open');
  const floats = (/** @type {Element} */ a) => /fixed|absolute/.test(getComputedStyle(a).position);
  if (popups.some((popup) => !holds(popup, el) && isShown(popup) && inViewport(popup.getBoundingClientRect()) && closest(popup, floats))) return true;
  if (cover.id === WEBPACK_OVERLAY || closest(cover, (a) => a.localName === 'vite-error-overlay')) return true;
  if (closest(el, (a) => a.getAttribute('aria-busy') === 'true' || a.hasAttribute('inert'))) return true;
  const layer = closest(cover, (a) => !holds(a, el) && /fixed|sticky/.test(getComputedStyle(a).position));
  if (layer) return isPainted(layer) && explainsItself(layer, el);
  // Something that floats and has content of its own is a dropdown, a tooltip or a loading veil.
  const float = closest(cover, (a) => !holds(a, el) && floats(a));
  return float !== null && isPainted(float) && (float.matches('[role=tooltip], [role=status]') || float.querySelector(`${CONTROLS}, progress, [role=progressbar]`) !== null || float.getAnimations({ subtree: true }).length > 0);
}

/** @param {Element} el @param {RegExp} words @returns {boolean} whether a class of it, or of what holds it, has one as a whole word */
function isCalled(el, words) {
  return closest(el, (a) => !isRoot(a) && (a.getAttribute('class') ?? '').split(/[\s_-]+|(?=[A-Z])/).some((word) => words.test(word))) !== null;
}

/** @param {Element} el @returns {Promise<void>} */
async function untilStill(el) {
  const moves = (/** @type {Animation} */ a) => a.effect instanceof KeyframeEffect && a.effect.target !== null && holds(a.effect.target, el);
  for (const deadline = native.now() + 1500; movingAnimations().some(moves) && native.now() < deadline;) await nap(15);
}

/** @param {Element} el @param {Element} cover @returns {boolean} whether cover is part of the field's own dressing */
function dresses(el, cover) {
  const wrapper = ancestorsOf(el).at(-3) ?? document.body;
  return holds(wrapper, cover) && !closest(cover, (a) => !holds(a, el) && (getComputedStyle(a).position === 'fixed' || a.matches(':modal')));
}

/** A sticky header or a frozen column hides only a part of what scrolls under it.
 * If el is clear at no place, nothing moves.
 * @param {Element} el */
function scrollClear(el) {
  const places = ancestorsOf(el).map((a) => ({ a, left: a.scrollLeft, top: a.scrollTop }));
  for (const block of /** @type {const} */ (['center', 'end', 'start'])) {
    for (const inline of /** @type {const} */ (['nearest', 'center', 'end', 'start'])) {
      el.scrollIntoView({ block, inline, behavior: 'instant' });
      if (probe(el)?.ok) return;
    }
  }
  for (const { a, left, top } of places) a.scrollTo({ left, top, behavior: 'instant' });
}

/** A picker's frame also has the buttons that take its choices back.
 * @param {Element} frame @param {Element} hit @returns {boolean} */
function missesChips(frame, hit) {
  return holds(frame, hit) && closest(hit, (a) => a === frame || a.matches('button, [role=button], [role=img], svg, a[href]')) === frame;
}

/** @returns {boolean} whether the pointer is a finger, which is over nothing until it presses */
function isTouch() {
  return matchMedia('(pointer: coarse)').matches;
}

/** @param {Element} el @returns {Element} the row or card that must be pointed at for a hidden element to show */
function revealerOf(el) {
  const holder = closest(el, (a) => isShown(a) && rectsOf(a).length > 0);
  if (isTouch() || !holder || isRoot(holder) || holder.clientWidth * holder.clientHeight > innerWidth * innerHeight / 2) throw new Refusal('notReady', 'it is hidden');
  return holder;
}

/** @param {Element} el @returns {Element} the handle by which el's row is dragged, or else el */
function gripOf(el) {
  if (closest(el, isGrip) || el.matches(CONTROLS)) return el;
  const gripsIn = (/** @type {Element | null} */ a) => [...a?.querySelectorAll('*') ?? []].slice(0, 40).filter(isGrip);
  const found = gripsIn(closest(el, (a) => isRoot(a) || a.querySelectorAll('*').length > 40 || gripsIn(a).length));
  // One with words of its own is a neighbour that can be dragged, and no handle.
  const beside = (/** @type {DOMRect} */ a, /** @type {DOMRect} */ b) => a.top < b.bottom + 40 && b.top < a.bottom + 40;
  return found.length === 1 && beside(found[0].getBoundingClientRect(), el.getBoundingClientRect()) && !/[\p{L}\p{N}]{2}/u.test(shownText(found[0])) && isShown(found[0]) ? found[0] : el;
}

/** @param {Element} el @returns {boolean} whether a script hears of the pointer's coming, and may put something in its way */
function heedsApproach(el) {
  return [...ancestorsOf(el).slice(-5), el].some((a) => !a.matches(':hover') && handles(a, ['mouseenter', 'mouseover', 'pointerenter', 'pointerover']));
}

/** Brings an element into view and finds the point to press.
 * @param {{ref: number, field?: boolean, anyState?: boolean, stay?: boolean, part?: string, press?: boolean}} options
 * field: it gets the focus, not a click; anyState: it may be disabled; stay: do not scroll; part: 'revealer' or 'grip'
 * aims at that instead; press: the next press is to go to nothing else
 * @returns {Promise<{x: number, y: number, box: Box, scrolled: boolean, heeds?: boolean}>} */
export async function aim({ ref, field, anyState, stay, part, press }) {
  let el = mustElement(ref);
  if (part) el = part === 'grip' ? gripOf(el) : revealerOf(el);
  await untilStill(el);
  if (!anyState && isDisabled(el)) throw new Refusal('notReady', 'it is disabled');
  const label = faceOf(el);
  if (label && !(isShown(el) && el.getBoundingClientRect().width > 4 && probe(el)?.ok)) el = label;
  if (!isShown(el)) throw new Refusal('notReady', 'it is hidden');

  const accepts = label === el && frameOf(mustElement(ref)) ? missesChips : reaches;
  let point = probe(el, accepts);
  const where = el.getBoundingClientRect();
  const cutOff = where.height < innerHeight && (where.top < 0 || where.bottom > innerHeight);
  let scrolled = false;
  if ((!point?.ok || cutOff || window !== window.top) && !stay) {
    el.scrollIntoView({ block: point?.ok && !cutOff ? 'nearest' : 'center', inline: 'nearest', behavior: 'instant' });
    const there = probe(el);
    if (there?.hit && !there.ok && !(field && dresses(el, there.hit))) scrollClear(el);
    const now = el.getBoundingClientRect();
    scrolled = now.top !== where.top || now.left !== where.left;
    if (scrolled || window !== window.top) await nextPaint();
    point = probe(el, accepts);
  }
  if (!el.isConnected) throw new Refusal('stale', '');
  const box = boxOf(el.getBoundingClientRect());
  if (point?.ok || (field && (!point?.hit || dresses(el, point.hit)) && !closest(el, (a) => a.hasAttribute('inert')))) {
    if (press) guardPress(el, (hit) => reaches(el, hit));
    return { x: point?.x ?? 0, y: point?.y ?? 0, box, scrolled, heeds: press && !isTouch() && heedsApproach(el) };
  }
  if (!point?.hit) throw new Refusal('notReady', rectsOf(el).length ? 'it is off the screen, and scrolling does not bring it in' : 'it has no size');
  throw blockedBy(el, point.hit, box);
}

/** @param {Element} el @param {Element} hit @param {Box} box @returns {Refusal} */
function blockedBy(el, hit, box) {
  // What ignores the pointer lies over a modal menu only by mistake.
  const deliberate = getComputedStyle(hit).pointerEvents !== 'none' && isDeliberate(el, hit);
  const modal = openModal();
  if (modal && !holds(modal, el)) return new Refusal('blocked', '', { cover: mention(modal), deliberate: true, box });
  if (getComputedStyle(el).pointerEvents === 'none') {
    const looksOff = opacityOf(el) < 0.8 || closest(el, (a) => a.hasAttribute('aria-current')) !== null;
    return new Refusal('blocked', '', { deliberate: deliberate || looksOff, mild: isCalled(el, /^(disabled|loading|busy|active|current)$/i), box });
  }
  if (closest(el, (a) => a.hasAttribute('inert'))) return new Refusal('notReady', 'it is inert');
  if (holds(hit, el) && ['::before', '::after'].every((pseudo) => getComputedStyle(hit, pseudo).content === 'none')) {
    return new Refusal('notReady', 'it is cut off by its container');
  }
  return new Refusal('blocked', '', { cover: mention(hit), deliberate, mild: isPainted(hit) && isCalled(hit, /^(loading|loader|spinner|busy|overlay|backdrop|tooltip|menu|dropdown)$/i), box });
}

/** Where a frame's content lies in this document, and what covers a point in it.
 * @param {{ref: number, at?: {x: number, y: number}}} options @returns {{x: number, y: number, scale: number, shown: boolean, path: number[]}} */
export function frameOffset({ ref, at }) {
  const el = /** @type {HTMLElement} */ (mustElement(ref));
  const r = el.getBoundingClientRect();
  const style = getComputedStyle(el);
  const scale = el.offsetWidth ? r.width / el.offsetWidth : 1;
  const x = r.left + (el.clientLeft + parseFloat(style.paddingLeft)) * scale;
  const y = r.top + (el.clientTop + parseFloat(style.paddingTop)) * scale;
  const hit = at && elementAt(x + at.x * scale, y + at.y * scale);
  if (hit === null) throw new Refusal('notReady', 'its frame is off the screen');
  if (hit && hit !== el) throw blockedBy(el, hit, boxOf(r));
  return { x: x || 0, y: y || 0, scale, shown: isShown(el) && r.width > 1 && r.height > 1, path: [...ancestorsOf(el), el].map(refOf) };
}

/** @param {Element | null} from @param {'x' | 'y'} axis @returns {Element | null} */
function scrollerFor(from, axis) {
  const scrolls = (/** @type {Element} */ el) => el !== document.documentElement && scrollAxes(el, getComputedStyle(el))[axis];
  const page = document.scrollingElement ?? document.documentElement;
  const pageScrolls = axis === 'y' ? page.scrollHeight > innerHeight + 1 : page.scrollWidth > innerWidth + 1;
  if (from) {
    return (scrolls(from) ? from : [...from.querySelectorAll('*')].slice(0, 200).find(scrolls)) ?? closest(from, scrolls) ?? (pageScrolls ? page : null);
  }
  const modal = openModal();
  if (modal) return scrollerFor(modal, axis);
  if (pageScrolls) return page;
  const area = (/** @type {Element} */ el) => el.clientWidth * el.clientHeight;
  return queryAll('*').slice(0, 3000).filter(scrolls).sort((a, b) => area(b) - area(a))[0] ?? null;
}

/** @param {{ref?: number, direction: string}} options @returns {boolean} false if only a wheel could move anything */
export function scrollArea({ ref, direction }) {
  const el = ref ? mustElement(ref) : null;
  if (direction === 'to') {
    el?.scrollIntoView({ block: 'center', inline: 'nearest', behavior: 'instant' });
    return true;
  }
  const axis = direction === 'left' || direction === 'right' ? 'x' : 'y';
  const area = scrollerFor(el, axis);
  if (!area) return false;
  const page = 0.8 * (axis === 'x' ? Math.min(area.clientWidth, innerWidth) : Math.min(area.clientHeight, innerHeight));
  const by = { up: -page, left: -page, down: page, right: page, top: -area.scrollHeight, bottom: area.scrollHeight }[direction];
  area.scrollBy({ [axis === 'x' ? 'left' : 'top']: by, behavior: 'instant' });
  return true;
}
