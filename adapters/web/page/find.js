// Candidates for a locator, anywhere in the frame. Which of them the locator means is decided above the adapter.

import { opacityOf } from './color.js';
import { describe, TEST_ID_ATTRIBUTES } from './describe.js';
import { allRoots, ancestorsOf, boxOf, closest, elementAt, focusedElement, holds, isShown, NEVER_SHOWN, openModal, readingOrder, scrollAxes } from './dom.js';
import { CARRIER, chosenIn, faceOf, frameOf, widgetOf } from './faces.js';
import { dangles } from './fragments.js';
import { identityOf } from './identity.js';
import { hasInternals, internalsOf } from './internals.js';
import { innerField, nameOf, placeholderOf } from './names.js';
import { elementOf, refOf, Refusal, selectorOf } from './refs.js';
import { CONTROL_ROLES, CONTROLS, isClickable, isEditingHost, roleOf, takesText } from './roles.js';
import { segmentedText, segmentsOf } from './segments.js';
import { allText, flatten, isWritten, lookOnly, MAX_TEXT, shownText, squeeze } from './text.js';
import { fieldValue, isSecret } from './values.js';
/** @import { UINode } from './describe.js' */

/** @typedef {{ref?: number, css?: string, at?: {x: number, y: number}, focused?: boolean, testId?: string,
 *   roles?: string[], text?: string, within?: number}} Find */

/** An identity takes a search of the page, so only a few candidates get one. */
const MOST_IDENTIFIED = 12;
const NAMED_BY_ATTRIBUTE = '[aria-label], [aria-labelledby], [title], [placeholder], [alt], input, select, textarea, fieldset, table, [contenteditable]';

/** Adds the innermost elements below parent whose text holds the needle.
 * @param {ParentNode} parent @param {string} needle @param {Set<Element>} found @returns {boolean} whether any did */
function findText(parent, needle, found) {
  let any = false;
  for (let el = parent.firstElementChild; el; el = el.nextElementSibling) {
    if (NEVER_SHOWN.has(el.localName) || !flatten(el.textContent ?? '').includes(needle)) continue;
    any = true;
    if (!findText(el, needle, found) || ownText(el).includes(needle)) found.add(el);
  }
  return any;
}

/** @param {Element} el @returns {string} */
function ownText(el) {
  let text = '';
  for (let child = el.firstChild; child; child = child.nextSibling) if (child.nodeType === 3) text += child.nodeValue;
  return flatten(text);
}

/** The element that a person means when they name the text in el.
 * @param {Element} el @returns {Element} */
export function meantBy(el) {
  const owner = closest(el, (a) => {
    const role = roleOf(a);
    return (CONTROL_ROLES.has(role) && role !== 'listbox') || role === 'heading' || (a instanceof HTMLLabelElement && a.control);
  });
  if (owner instanceof HTMLLabelElement && owner.control) return isShown(owner.control) || faceOf(owner.control) ? innerField(owner.control) : el;
  if (owner instanceof HTMLOptionElement) return owner.closest('select') ?? el;
  if (owner) return owner;
  if (innerField(el) !== el && !shownText(el)) return innerField(el);
  const clickable = closest(el, (a) => isClickable(a, getComputedStyle(a)));
  return clickable && flatten(clickable.textContent ?? '') === flatten(el.textContent ?? '') ? clickable : el;
}

/** @param {string} needle @param {(selector: string) => Element[]} select @param {ParentNode[]} scopes @param {boolean} lift
 * @returns {Element[]} */
function withText(needle, select, scopes, lift) {
  /** @type {Set<Element>} */
  const found = new Set();
  for (const scope of scopes) {
    if (!findText(scope, needle, found) && scope instanceof Element && flatten(scope.textContent ?? '').includes(needle)) found.add(scope);
  }
  // Text can also be put together from a shadow root and its slots, or be broken by something hidden.
  const hosts = scopes.flatMap((scope) => (scope instanceof ShadowRoot ? [scope.host] : []));
  for (const host of hosts.slice(0, 300).reverse()) {
    if (![...found].some((el) => holds(host, el)) && flatten(shownText(host)).includes(needle)) found.add(host);
  }
  const controls = select(CONTROLS);
  const custom = hasInternals ? select(':defined').filter((el) => internalsOf(el)?.role) : [];
  for (const el of new Set([...select(NAMED_BY_ATTRIBUTE), ...(controls.length <= 500 ? controls : []), ...custom])) {
    if (flatten(`${nameOf(el)}\0${placeholderOf(el)}\0${isSecret(el) ? '' : fieldValue(el)}`).includes(needle)) found.add(el);
  }
  return lift ? [...found].map(meantBy).map((el) => (el.matches(CARRIER) && closest(el, (a) => segmentsOf(a).length)) || el) : [...found];
}

/** @param {Element} el @returns {string} */
function locatorRole(el) {
  const role = roleOf(el);
  if (CONTROL_ROLES.has(role) || role === 'iframe') return role;
  const style = getComputedStyle(el);
  if (isClickable(el, style)) return 'clickable';
  const axes = scrollAxes(el, style);
  return role || (axes.x || axes.y ? 'scrollable' : 'text');
}

/** @param {Find} find @returns {Element[]} */
export function candidates(find) {
  const within = find.within ? elementOf(find.within) : null;
  if (find.within && !within) return [];
  const roots = allRoots();
  /** @type {ParentNode[]} */
  const scopes = within ? [within, ...roots.filter((root) => root instanceof ShadowRoot && holds(within, root.host))] : roots;
  const select = (/** @type {string} */ selector) => scopes.flatMap((scope) => [...scope.querySelectorAll(selector)]);
  const one = (/** @type {Element | null} */ el) => (el ? [el] : []);

  if (find.ref) return one(elementOf(find.ref));
  if (find.focused) return one(focusedElement());
  if (find.at) return one(elementAt(find.at.x, find.at.y)).map(meantBy);
  if (find.testId) return select(TEST_ID_ATTRIBUTES.map((name) => `[${name}="${CSS.escape(find.testId ?? '')}"]`).join(','));
  if (find.css && lookOnly && /\[\s*[^\]]*(value|\\)/i.test(find.css)) throw new Refusal('invalid', 'this tab is shared for looking only, so no selector may test a value');
  if (find.css) {
    try {
      return select(find.css);
    } catch {
      throw new Refusal('invalid', `${JSON.stringify(find.css)} is not a valid CSS selector`);
    }
  }
  const roles = find.roles;
  if (!roles) return find.text ? withText(flatten(find.text), select, scopes, true) : select(CONTROLS);
  const styled = roles.includes('clickable') || roles.includes('scrollable');
  const hasRole = (/** @type {Element} */ el) => roles.includes(styled ? locatorRole(el) : roleOf(el));
  if (!find.text) return select('*').filter(hasRole);
  return withText(flatten(find.text), select, scopes, false).flatMap((el) => {
    const label = el.closest('label')?.control;
    return one(label && hasRole(label) ? label : closest(el, hasRole));
  });
}

/** Cuts a long text down to the part around the needle.
 * @param {string} text @param {string | undefined} needle @returns {string} */
function excerpt(text, needle) {
  if (text.length <= 10 * MAX_TEXT) return text;
  const from = Math.max(0, text.toLowerCase().indexOf(squeeze(needle ?? '').toLowerCase()) - MAX_TEXT);
  return text.slice(from, from + 10 * MAX_TEXT);
}

/** @param {Element} el @returns {{x: number, y: number}} where it would be if nothing were scrolled */
function offsetOf(el) {
  const { x, y } = ancestorsOf(el).reduce((at, a) => ({ x: at.x + a.scrollLeft, y: at.y + a.scrollTop }), /** @type {{x: number, y: number}} */ (el.getBoundingClientRect()));
  return { x: Math.round(x), y: Math.round(y) };
}

/** @param {Element} el @param {Find} find @param {Element | undefined} modal @param {boolean} brief
 * @param {boolean} identified @returns {UINode} */
export function describeFound(el, find, modal, brief, identified) {
  const own = roleOf(el);
  const node = describe(el, find.roles?.includes(own) ? own : locatorRole(el));
  const label = faceOf(el);
  if (!isShown(el)) {
    if (label) node.box = boxOf(label.getBoundingClientRect());
    else node.hidden = true;
  }
  // A list that is hidden behind a drawn one is worked through that.
  if (label && el instanceof HTMLSelectElement) Object.assign(node, { type: '', role: 'combobox' });
  if (node.control && !lookOnly && !node.secret) {
    node.chosen = el instanceof HTMLSelectElement ? [...el.selectedOptions].map((option) => squeeze(option.label)) : chosenIn(el);
    if (frameOf(el)) node.value ||= node.chosen.join(', ');
  }
  if (!lookOnly && segmentsOf(el).length) Object.assign(node, { control: true, editable: true, value: segmentedText(el) });
  else if (!takesText(el)) node.text = excerpt(node.hidden ? squeeze(allText(el)) : shownText(label ?? el), find.text);
  if ((modal && !holds(modal, el)) || closest(el, (a) => a.hasAttribute('inert'))) node.inert = true;
  if (brief) return node;
  if (dangles(el)) node.dangling = true;
  if (opacityOf(label ?? el) < 0.6 && opacityOf(label ?? el) > 0) node.faded = true;
  if (find.ref) node.offset = offsetOf(el);
  node.path = ancestorsOf(el).map(refOf);
  node.selector = selectorOf(el);
  if (identified) node.identity = identityOf(el);
  return node;
}

/** @param {Find} find @param {number} limit @returns {{nodes: UINode[], next: number}} */
export function findNodes(find, limit) {
  const found = [...new Set(candidates(find))].filter((el) => !(lookOnly && isWritten(el) && (find.text || !isEditingHost(el))));
  // A drawn list that answers to the same name as the one that it hides is the one that is meant.
  const all = found.filter((el) => {
    const widget = find.text && widgetOf(el);
    return !widget || !found.some((other) => other !== el && holds(widget, other));
  });
  const needle = flatten(find.text ?? '');
  const modal = openModal();
  /** @type {Element[]} */
  const kept = [];
  let next = 0;
  let [shown, hidden] = [0, 0];
  for (const el of all) {
    const exact = needle !== '' && kept.length < limit + 200 &&
      [el.textContent, el.getAttribute('aria-label')].some((text) => flatten(text ?? '') === needle);
    if (!exact && shown >= limit) next ||= refOf(el);
    else if (exact || (isShown(el) || faceOf(el) ? ++shown : ++hidden <= 20)) kept.push(el);
  }
  kept.sort(readingOrder);
  return { nodes: kept.map((el, i) => describeFound(el, find, modal, i >= 100, kept.length <= MOST_IDENTIFIED)), next };
}
