// Roles, as HTML-AAM gives them, and "clickable" for what has no role but answers to a pointer.

import { childrenOf, closest, isElement, parentOf, setOf, symbolPart } from './dom.js';
import { hasEditContext } from './faces.js';
import { ariaOf, internalsOf } from './internals.js';
import { listensFor } from './listeners.js';

export const CONTROL_ROLES = setOf(`button link textbox searchbox checkbox radio switch combobox listbox option slider spinbutton
  tab menuitem menuitemcheckbox menuitemradio treeitem`);
export const CELL_ROLES = setOf('cell gridcell columnheader rowheader');
export const NAMED_BY_CONTENT = setOf(`button link checkbox radio switch option tab menuitem menuitemcheckbox menuitemradio
  treeitem heading tooltip cell gridcell columnheader rowheader`);
export const CONTROLS = `a[href], button, input, select, textarea, summary, [contenteditable], ${
  [...CONTROL_ROLES].map((role) => `[role=${role}]`).join(', ')}`;

/** @type {Map<string, string>} */
const TAG_ROLES = new Map(Object.entries({
  article: 'article', aside: 'complementary', blockquote: 'blockquote', button: 'button', caption: 'caption',
  dd: 'definition', details: 'group', dialog: 'dialog', dt: 'term', fieldset: 'group', figure: 'figure', form: 'form',
  h1: 'heading', h2: 'heading', h3: 'heading', h4: 'heading', h5: 'heading', h6: 'heading', hr: 'separator',
  iframe: 'iframe', frame: 'iframe', li: 'listitem', main: 'main', menu: 'list', meter: 'meter', nav: 'navigation',
  ol: 'list', option: 'option', output: 'status', p: 'paragraph', progress: 'progressbar', search: 'search',
  summary: 'button', table: 'table', td: 'cell', textarea: 'textbox', tr: 'row', ul: 'list', canvas: 'img',
}));

/** @type {Map<string, string>} */
const INPUT_ROLES = new Map(Object.entries({
  button: 'button', submit: 'button', reset: 'button', image: 'button', file: 'button', checkbox: 'checkbox',
  radio: 'radio', range: 'slider', number: 'spinbutton', search: 'searchbox', hidden: '',
}));

/** @param {Element} el @returns {string} its ARIA role, or '' */
export function roleOf(el) {
  const given = (el.getAttribute('role') ?? internalsOf(el)?.role)?.trim().split(/\s+/)[0].toLowerCase();
  if (given && el.localName !== 'iframe') {
    if (given === 'image') return 'img';
    if (!['none', 'presentation', 'generic'].includes(given)) return given;
    // What can take the focus keeps its own role.
    if (!el.matches('a[href], :is(button, input, select, textarea):enabled, img[tabindex]')) return '';
  }
  if (el instanceof HTMLInputElement) return el.list ? 'combobox' : INPUT_ROLES.get(el.type) ?? 'textbox';
  if (el instanceof HTMLSelectElement) return el.multiple || el.size > 1 ? 'listbox' : 'combobox';
  if (isEditingHost(el) || hasEditContext(el)) return 'textbox';
  switch (el.localName) {
    case 'a': case 'area': return el.hasAttribute('href') ? 'link' : '';
    case 'img': return el.getAttribute('alt') === '' ? '' : 'img';
    case 'svg': return el.matches('[aria-label], [aria-labelledby]') || el.querySelector(':scope > title') ? 'img' : '';
    case 'th': return el.getAttribute('scope') === 'row' ? 'rowheader' : 'columnheader';
    case 'section': return el.matches('[aria-label], [aria-labelledby]') ? 'region' : '';
    case 'header': case 'footer':
      if (el.parentElement?.closest('article, aside, main, nav, section, dialog')) return '';
      return el.localName === 'header' ? 'banner' : 'contentinfo';
    default: return TAG_ROLES.get(el.localName) ?? '';
  }
}

/** @param {Element} el @returns {boolean} */
export function isEditingHost(el) {
  return el.hasAttribute('contenteditable') && el instanceof HTMLElement && el.isContentEditable &&
    !el.parentElement?.isContentEditable;
}

/** @param {Element} el @returns {boolean} */
export function takesText(el) {
  if (el instanceof HTMLInputElement) return !['button', 'checkbox', 'radio', ''].includes(INPUT_ROLES.get(el.type) ?? 'text');
  return el instanceof HTMLTextAreaElement || isEditingHost(el) || hasEditContext(el);
}

const PRESSES = ['click', 'dblclick', 'mousedown', 'mouseup', 'pointerdown', 'pointerup'];

/** @param {Element} el @returns {boolean} */
function hasPointerHandler(el) {
  const any = /** @type {any} */ (el);
  if (listensFor(el, PRESSES) || (any.onclick ?? any.onmousedown ?? any.onpointerdown ?? any.ondblclick)) return true;
  // Svelte listens at the root, and leaves each element's handlers on it.
  return Boolean(any.__click ?? symbolPart(el, 'events')?.click);
}

/** Reports whether el answers to a pointer although its role does not say so.
 * @param {Element} el @param {CSSStyleDeclaration} style @returns {boolean} */
export function isClickable(el, style) {
  if (el === document.body || el === document.documentElement) return false;
  if (el instanceof HTMLLabelElement && el.control) return false;
  if (el.getAttribute('draggable') === 'true') return true;
  if (style.cursor === 'pointer' || style.cursor === 'grab') {
    const parent = parentOf(el);
    if (!parent || getComputedStyle(parent).cursor !== style.cursor) return true;
  }
  // A listener on a large container is delegation, and says nothing about the container.
  return hasPointerHandler(el) && el.childElementCount <= 3 && el.getElementsByTagName('*').length <= 8 && !holdsControl(el) && !isLabel(el);
}

/** @param {Element} el @returns {boolean} whether it names a control, to which it passes a click on */
function isLabel(el) {
  const id = el.getAttribute('id');
  const root = /** @type {ParentNode} */ (el.getRootNode());
  return id !== null && root.querySelector(`:is(${CONTROLS})[aria-labelledby~="${CSS.escape(id)}"]`) !== null;
}

/** @param {Element} el @returns {boolean} whether it is marked as something to drag by */
export function isGrip(el) {
  const cursor = (/** @type {Element | null} */ a) => (a ? getComputedStyle(a).cursor : '');
  return el.matches('[draggable=true], [aria-roledescription][aria-describedby]') || (/grab|move/.test(cursor(el)) && cursor(parentOf(el)) !== cursor(el));
}

/** @param {Element} el @param {number} [depth] @returns {boolean} whether there is one in it, or in its shadow root or slots */
function holdsControl(el, depth = 8) {
  return depth > 0 && [...childrenOf(el)].slice(0, 20).some((child) => isElement(child) && (child.matches(CONTROLS) || holdsControl(child, depth - 1)));
}

/** Reports whether el only lends a role to the real control inside it, as a menu item around a button does.
 * @param {Element} el @returns {boolean} */
export function wrapsControl(el) {
  const inner = el.matches('a, button, select, summary') ? null : el.querySelector('a[href], button, input:not([type=hidden])');
  return inner !== null && (takesText(inner) || !hasPointerHandler(el));
}

/** @param {Element} el @returns {boolean} */
export function isDisabled(el) {
  return el.matches(':disabled') || closest(el, (a) => ariaOf(a, 'Disabled') === 'true') !== null;
}

export const FIELDS = 'input:not([type=hidden], [type=submit], [type=button], [type=reset], [type=image]), textarea, select, [contenteditable=true], [contenteditable=""]';
