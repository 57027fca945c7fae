// What tells an element from all others, in another run and after an edit to the app.

import { describe, TEST_ID_ATTRIBUTES } from './describe.js';
import { ancestorsOf, holds, isRoot, isShown, parentOf } from './dom.js';
import { originOf } from './makers.js';
import { nameOf, placeholderOf } from './names.js';
import { isStableName, selectorOf } from './refs.js';
import { CONTROL_ROLES, FIELDS, roleOf, takesText } from './roles.js';
import { isOutOfSight } from './survey.js';
import { allText, MAX_TEXT, shownText, squeeze } from './text.js';
import { fieldValue } from './values.js';
/** @import { UINode } from './describe.js' */

const IDENTIFYING = ['id', 'class', 'name', 'type', 'href', 'src', 'alt', 'title', 'role', 'for', 'placeholder', 'aria-label', ...TEST_ID_ATTRIBUTES];
/** Past this many elements of one tag, only those with little in them are compared. */
export const MOST_COMPARED = 2000;

/** @typedef {{tag: string, attributes?: Record<string, string>, label?: string, path: string, twin?: number, twins?: number,
 *   near?: string, climb?: number, neighbours?: string[], unique?: boolean, unseen?: boolean, origin?: object}} Identity */

/** @param {Element} el @returns {string} */
export function labelOf(el) {
  return (nameOf(el) || (takesText(el) ? '' : squeeze(allText(el).slice(0, 400)))).slice(0, 120);
}

/** @param {Element} el @returns {string} */
export function pathOf(el) {
  const id = el.getAttribute('id');
  const parent = parentOf(el);
  if (isStableName(id) || isRoot(el) || !parent) return isRoot(el) ? el.localName : `#${id}`;
  let [index, count] = [0, 0];
  for (let other = el.parentNode?.firstElementChild; other; other = other.nextElementSibling) {
    if (other.localName === el.localName) count++;
    if (other === el) index = count;
  }
  return `${pathOf(parent)}>${el.localName}[${index}/${count}]`;
}

/** @param {Element} el @returns {(other: Element) => boolean} */
function readsLike(el) {
  // Asking a field for its labels searches the whole page, so the text beside it stands in for them.
  const words = (/** @type {Element} */ a) => [a.getAttribute('aria-label'), a.getAttribute('alt'), placeholderOf(a),
    a.matches(FIELDS) && (a.closest('label') ?? a.previousElementSibling)?.textContent].join('\0');
  const [text, own] = [el.textContent, words(el)];
  return (other) => other.childElementCount === el.childElementCount && other.textContent === text && words(other) === own;
}

/** The text by which a person would tell el from its twins, such as the title of its card.
 * @param {Element} el @returns {{near?: string, climb?: number, nearFollows?: boolean}} */
export function landmarkOf(el) {
  const alike = readsLike(el);
  const hasTwin = (/** @type {Iterable<Element>} */ all) => {
    for (const other of all) if (other !== el && alike(other)) return true;
    return false;
  };
  const above = ancestorsOf(el).slice(-8).reverse();
  const climb = above.findIndex((a) => hasTwin(a.getElementsByTagName(el.localName)));
  if (climb < 1) return {};
  const texts = [...above[climb - 1].querySelectorAll('*')].slice(0, 40).filter((a) => !a.firstElementChild && !holds(el, a) && a.checkVisibility());
  const list = above[climb].textContent ?? '';
  const isTitle = (/** @type {Element} */ a) => Number(a.closest('h1, h2, h3, h4, h5, h6, strong, th') !== null);
  const near = texts.sort((a, b) => isTitle(b) - isTitle(a)).map((a) => squeeze(allText(a)))
    .find((text) => text.length <= 60 && /\p{L}{2}/u.test(text) && list.includes(text) && list.indexOf(text) === list.lastIndexOf(text));
  const holder = texts.find((a) => squeeze(a.textContent ?? '') === near);
  return holder ? { near, climb, nearFollows: Boolean(el.compareDocumentPosition(holder) & Node.DOCUMENT_POSITION_FOLLOWING) } : {};
}

/** @param {Element} el @returns {Record<string, string>} */
function identifyingAttributes(el) {
  return Object.fromEntries(IDENTIFYING.filter((name) => el.hasAttribute(name)).map((name) => [name, (el.getAttribute(name) ?? '').slice(0, 300)]));
}

/** @param {Element} el @param {Record<string, string>} attributes @returns {boolean} */
export function isDressedIn(el, attributes) {
  const marks = ['class', 'name', 'type', 'href', 'src', 'placeholder'];
  return marks.some((name) => attributes[name]) && marks.every((name) => (el.getAttribute(name) ?? '').slice(0, 300) === (attributes[name] ?? ''));
}

/** @param {Element} el @returns {Identity} */
export function identityOf(el) {
  const all = [.../** @type {ParentNode} */ (el.getRootNode()).querySelectorAll(CSS.escape(el.localName))];
  const few = all.length <= MOST_COMPARED;
  const twins = few || el.childElementCount < 3 ? all.filter(readsLike(el)) : all;
  const attributes = identifyingAttributes(el);
  const at = all.indexOf(el);
  return {
    tag: el.localName, attributes, label: labelOf(el), path: pathOf(el), twin: twins.indexOf(el), twins: twins.length,
    ...(twins.length > 1 && landmarkOf(el)),
    neighbours: [all[at - 1], all[at + 1]].filter((other) => other && !holds(other, el) && !holds(el, other)).map(labelOf).filter(Boolean),
    unique: few && all.filter((other) => isDressedIn(other, attributes)).length === 1,
    origin: originOf(el),
  };
}

/** How much el shows, in letters. A field, or a picture that has loaded, counts for many.
 * @param {Element} el @returns {number} */
export function contentOf(el) {
  const drawn = (/** @type {Element} */ a) => (a.matches('img, canvas, svg, video, iframe') || (a !== el && a.matches(FIELDS))) && a.checkVisibility() && !(a instanceof HTMLImageElement && !a.naturalWidth);
  const text = takesText(el) ? fieldValue(el) : shownText(el);
  return (text.match(/[\p{L}\p{N}\p{So}—–]/gu)?.length ?? 0) + 20 * [el, ...el.querySelectorAll('*')].filter(drawn).length;
}

/** @param {Element} el @returns {UINode} */
export function describeFlawed(el) {
  const node = describe(el, roleOf(el) || 'text');
  if (!CONTROL_ROLES.has(node.role) && node.role !== 'img') node.role = 'text';
  if (!takesText(el) && !isRoot(el)) node.text = (el.getElementsByTagName('*').length < 300 ? shownText(el) : squeeze(allText(el).slice(0, MAX_TEXT))).slice(0, MAX_TEXT);
  // An icon font's glyph is no name.
  for (const key of ['name', 'text']) if (!/[^\s\ue000-\uf8ff]/.test(node[key] ?? '')) delete node[key];
  return { ...node, selector: selectorOf(el), identity: { ...identityOf(el), unseen: !isShown(el) || isOutOfSight(el) } };
}
