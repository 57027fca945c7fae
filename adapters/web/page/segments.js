// A date or a time that is entered in parts, each of which is a spin button.

import { ariaOf } from './internals.js';
import { keepPace } from './pace.js';
import { mustElement, Refusal } from './refs.js';

/** @param {Element} el @returns {HTMLElement[]} the parts, if el is such a field */
export function segmentsOf(el) {
  const parts = el.matches('[role=group]') ? [.../** @type {NodeListOf<HTMLElement>} */ (el.querySelectorAll('[role=spinbutton]:not(input)'))] : [];
  return parts.length > 1 && parts.length <= 7 && !el.querySelector(':scope [role=group]') ? parts : [];
}

/** @param {Element} el @returns {string} the parts with what stands between them, less the marks of direction */
export function segmentedText(el) {
  const parts = segmentsOf(el);
  const range = new Range();
  range.setStartBefore(parts[0]);
  range.setEndAfter(parts[parts.length - 1]);
  return range.toString().replace(/\p{Cf}/gu, '');
}

/** Splits a text among the parts. A date such as 2026-12-31 is put in their order, which their limits tell.
 * @param {Element} el @param {string} text @returns {string[]} */
export function partsFor(el, text) {
  const segments = segmentsOf(el);
  const parts = text ? text.match(/\p{L}+|\d+/gu) ?? [] : segments.map(() => '');
  if (parts.length !== segments.length) throw new Refusal('invalid', `it takes ${segments.length} parts, as in ${JSON.stringify(segmentedText(el))}`);
  const places = segments.slice(0, 3).map((segment) => Number(ariaOf(segment, 'ValueMax'))).map((most) => (most > 31 ? 0 : most > 12 ? 2 : 1));
  return /^\d{4}-\d+-\d+/.test(text) && new Set(places).size === 3 ? parts.map((_, i) => parts[places[i] ?? i]) : parts;
}

/** @param {{ref: number, index: number}} options */
export async function focusSegment({ ref, index }) {
  await keepPace(50);
  segmentsOf(mustElement(ref))[index]?.focus({ preventScroll: true });
  await keepPace(50);
}

/** @param {Element} el @param {string} text @returns {boolean} whether each part is as the text has it */
export function segmentsHold(el, text) {
  const parts = partsFor(el, text);
  return segmentsOf(el).every((segment, i) => {
    const shown = (segment.textContent ?? '').replace(/\p{Cf}/gu, '').trim().toLowerCase();
    if (!parts[i]) return !/\d/.test(shown);
    return shown === parts[i].toLowerCase() || [shown, ariaOf(segment, 'ValueNow')].some((now) => parseInt(now ?? '', 10) === Number(parts[i]));
  });
}
