// Fields: making one ready for keys, reading it back, and setting those that keys cannot.

import { focusedElement, holds } from './dom.js';
import { surfaceOf } from './faces.js';
import { keepPace } from './pace.js';
import { elementOf, mustElement, Refusal } from './refs.js';
import { takesText } from './roles.js';
import { partsFor, segmentedText, segmentsHold, segmentsOf } from './segments.js';
import { flatten, MAX_TEXT, squeeze } from './text.js';
import { fieldValue, isSecret, mask } from './values.js';

/** Keys mean different things in these from one locale to the next, so they are set as their pickers set them. */
const PICKED_FORMATS = new Map(Object.entries({
  date: '2026-12-31', time: '23:59', 'datetime-local': '2026-12-31T23:59', month: '2026-12', week: '2026-W53',
  color: '#336699', range: 'a number in its range',
}));

/** Frameworks shadow `value` on the element to tell their own writes from the user's. */
const setInputValue = /** @type {(value: string) => void} */ (Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, 'value')?.set);

/** @param {Element} el */
function announceChange(el) {
  el.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
  el.dispatchEvent(new Event('change', { bubbles: true }));
}

/** The longest timer with which a field is taken to be putting its text or caret in order, or passing the focus on. */
const [TIDYING, PASSING_ON] = [50, 300];

/** @type {Element[]} the fields that the text in hand has gone to */
let typedInto = [];

/** @param {Element | null} el @returns {el is HTMLInputElement | HTMLTextAreaElement} */
function isPlainField(el) {
  return (el instanceof HTMLInputElement || el instanceof HTMLTextAreaElement) && takesText(el) && !surfaceOf(el);
}

/** Focuses a field and selects its text.
 * @param {{ref: number, text: string, mask?: boolean}} options
 * @returns {Promise<{before: string, how: 'keys' | 'editor' | 'set' | 'parts', room?: number, parts?: string[]}>} room: the most that it holds */
export async function prepareField({ ref, text, mask: masked }) {
  const el = /** @type {HTMLElement} */ (mustElement(ref));
  if (segmentsOf(el).length) return { before: segmentedText(el), how: 'parts', parts: partsFor(el, text) };
  if (!takesText(el)) throw new Refusal('invalid', 'it does not take text');
  if (el.hasAttribute('readonly')) throw new Refusal('notReady', 'it is read-only');
  if (masked) mask(el);
  const before = fieldValue(el);
  el.focus({ preventScroll: true });
  if (!holds(el, focusedElement())) throw new Refusal('notReady', 'it does not take the focus');
  if (el instanceof HTMLInputElement && PICKED_FORMATS.has(el.type)) {
    const trial = /** @type {HTMLInputElement} */ (el.cloneNode());
    trial.value = text;
    if (text && (trial.value === '' || (/color|range/.test(el.type) && trial.value !== text.toLowerCase()))) {
      throw new Refusal('invalid', `a ${el.type} field takes a value like ${PICKED_FORMATS.get(el.type)}`);
    }
    setInputValue.call(el, text);
    announceChange(el);
    return { before, how: 'set' };
  }
  // A field that rewrites its text on getting the focus would drop the selection.
  await keepPace(TIDYING);
  const focus = focusedElement();
  const field = focus && takesText(focus) && !el.isConnected ? focus : el;
  typedInto = [field];
  if (!isPlainField(field)) return { before, how: 'editor' };
  field.select();
  return { before: fieldValue(field), how: 'keys', room: Math.max(0, field.maxLength) };
}

/** A code editor indents the lines that are typed into it, and leaves those that are pasted alone.
 * @param {string} text @returns {boolean} whether it has taken the text */
export function pasteCode(text) {
  const el = focusedElement();
  if (!el || !surfaceOf(el)) return false;
  const clipboardData = new DataTransfer();
  clipboardData.setData('text/plain', text);
  return !el.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true, cancelable: true, composed: true }));
}

/** Lets the page deal with a key before the next comes, as it can with a person's.
 * @param {{replacing: boolean}} options replacing: a box that the focus has moved on to loses what it had
 * @returns {Promise<boolean>} whether the page needed that */
export async function keyTaken({ replacing }) {
  const last = typedInto.at(-1) ?? null;
  const full = isPlainField(last) && last === focusedElement() && last.value.length === last.maxLength;
  const waited = await keepPace(full ? PASSING_ON : TIDYING);
  const focus = focusedElement();
  if (!replacing || !isPlainField(focus) || typedInto.includes(focus)) return waited;
  typedInto.push(focus);
  focus.select();
  return true;
}

/** @param {{ref: number, text: string}} options
 * @returns {{after: string, gone?: boolean, left?: boolean, spread?: boolean, editor?: boolean, exact?: boolean, restricted?: boolean, maxLength?: number}} */
export function readField({ ref, text }) {
  const el = elementOf(ref);
  const boxes = typedInto.splice(0);
  if (!el) return { after: '', gone: true };
  if (segmentsOf(el).length) return { after: segmentsHold(el, text) ? text : segmentedText(el), exact: true };
  // Boxes that were emptied or taken away have handed their code on.
  if (boxes.length > 1 && boxes.every((box) => box.isConnected) && fieldValue(el)) return { after: boxes.map(fieldValue).join(''), spread: true };
  const focus = focusedElement();
  return {
    after: fieldValue(el),
    editor: !isPlainField(el),
    exact: el.matches('[type=range]'),
    left: !holds(el, focus) && focus !== document.body,
    restricted: el.matches('[pattern], [type=number], [type=tel], [inputmode=numeric], [inputmode=decimal], [inputmode=tel], [role=combobox], [role=spinbutton], [aria-autocomplete]') ||
      (el instanceof HTMLInputElement && PICKED_FORMATS.has(el.type)),
    maxLength: Number(el.getAttribute('maxlength')) || 0,
  };
}

/** Picks an option of a native list, whose popup is outside the page and cannot be clicked.
 * @param {{ref: number, text: string}} options @returns {string} the option's label */
export function selectOption({ ref, text }) {
  const el = mustElement(ref);
  if (!(el instanceof HTMLSelectElement)) throw new Refusal('invalid', 'it is not a list of options');
  const options = [...el.options];
  const labels = (/** @type {HTMLOptionElement[]} */ some) => some.slice(0, 20).map((o) => JSON.stringify(squeeze(o.label))).join(', ');
  const tiers = [
    options.filter((o) => flatten(o.label) === flatten(text)).slice(0, 1),
    options.filter((o) => o.value === text).slice(0, 1),
    options.filter((o) => flatten(o.label).includes(flatten(text))),
  ];
  const matches = tiers.find((tier) => tier.length);
  if (!matches) throw new Refusal('notReady', `it has no option ${JSON.stringify(text)}; its options are ${labels(options)}`);
  if (matches.length > 1) throw new Refusal('invalid', `several options match: ${labels(matches)}`);
  if (matches[0].matches(':disabled')) throw new Refusal('notReady', `the option ${labels(matches)} is disabled`);
  el.focus({ preventScroll: true });
  matches[0].selected = true;
  announceChange(el);
  return squeeze(matches[0].label);
}

/** @param {{ref: number}} options @returns {string} markup, without what secret fields hold */
export function markup({ ref }) {
  const el = ref ? mustElement(ref) : document.documentElement;
  let html = el.outerHTML.slice(0, 4 << 20);
  for (const field of [el, ...el.querySelectorAll('input[value]')]) {
    if (isSecret(field)) html = html.replaceAll(field.outerHTML, field.outerHTML.replace(/ value="[^"]*"/, ' value=""'));
  }
  return html;
}

/** @param {{area: string, key?: string, value?: string}} options @returns {string[][]} the area's entries */
export function webStorage({ area, key, value }) {
  try {
    const storage = area === 'local' ? localStorage : sessionStorage;
    if (key) storage.setItem(key, value ?? '');
    return Object.keys(storage).sort().map((name) => [name, (storage.getItem(name) ?? '').slice(0, 10 * MAX_TEXT)]);
  } catch (error) {
    if (key) throw new Refusal('invalid', String(error));
    return [];
  }
}
