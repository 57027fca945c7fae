// One element as a node of the adapter contract.

import { boxOf, closest, focusedElement } from './dom.js';
import { ariaOf } from './internals.js';
import { nameOf, placeholderOf } from './names.js';
import { refOf } from './refs.js';
import { CONTROL_ROLES, isDisabled, isGrip, roleOf, takesText } from './roles.js';
import { MAX_TEXT, shownText, squeeze } from './text.js';
import { fieldValue, isSecret } from './values.js';
/** @import { Box } from './dom.js' */

export const TEST_ID_ATTRIBUTES = ['data-testid', 'data-test-id', 'data-test', 'data-cy'];

const MARKED_CHOSEN = '[data-active=true], [data-selected=true], [data-current=true], [data-state=active]';

/** @typedef {{ref: number, role: string, depth?: number, name?: string, text?: string, box?: Box} & Record<string, any>} UINode */

/** @param {Element} el @returns {string} */
export function testIdOf(el) {
  if (!el.hasAttributes()) return '';
  for (const name of TEST_ID_ATTRIBUTES) if (el.hasAttribute(name)) return el.getAttribute(name) ?? '';
  return '';
}

/** @param {Element} el @returns {Record<string, unknown>} */
function stateOf(el) {
  const aria = (/** @type {string} */ name) => ariaOf(el, name);
  const input = el instanceof HTMLInputElement ? el : undefined;
  const details = el.localName === 'summary' && el.parentElement instanceof HTMLDetailsElement ? el.parentElement : undefined;
  let checked = aria('Checked');
  if (input && ['checkbox', 'radio'].includes(input.type)) checked = input.indeterminate ? 'mixed' : String(input.checked);
  return {
    value: fieldValue(el).slice(0, 20 * MAX_TEXT),
    placeholder: placeholderOf(el),
    type: el.matches('select, option') ? el.localName : input?.type,
    href: el.matches('a, area') && el.getAttribute('href')?.slice(0, MAX_TEXT),
    options: el instanceof HTMLSelectElement && [...el.options].slice(0, 500).map((option) => squeeze(option.label)),
    editable: takesText(el),
    secret: isSecret(el),
    disabled: isDisabled(el),
    readOnly: el.hasAttribute('readonly') || aria('ReadOnly') === 'true',
    required: el.hasAttribute('required') || aria('Required') === 'true',
    invalid: aria('Invalid') === 'true' || el.matches(':user-invalid'),
    focused: el === focusedElement(),
    selected: aria('Selected') === 'true' || (aria('Current') ?? 'false') !== 'false' || (el instanceof HTMLOptionElement && el.selected) || el.matches(MARKED_CHOSEN),
    grip: isGrip(el),
    multiple: roleOf(el) === 'option' && closest(el, (a) => ariaOf(a, 'MultiSelectable') === 'true') !== null,
    checked,
    pressed: aria('Pressed'),
    expanded: details ? String(details.open) : aria('Expanded'),
  };
}

/** @param {Element} el @param {string} role @returns {UINode} */
export function describe(el, role) {
  const control = CONTROL_ROLES.has(role) || role === 'clickable';
  const facts = {
    name: nameOf(el, role).slice(0, MAX_TEXT),
    testId: testIdOf(el),
    level: role === 'heading' && (Number(el.getAttribute('aria-level') ?? el.localName[1]) || 2),
    control,
    ...(control || role === 'progressbar' || role === 'meter' ? stateOf(el) : { selected: el.getAttribute('aria-selected') === 'true' }),
  };
  /** @type {UINode} */
  const node = { ref: refOf(el), role, box: boxOf(el.getBoundingClientRect()) };
  for (const [key, value] of Object.entries(facts)) if (value) node[key] = value;
  return node;
}

/** @param {Element} el @returns {string} such as `div#veil` */
export function tagOf(el) {
  const id = el.getAttribute('id');
  return el.localName + (id ? `#${id}` : [...el.classList].slice(0, 2).map((name) => `.${name}`).join(''));
}

/** A few words for el in a message, such as `div#veil` or `button "Accept"`.
 * @param {Element} el @returns {string} */
export function mention(el) {
  const role = roleOf(el);
  const text = (role && nameOf(el, role)) || shownText(el);
  return `${role ? `${role} ` : ''}${text && text.length <= 200 ? `${JSON.stringify(text)} ` : ''}<${tagOf(el)}> [ref=e${refOf(el)}]`;
}
