// Refs: numbers for nodes. The adapter passes the next free number with each call, so that no two frames or pages of a
// run ever use the same one.

import { closest } from './dom.js';

/** @type {WeakMap<Node, number>} */
const refByNode = new WeakMap();
/** @type {Map<number, WeakRef<Node>>} */
const nodeByRef = new Map();
export let nextRef = 1;
let sweepAt = 4096;

/** @param {Node} node @returns {number} */
export function refOf(node) {
  let ref = refByNode.get(node);
  if (ref === undefined) {
    ref = nextRef++;
    refByNode.set(node, ref);
    nodeByRef.set(ref, new WeakRef(node));
    if (nodeByRef.size > sweepAt) sweepRefs();
  }
  return ref;
}

/** @param {Node} node @returns {number | undefined} its ref, if it has been given one */
export function knownRef(node) {
  return refByNode.get(node);
}

/** @param {number} first */
export function skipTo(first) {
  nextRef = Math.max(nextRef, first);
}

function sweepRefs() {
  for (const [ref, weak] of nodeByRef) if (!weak.deref()) nodeByRef.delete(ref);
  sweepAt = Math.max(4096, nodeByRef.size * 2);
}

/** @param {number} ref @returns {Node | undefined} the node, if it is still on the page */
export function nodeOf(ref) {
  const node = nodeByRef.get(ref)?.deref();
  return node?.isConnected ? node : undefined;
}

/** @param {number} ref @returns {Element | null} the element, or the one that holds a text node */
export function elementOf(ref) {
  return closest(nodeOf(ref) ?? null, () => true);
}

/** An error that the adapter turns into one of the contract's. */
export class Refusal extends Error {
  /** @param {'stale' | 'notReady' | 'blocked' | 'invalid'} kind @param {string} message @param {object} [facts] */
  constructor(kind, message, facts) {
    super(message);
    this.kind = kind;
    this.facts = facts;
  }
}

/** @param {number} ref @returns {Element} */
export function mustElement(ref) {
  const el = elementOf(ref);
  if (!el) throw new Refusal('stale', '');
  return el;
}

/** Reports whether a name looks written by a person, and so will be the same after a reload or a rebuild.
 * @param {string | null} name @returns {boolean} */
export function isStableName(name) {
  return name !== null && /^[a-z][\w-]*$/i.test(name) && !/\d{3}|[a-f]\d[a-f\d]{4}|^(css|sc|jsx|svelte|radix|mui|headlessui)-/i.test(name);
}

/** A selector for el within its document or shadow root.
 * @param {Element} el @returns {string} */
export function selectorOf(el) {
  const id = el.getAttribute('id');
  if (isStableName(id)) return `#${id}`;
  const testId = el.getAttribute('data-testid');
  const classes = [...el.classList].filter(isStableName).slice(0, 2).map((name) => `.${name}`).join('');
  let own = testId ? `[data-testid=${JSON.stringify(testId)}]` : CSS.escape(el.localName) + classes;
  const parent = el.parentElement;
  if (!parent || el === document.body) return own;
  if (parent.childElementCount > 200 || parent.querySelectorAll(`:scope > ${own}`).length > 1) {
    let index = 1;
    for (let before = el.previousElementSibling; before; before = before.previousElementSibling) index++;
    own += `:nth-child(${index})`;
  }
  return `${selectorOf(parent)} > ${own}`;
}
