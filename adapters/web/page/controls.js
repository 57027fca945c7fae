// The controls of a frame, with what the explorer needs to choose among them and to fill them in.

import { describe } from './describe.js';
import { ancestorsOf, closest, standInFor } from './dom.js';
import { landmarkOf } from './identity.js';
import { keysOf } from './keys.js';
import { frontDialog } from './overlay.js';
import { refOf, selectorOf } from './refs.js';
import { CONTROL_ROLES, CONTROLS, FIELDS, isClickable, roleOf, wrapsControl } from './roles.js';
import { hoverMenus } from './sheets.js';
import { kindOf, SAMPLED_LIST, survey, up } from './survey.js';
/** @import { UINode } from './describe.js' */

/** The fields that a button may read: those of its form, or else those close by.
 * @param {Element} el @returns {Element[]} */
function fieldsFor(el) {
  const form = /** @type {HTMLButtonElement} */ (el).form;
  if (form instanceof HTMLFormElement) return [...form.querySelectorAll(FIELDS)].slice(0, 40);
  for (const group of ancestorsOf(el).slice(-3).reverse()) {
    const fields = [...group.querySelectorAll(FIELDS)].filter((field) => !field.closest('form'));
    if (fields.length > 12 || group.querySelectorAll('button, [role=button]').length > 6 || group.matches('table, tbody, header, nav')) break;
    if (fields.length) return fields;
  }
  return [];
}

const SAMPLES = ['Auditsample', 'sample', 'SAMPLE', 'sample1', '1234567890'];

/** @param {string} pattern @returns {string} a plain word that the browser takes for it, or '' */
function fitting(pattern) {
  try {
    return pattern && (SAMPLES.find((text) => new RegExp(`^(?:${pattern})$`, 'v').test(text)) ?? '');
  } catch {
    return SAMPLES[0]; // The browser ignores a pattern that it cannot read.
  }
}

/** @param {Element} el @returns {boolean} whether it has words that none of a few siblings has */
function isUnlike(el) {
  const words = (/** @type {Element} */ a) => (a.textContent ?? '').replace(/[\d\s()]/g, '');
  const [own, siblings] = [words(el), [...el.parentElement?.children ?? []]];
  return own !== '' && siblings.length < 40 && !siblings.some((other) => other !== el && other.localName === el.localName && words(other) === own);
}

/** @param {Element} el @returns {boolean} whether it is marked as being in, or leading to, another language than its page */
function isForeign(el) {
  const [own, page] = [el.getAttribute('hreflang') ?? el.getAttribute('lang'), document.documentElement.getAttribute('lang')];
  return Boolean(own && page && own.slice(0, 2).toLowerCase() !== page.slice(0, 2).toLowerCase());
}

/** @param {Element} el @param {string} role @param {boolean} hasTwin @returns {UINode} */
function describeControl(el, role, hasTwin) {
  const attribute = (/** @type {string} */ name) => el.getAttribute(name) ?? '';
  const form = /** @type {HTMLButtonElement} */ (el).form;
  const popup = closest(el, (a) => a.matches('dialog, [role=dialog], [role=alertdialog]'));
  return {
    ...describe(el, role),
    selector: selectorOf(el),
    kind: kindOf(el),
    identity: hasTwin ? { tag: el.localName, ...landmarkOf(el) } : undefined,
    look: [el, el.parentElement].map((a) => `${a?.getAttribute('class')} ${a?.getAttribute('style')}`).join(),
    address: el instanceof HTMLAnchorElement ? el.href : '',
    elsewhere: el.hasAttribute('download') || !['', '_self', '_top', '_parent'].includes(attribute('target')),
    shared: Boolean(closest(el, (a) => ['banner', 'navigation', 'contentinfo'].includes(roleOf(a)))),
    foreign: isForeign(el) && Boolean(closest(el, (a) => a.matches('header, nav, footer, [role=menu], [role=listbox]'))),
    unlike: isUnlike(el),
    heads: Boolean(el.closest('thead, [role=columnheader]')),
    confirms: popup?.getAttribute('role') === 'alertdialog' || /are you sure|cannot be undone|can.t be undone/i.test(popup?.textContent ?? ''),
    submits: Boolean(form) && el.matches('button:not([type=button], [type=reset]), input[type=submit], input[type=image]'),
    hasSubmit: form instanceof HTMLFormElement && form.querySelector('button:not([type=button], [type=reset]), input[type=submit]') !== null,
    fields: role === 'button' || role === 'clickable' ? fieldsFor(el).map(refOf) : [],
    validated: form instanceof HTMLFormElement && !form.noValidate && !el.hasAttribute('aria-required') && form.querySelector('button:not([type=button], [type=reset]), input[type=submit]') !== null,
    keys: keysOf(el),
    rel: attribute('rel'),
    hints: ['id', 'name', 'autocomplete', 'inputmode', 'title', 'formaction', 'data-action', 'data-method'].map(attribute).join(' ').trim(),
    limits: { min: attribute('min'), max: attribute('max'), pattern: attribute('pattern'), fits: fitting(attribute('pattern')), minLength: Number(attribute('minlength')) || 0, maxLength: Number(attribute('maxlength')) || 0 },
  };
}

/** @param {Element} el @param {Map<Element, string>} found @returns {boolean} whether a click on it lands on a control inside it */
function isWrapper(el, found) {
  const { left, top, width, height } = el.getBoundingClientRect();
  const [x, y] = [left + width / 2, top + height / 2];
  return [...el.querySelectorAll('a[href], button')].slice(0, 20).some((inner) => {
    const box = inner.getBoundingClientRect();
    return found.has(inner) && box.left <= x && x <= box.right && box.top <= y && y <= box.bottom;
  });
}

/** @returns {UINode[]} */
export function listControls() {
  /** @type {Map<Element, string>} */
  const found = new Map();
  const dialog = frontDialog();
  for (const { el, style, visible, parent } of survey(dialog)) {
    const role = roleOf(el);
    // What lets the pointer through to the control around it is a part of that.
    if (!visible || found.size >= 600 || style.pointerEvents === 'none' && up(parent, (a) => found.has(a.el) && a.style.pointerEvents !== 'none')) continue;
    if (el instanceof HTMLLabelElement && el.control && standInFor(el.control)) found.set(el.control, roleOf(el.control));
    else if (CONTROL_ROLES.has(role) && (role !== 'listbox' || el instanceof HTMLSelectElement) && !wrapsControl(el)) found.set(el, role);
    else if (isClickable(el, style) && !el.matches('[draggable=true]') && !up(parent, (a) => found.has(a.el) || a.el instanceof HTMLLabelElement)) found.set(el, 'clickable');
  }
  for (const [el, role] of found) if (role === 'clickable' && isWrapper(el, found)) found.delete(el);
  const twins = Map.groupBy(found.keys(), (el) => `${el.textContent}${el.getAttribute('aria-label')}`);
  const hasTwin = new Set([...twins.values()].filter((all) => all.length > 1).flatMap((all) => all.slice(0, 30)));
  const listed = [...found].filter(([el]) => !closest(el, (a) => a.hasAttribute('inert') || a.getAttribute('aria-hidden') === 'true'))
    .map(([el, role]) => describeControl(el, role, hasTwin.has(el)));
  listed.push(...hoverMenus().map((el) => ({ ...describeControl(el, 'group', false), type: 'hover', keys: '' })));
  // The survey takes a sample of a long list.
  const all = [...(dialog ?? document).querySelectorAll(CONTROLS)];
  if (listed.length && all.length > 2 * SAMPLED_LIST) listed[0].unlisted = all.filter((el) => !found.has(el) && el.checkVisibility()).length;
  return listed;
}
