// What React, Vue and Svelte leave on an element in development: where it was written, and its handlers.

import { tagOf } from './describe.js';
import { ancestorsOf, symbolPart } from './dom.js';
import { mustElement } from './refs.js';
import { takesText } from './roles.js';
import { allText, squeeze } from './text.js';

/** @param {object} owner @param {string} prefix @returns {any} the property that React named with a random suffix */
function reactPart(owner, prefix) {
  const key = Object.keys(owner).find((name) => name.startsWith(prefix));
  return key && /** @type {any} */ (owner)[key];
}

/** A library's control may be a dozen components deep. */
const MOST_MAKERS = 20;

/** @param {Element} el @returns {object[]} */
function makersOf(el) {
  const any = /** @type {any} */ (el);
  /** @type {{file: string, stack?: string, line?: number, column?: number, outer?: boolean}[]} */
  const makers = [];
  // A server component is no fiber, and has the same notes under other names.
  for (let fiber = reactPart(el, '__reactFiber$'); fiber && makers.length < MOST_MAKERS; fiber = fiber._debugOwner ?? fiber.owner) {
    const source = fiber._debugSource;
    makers.push({
      stack: String((fiber._debugStack ?? fiber.debugStack)?.stack ?? '').split('\n', 3).join('\n').slice(0, 3000), outer: makers.length > 0,
      file: String(source?.fileName ?? ''), line: Number(source?.lineNumber) || 0, column: Number(source?.columnNumber) || 0,
    });
  }
  const place = any.__svelte_meta?.loc;
  // Before version 5, which dropped `char`, Svelte counted lines from 0.
  if (place) makers.push({ file: String(place.file), line: (Number(place.line) || 0) + Number('char' in place), column: (Number(place.column) || 0) + 1 });
  for (let above = any.__svelte_meta?.parent; above && makers.length < MOST_MAKERS; above = above.parent) {
    // A component in the same file is one that the element was passed to.
    if (above.type === 'component' && above.file !== makers.at(-1)?.file) makers.push({ file: String(above.file), line: Number(above.line) || 0, column: (Number(above.column) || 0) + 1, outer: true });
  }
  // What is passed into a slot is written in the component that rendered it, and not in the one that holds it.
  for (let component = any.__vnode?.ctx ?? any.__vueParentComponent, outer = false; component && makers.length < MOST_MAKERS; component = component.vnode?.ctx ?? component.parent, outer = true) {
    makers.push({ file: String(component.type?.__file ?? ''), outer });
  }
  return makers.filter((maker) => maker.file || maker.stack);
}

/** @param {Element} el @returns {object} */
export function originOf(el) {
  const parent = el.parentElement;
  return {
    page: performance.getEntriesByType('navigation')[0]?.name ?? location.href,
    text: takesText(el) ? '' : squeeze(allText(el).slice(0, 600)),
    parent: `${parent?.getAttribute('id') ?? ''} ${parent?.getAttribute('class') ?? ''}`.trim().slice(0, 300),
    makers: makersOf(el),
  };
}

/** The app's own handlers on el, where a framework stands between them and the browser.
 * @param {Element} el @returns {[string, unknown][]} */
function frameworkHandlers(el) {
  const any = /** @type {any} */ (el);
  const typeOf = (/** @type {string} */ name) => name.replace(/^on:?|(Capture|Once|Passive)+$/g, '').toLowerCase();
  /** @type {[string, any][]} */
  const all = [
    ...Object.entries(reactPart(el, '__reactProps$') ?? {}).filter(([name]) => /^on[A-Z]/.test(name)),
    ...Object.entries(any._vei ?? symbolPart(el, '_vei') ?? {}).map(([name, invoker]) => /** @type {[string, any]} */ ([name, invoker?.value])),
    ...Object.entries(symbolPart(el, 'events') ?? { click: any.__click }),
  ];
  return all.map(([name, handler]) => /** @type {[string, unknown]} */ ([typeOf(name), Array.isArray(handler) ? handler[0] : handler]))
    .filter(([, handler]) => typeof handler === 'function');
}

/** The element and then those above it, each with a name and its framework's handlers, for the protocol to walk.
 * @param {{ref: number}} options @returns {Record<string, unknown>} */
export function listenerChain({ ref }) {
  const el = mustElement(ref);
  /** @type {Record<string, unknown>} */
  const chain = Object.create(null);
  [el, ...ancestorsOf(el).slice(-12).reverse(), document].forEach((node, level) => {
    const name = node === el ? '' : node instanceof Element ? tagOf(node) : 'the document';
    chain[`${level} node ${name}`] = node;
    for (const [type, handler] of node instanceof Element ? frameworkHandlers(node) : []) chain[`${level} ${type} ${name}`] = handler;
  });
  return chain;
}
