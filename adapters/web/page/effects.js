// Signs that an action did something, text that came and went, and pictures that failed.

import { action, isCaused, native, noteEffect, runAs, running } from './causes.js';
import { closest, holds, isElement, isShown, NEVER_SHOWN } from './dom.js';
import { noteShown } from './notices.js';
import { selectorOf } from './refs.js';
import { takesText } from './roles.js';
import { allText, MAX_TEXT, squeeze } from './text.js';
import { mask } from './values.js';

/** Counts the times that what the page shows may have changed. */
export let changes = 0;

/** @type {{holder: Element, text: string}[]} */
let appeared = [];
/** @type {{url: string, name: string, selector: string, img: Element}[]} */
export const brokenImages = [];

/** @param {MutationRecord} record @returns {boolean} whether it is only the pressed look of the clicked control */
function isPressFeedback(record) {
  const el = closest(record.target, () => true);
  const ripple = (/** @type {Node} */ node) => isElement(node) && /ripple/i.test(node.getAttribute('class') ?? '');
  if (!el || !action.target || !holds(action.target, el)) return false;
  return (el !== action.target && ripple(el)) || [...record.addedNodes, ...record.removedNodes].some(ripple) ||
    /^data-(focus|hover|pressed|headlessui-state)/.test(record.attributeName ?? '');
}

/** @type {WeakMap<Node, number>} when background work last changed a node */
const ticked = new WeakMap();

/** An interval can slip out from between its markers. A change of unknown cause, outside any event, to a node that
 * background work has only just changed, is taken for its next tick.
 * @param {MutationRecord} record @returns {boolean} */
function isTick(record) {
  return !running && !globalThis.event && native.now() - (ticked.get(record.target) ?? -Infinity) < 250;
}

/** When the page last changed by no doing of its own background work. */
let stirred = -Infinity;

/** @returns {number} the milliseconds since then, by which an action in another window can tell that it reached this one */
export function sinceStirred() {
  return Math.min(native.now() - stirred, 1e9);
}

/** @param {MutationRecord[]} records */
export function onMutations(records) {
  changes++;
  if (!isCaused()) for (const record of records.slice(0, 30)) ticked.set(record.target, native.now());
  if (isCaused() && !records.every(isTick)) stirred = native.now();
  if (!action.seen && !records.every((record) => isPressFeedback(record) || isTick(record))) noteEffect();
  if (records.length > 30 || appeared.length >= 40) return;
  for (const record of records) {
    const shownNow = record.type === 'attributes' && /^(hidden|class|style|open)$/.test(record.attributeName ?? '');
    for (const node of record.type === 'childList' ? [...record.addedNodes].slice(0, 3) : [record.target]) {
      const holder = closest(node, () => true);
      if (!holder || NEVER_SHOWN.has(holder.localName)) continue;
      // Outside the action, and for a mere change of class, only what is built to announce itself is worth keeping.
      const announces = holder.closest('[role=status], [role=alert], [aria-live], output, [class*=toast i], [class*=snack i]');
      if (record.type === 'attributes' ? !(shownNow && announces) : !(announces || (isCaused() && record.type === 'childList'))) continue;
      const text = holder.childElementCount <= 8 ? squeeze(allText(holder)) : '';
      if (!text || text.length > 200 || !holder.checkVisibility()) continue;
      noteShown(holder, text, Boolean(announces));
      if (!appeared.some((a) => a.text === text)) appeared.push({ holder, text });
    }
  }
}

export const mutations = new MutationObserver(onMutations);

/** @param {Document | ShadowRoot} root */
export function watchRoot(root) {
  const observe = () => mutations.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
  // Watching the parser build a long page would cost more than the page does.
  if (root === document && document.readyState === 'loading') native.listen.call(document, 'DOMContentLoaded', observe);
  else observe();
  const listen = (/** @type {string} */ type, /** @type {(event: Event) => void} */ handler) =>
    native.listen.call(root === document ? window : root, type, handler, { capture: true, passive: true });
  for (const type of ['input', 'invalid', 'reset', 'toggle', 'close', 'play', 'pause', 'volumechange', 'seeking', 'fullscreenchange', 'copy']) listen(type, noteEffect);
  // A field that was typed into reports its change when the next click takes the focus from it.
  listen('change', (event) => !takesText(/** @type {Element} */ (event.target)) && noteEffect());
  for (const type of ['pointerdown', 'keydown']) listen(type, () => runAs());
  listen('focusin', (event) => {
    const el = /** @type {Element} */ (event.target);
    if (!action.target || !(holds(el, action.target) || holds(action.target, el))) noteEffect();
  });
  // The boxes of one code pass the focus on as it is typed.
  listen('input', (event) => {
    changes++;
    if (action.masks) mask(/** @type {Element} */ (event.composedPath()[0]));
  });
  listen('message', (event) => {
    const { source } = /** @type {MessageEvent} */ (event);
    if (source && /** @type {Window} */ (source).top !== window.top) stirred = native.now();
  });
  listen('scroll', onScroll);
  listen('error', (event) => event.target instanceof HTMLImageElement && noteBrokenImage(event.target));
}

export let lastScroll = -Infinity;

function onScroll() {
  changes++;
  lastScroll = native.now();
  noteEffect();
}

/** @param {HTMLImageElement} img */
export function noteBrokenImage(img) {
  if (!img.getAttribute('src') && !img.currentSrc) return;
  if (brokenImages.length < 200) brokenImages.push({ url: (img.currentSrc || img.src).slice(0, MAX_TEXT), name: img.alt, selector: selectorOf(img), img });
}

/** @returns {string[]} the text that appeared since the last call and is gone again */
export function takeFleeting() {
  const gone = appeared.filter(({ holder, text }) => !holder.isConnected || !squeeze(holder.textContent ?? '').includes(text) || !isShown(holder));
  const page = gone.length ? squeeze(document.body?.innerText ?? '') : '';
  appeared = appeared.filter((a) => !gone.includes(a) && a.holder.closest('[role=status], [role=alert], [class*=toast i]')).slice(-10);
  return gone.map((a) => a.text).filter((text) => !page.includes(text));
}

