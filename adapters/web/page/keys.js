// Which controls a keyboard can reach and work.

import { closest, rootOf } from './dom.js';
import { pickerAround } from './faces.js';
import { mustElement } from './refs.js';

const NATIVE = 'a[href], button, input, select, textarea, summary, label, [contenteditable]';
const WIDGETS = '[role=tablist], [role=menu], [role=menubar], [role=tree], [role=radiogroup], [role=toolbar], [role=grid]';

/** @param {Element} el @returns {boolean} */
function isTabStop(el) {
  const stop = el.matches(NATIVE) ? !el.matches('label, [tabindex^="-"]') : el.matches('[tabindex]:not([tabindex^="-"])');
  return stop && el.checkVisibility();
}

/** @param {Element} el @returns {boolean} */
function holdsTabStop(el) {
  return isTabStop(el) || [...(rootOf(el) ?? el).querySelectorAll(`${NATIVE}, [tabindex]`)].slice(0, 50).some(isTabStop);
}

/** The arrow keys move within a widget, and among the options and chips of a field that has the focus.
 * @param {Element} el @returns {'' | 'none' | 'own'} */
export function keysOf(el) {
  if (el.matches(`${NATIVE}, [role=option], [role=slider], [role=combobox], [tabindex^="-"]`)) return '';
  const widget = el.closest(WIDGETS);
  if (widget) return holdsTabStop(widget) || widget.matches('[role=menu], [tabindex]') ? '' : 'none';
  if (isTabStop(el)) return 'own';
  return holdsTabStop(el) || closest(el, (a) => a.matches('label, [role=listbox]') || isTabStop(a)) || pickerAround(el) ? '' : 'none';
}

/** @param {number} ref */
export function tabTo(ref) {
  const el = mustElement(ref);
  if (el instanceof HTMLElement && (isTabStop(el) || el.closest(WIDGETS))) el.focus();
}
