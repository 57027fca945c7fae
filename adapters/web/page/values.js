// What is in a field, and whether that is a secret.

import { boxOf, queryAll } from './dom.js';
import { drawnText, hasEditContext, surfaceOf } from './faces.js';
import { ariaOf } from './internals.js';
import { isEditingHost, roleOf, takesText } from './roles.js';
import { isWritten, lookOnly, shownText, squeeze } from './text.js';
/** @import { Box } from './dom.js' */

const SECRET_PURPOSES = /\b(cc-number|cc-csc|one-time-code|current-password|new-password)\b/i;

/** @type {WeakSet<Element>} */
const secretFields = new WeakSet();

/** A field stays secret after its "show password" button changes its type.
 * @param {Element} el @returns {boolean} */
export function isSecret(el) {
  const purpose = el.getAttribute('autocomplete') ?? '';
  // A picker asks for a new password only to keep the browser's own suggestions away.
  const pretends = purpose === 'new-password' && el.getAttribute('role') === 'combobox';
  if (el instanceof HTMLInputElement && (el.type === 'password' || (SECRET_PURPOSES.test(purpose) && !pretends))) secretFields.add(el);
  return secretFields.has(el);
}

/** @param {Element} el @returns {string} */
export function fieldValue(el) {
  return lookOnly ? '' : rawValue(el);
}

/** @param {Element} el @returns {string} */
function rawValue(el) {
  if (el instanceof HTMLSelectElement) return [...el.selectedOptions].map((option) => squeeze(option.label)).join(', ');
  if (el instanceof HTMLInputElement) {
    if (el.type === 'file') return [...(el.files ?? [])].map((file) => file.name).join(', ');
    return takesText(el) ? el.value : '';
  }
  const surface = surfaceOf(el);
  if (surface) return drawnText(surface);
  if (hasEditContext(el)) return /** @type {any} */ (el).editContext.text;
  if (el instanceof HTMLTextAreaElement) return el.value;
  if (el instanceof HTMLProgressElement || el instanceof HTMLMeterElement) return el.getAttribute('value') ?? '';
  if (isEditingHost(el)) return shownText(el, '\n');
  return ariaOf(el, 'ValueText') ?? ariaOf(el, 'ValueNow') ?? (roleOf(el) === 'combobox' ? shownText(el) : '');
}

/** Where a picture would show what is in a field. What is in a frame cannot always be told, so such a frame counts whole.
 * @returns {Box[]} */
export function filledBoxes() {
  const isFilled = (/** @type {Element} */ el) => {
    if (el instanceof HTMLIFrameElement) return !el.contentDocument || el.contentDocument.querySelector('input, textarea, select, iframe, [contenteditable]');
    return isWritten(el) || rawValue(el) !== '';
  };
  return queryAll('input, textarea, select, iframe, [contenteditable], [role=textbox]').filter(isFilled).map((el) => boxOf((surfaceOf(el) ?? el).getBoundingClientRect()));
}

/** @param {Element | null} el */
export function mask(el) {
  if (!(el instanceof HTMLElement)) return;
  if (!el.matches('[type=password]')) el.style.setProperty('-webkit-text-security', 'disc', 'important');
  secretFields.add(el);
}
