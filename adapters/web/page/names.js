// Accessible names, by the steps of accname 1.2 in the order that Chrome takes them.

import { childrenOf, isElement, isInline, NEVER_SHOWN, rootOf } from './dom.js';
import { ariaOf } from './internals.js';
import { FIELDS, NAMED_BY_CONTENT, roleOf, takesText } from './roles.js';
import { isWritten, lookOnly, MAX_TEXT, squeeze } from './text.js';
import { fieldValue, isSecret } from './values.js';

/** @typedef {{seen: Set<Element>, byLabelledBy: boolean, withHidden: boolean}} Naming */

const STOPGAPS = new Map([['image', 'Submit'], ['file', 'Choose File']]);

/** @param {Element} el @param {string} [role] @returns {string} */
export function nameOf(el, role = roleOf(el)) {
  const own = authoredName(el, role);
  return (own === placeholderOf(el) && hostName(el)) || own || claimedName(el) || (el instanceof HTMLInputElement && STOPGAPS.get(el.type)) || '';
}

/** @param {Element} el @returns {Element} the one field of a custom element, or else el */
export function innerField(el) {
  const fields = rootOf(el)?.querySelectorAll(FIELDS) ?? [];
  return fields.length === 1 && !roleOf(el) ? fields[0] : el;
}

/** A label cannot reach into a shadow root, so a custom element's field goes by the name of that element.
 * @param {Element} el @returns {string} */
function hostName(el) {
  const root = el.getRootNode();
  return root instanceof ShadowRoot && innerField(root.host) === el ? squeeze(givenName(root.host, namingOf(root.host))) || claimedName(root.host) : '';
}

/** The browser ignores a label that is for something other than a field, and a person does not.
 * @param {Element} el @returns {string} */
function claimedName(el) {
  const id = el.getAttribute('id');
  const label = id && (el.hasAttribute('role') || el.localName.includes('-')) && /** @type {ParentNode} */ (el.getRootNode()).querySelector(`label[for="${CSS.escape(id)}"]`);
  return label ? squeeze(partName(label, namingOf(el))) : '';
}

/** @param {Element} el @returns {Naming} */
function namingOf(el) {
  return { seen: new Set([el]), byLabelledBy: false, withHidden: false };
}

/** @param {Element} el @returns {Element[]} */
function labelsOf(el) {
  const { labels } = /** @type {Partial<HTMLInputElement>} */ (el);
  if (labels instanceof NodeList) return [...labels];
  if (!el.localName.includes('-')) return [];
  return [.../** @type {ParentNode} */ (el.getRootNode()).querySelectorAll('label')].filter((label) => label.control === el);
}

/** A name without the browser's stopgaps, which say nothing of what a control is for.
 * @param {Element} el @param {string} role @returns {string} */
export function authoredName(el, role) {
  const naming = namingOf(el);
  const fromContent = NAMED_BY_CONTENT.has(role) || role === 'clickable';
  return squeeze(givenName(el, naming)) || (fromContent && squeeze(contentName(el, naming))) ||
    squeeze(el.getAttribute('title') ?? '') || placeholderOf(el);
}

/** @param {Element} el @returns {string} */
export function placeholderOf(el) {
  return squeeze(el.getAttribute('placeholder') ?? el.getAttribute('aria-placeholder') ?? '');
}

/** The name that markup gives el outright.
 * @param {Element} el @param {Naming} naming @returns {string} */
function givenName(el, naming) {
  const labels = naming.byLabelledBy ? [] : el.ariaLabelledByElements ?? [];
  const labelled = labels.map((label) => {
    const seen = new Set(naming.seen);
    seen.delete(label);
    return partName(label, { seen, byLabelledBy: true, withHidden: !isExposed(label, getComputedStyle(label)) });
  }).join(' ');
  return labelled.trim() || ariaOf(el, 'Label')?.trim() || nativeName(el, naming);
}

/** @param {Element} el @param {Naming} naming @returns {string} */
function nativeName(el, naming) {
  const labelled = labelsOf(el).map((label) => partName(label, naming)).join(' ').trim();
  if (labelled) return labelled;
  if (el instanceof HTMLInputElement) {
    if (el.type === 'image') return el.alt || el.value || el.title;
    const preset = { submit: 'Submit', reset: 'Reset', button: '' }[el.type];
    return preset === undefined ? '' : el.getAttribute('value') ?? preset;
  }
  if (el.matches('img, area')) return el.getAttribute('alt') ?? '';
  if (el.matches('option, optgroup')) return el.getAttribute('label') ?? '';
  if (el instanceof SVGElement) return el.querySelector(':scope > title')?.textContent ?? '';
  const caption = el.matches('fieldset, table') && el.querySelector(':scope > legend, :scope > caption');
  return caption ? partName(caption, naming) : '';
}

/** @param {Element} el @param {CSSStyleDeclaration} style @returns {boolean} */
function isExposed(el, style) {
  return style.display !== 'none' && style.visibility === 'visible' && el.getAttribute('aria-hidden') !== 'true';
}

/** What el adds to the name of something else.
 * @param {Element} el @param {Naming} naming @returns {string} */
function partName(el, naming) {
  if (naming.seen.has(el) || NEVER_SHOWN.has(el.localName)) return '';
  naming.seen.add(el);
  const style = getComputedStyle(el);
  if (!naming.withHidden && !isExposed(el, style)) return '';
  if (takesText(el) || el instanceof HTMLSelectElement) return isSecret(el) ? ' ' : ` ${fieldValue(el)} `;
  const given = givenName(el, naming);
  if (given) return ` ${given} `;
  let text = contentName(el, naming);
  if (!text.trim() && (naming.byLabelledBy || roleOf(el))) text = el.getAttribute('title') ?? text;
  return isInline(style) && el.localName !== 'br' ? text : ` ${text} `;
}

/** @param {Element} el @param {Naming} naming @returns {string} */
function contentName(el, naming) {
  if (lookOnly && isWritten(el)) return '';
  let text = generatedText(el, '::before');
  for (const child of childrenOf(el)) {
    if (text.length > MAX_TEXT) break;
    if (child.nodeType === 3) text += /** @type {Text} */ (child).data;
    else if (isElement(child) && !child.matches('[role=menu], [role=group], [role=listbox]')) text += partName(child, naming);
  }
  return text + generatedText(el, '::after');
}

/** @param {Element} el @param {string} pseudo @returns {string} */
function generatedText(el, pseudo) {
  const style = getComputedStyle(el, pseudo);
  if (!style.content.includes('"') || style.display === 'none') return '';
  /** @type {string[]} */
  const parts = style.content.replace(/url\("(?:[^"\\]|\\.)*"\)/g, '').match(/"(?:[^"\\]|\\.)*"|\//g) ?? [];
  const text = parts.slice(parts.lastIndexOf('/') + 1).map((part) => part.slice(1, -1).replace(/\\a ?/g, ' ').replace(/\\(.)/g, '$1')).join('');
  return isInline(style) ? text : ` ${text} `;
}
