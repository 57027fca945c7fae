// Fields that are not what a person sees of them: an editor's hidden inlet, a hidden list behind a drawn one, and the
// sliver of an input in a picker's frame.

import { ancestorsOf, closest, holds, isRoot, isShown, standInFor } from './dom.js';
import { handles } from './listeners.js';
import { shownText } from './text.js';

/** A field that only carries a widget's value to its form. */
export const CARRIER = '[aria-hidden=true][tabindex="-1"]';
const OTHER_FIELDS = 'input:not([type=hidden], [aria-hidden=true], [tabindex="-1"]), textarea, select:not([aria-hidden=true])';

/** @param {Element} el @returns {boolean} whether it takes keys by the EditContext API, and draws the text itself */
export function hasEditContext(el) {
  return Boolean(/** @type {any} */ (el).editContext);
}

/** @param {Element} el @returns {boolean} */
function isSliver(el) {
  const { width, height } = el.getBoundingClientRect();
  return width <= 4 || height <= 4;
}

/** @param {Element} el @param {number} levels @returns {Element[]} what holds el, innermost first */
function around(el, levels) {
  return ancestorsOf(el).slice(-levels).reverse().filter((a) => !isRoot(a));
}

/** A code editor takes keys in a field that nobody sees, and draws the text beside it.
 * @param {Element} el @returns {Element | undefined} where the text of such a field is drawn */
export function surfaceOf(el) {
  if (!(el instanceof HTMLTextAreaElement || hasEditContext(el)) || el.matches('[aria-hidden=true], [tabindex^="-"]') || !el.checkVisibility({ visibilityProperty: true })) return undefined;
  const style = getComputedStyle(el);
  const parent = el.parentElement;
  const beside = hasEditContext(el) && style.position === 'absolute' && !el.textContent;
  if (!beside && !isSliver(el) && !(parent && isSliver(parent) && getComputedStyle(parent).overflowX !== 'visible') && !(style.opacity === '0' && el.clientWidth < 20)) return undefined;
  const editor = around(el, 3).find((a) => !isSliver(a));
  if (!editor || !isShown(editor)) return undefined;
  // The part with a text cursor leaves out the numbers of the lines.
  const lines = [...editor.querySelectorAll('div, pre')].slice(0, 400).find((a) => !holds(a, el) && getComputedStyle(a).cursor === 'text' && !isSliver(a));
  return lines ?? ([...editor.querySelectorAll(`${OTHER_FIELDS}, button`)].every((other) => other === el) ? editor : undefined);
}

/** An editor that reuses its lines keeps them in any order.
 * @param {Element} surface @returns {string} */
export function drawnText(surface) {
  const lines = [...surface.children];
  if (lines.length < 2 || lines.some((line) => getComputedStyle(line).position !== 'absolute')) return shownText(surface, '\n');
  return lines.sort((a, b) => a.getBoundingClientRect().top - b.getBoundingClientRect().top).map((line) => shownText(line, '\n')).join('\n').trim();
}

/** @param {Element} el @returns {Element | undefined} the drawn list that a script has put in the place of a hidden one */
export function widgetOf(el) {
  if (!(el instanceof HTMLSelectElement) || isShown(el)) return undefined;
  const chosen = el.selectedOptions[0]?.label.trim();
  const answers = (/** @type {Element} */ a) => a.matches('button, [tabindex="0"]') || getComputedStyle(a).cursor === 'pointer' || handles(a, ['click', 'mousedown', 'pointerdown']);
  // Any other neighbour that can be clicked may do something else altogether.
  const standsIn = (/** @type {Element} */ a) => a.matches('[role=combobox], [aria-haspopup=listbox]') ||
    (answers(a) && (chosen ? shownText(a).includes(chosen) : a.matches('div[tabindex="0"], span[tabindex="0"]')));
  const beside = [el.nextElementSibling, el.previousElementSibling].flatMap((a) => (a && !a.querySelector('label, select') ? [a, ...a.querySelectorAll('*')].slice(0, 6) : []));
  return [...beside, ...around(el, 2).filter((a) => !a.querySelector('label'))].find((a) => !a.matches('label, select') && isShown(a) && standsIn(a));
}

/** @param {Element} el @returns {boolean} */
function hasBorder(el) {
  return parseFloat(getComputedStyle(el).borderBottomWidth) > 0;
}

/** @param {Element} el @returns {Element | undefined} the box in which a picker shows its choices, beside its bare input */
export function frameOf(el) {
  if (!(el instanceof HTMLInputElement) || !el.matches('[role=combobox], [aria-autocomplete]') || hasBorder(el)) return undefined;
  let frame;
  for (const a of around(el, 5)) {
    if (a.querySelector('label, [role=listbox]') || a.querySelectorAll(OTHER_FIELDS).length > 1 || a.clientHeight > 200) break;
    frame = a;
    if (hasBorder(a) || [...a.children].some((child) => hasBorder(child) && child.clientWidth >= a.clientWidth - 4)) break;
  }
  return frame && isShown(frame) ? frame : undefined;
}

/** @param {Element} el @returns {Element | undefined} the input of the picker in whose frame el is */
export function pickerAround(el) {
  return around(el, 4).flatMap((a) => a.querySelector('input[role=combobox]') ?? []).find((input) => frameOf(input)?.contains(el));
}

/** @param {Element} el @returns {string[]} the choices that a picker shows in its frame */
export function chosenIn(el) {
  const frame = frameOf(el);
  const hints = el.ariaDescribedByElements ?? [];
  const isHint = (/** @type {Element} */ a) => hints.includes(a) || a.matches('legend, svg, [aria-live], [class*=placeholder i]');
  return [...frame?.querySelectorAll('*') ?? []].slice(0, 300)
    .filter((a) => [...a.childNodes].some((node) => node.nodeType === 3 && /[\p{L}\p{N}]/u.test(node.nodeValue ?? '')) && isShown(a) && !isSliver(a))
    .filter((a) => !closest(a, (b) => b !== frame && frame?.contains(b) && !b.contains(el) && isHint(b)))
    .map((a) => shownText(a));
}

/** @param {Element} el @returns {Element | undefined} what a person sees and points at, where that may not be el itself */
export function faceOf(el) {
  return standInFor(el) ?? surfaceOf(el) ?? widgetOf(el) ?? frameOf(el);
}
