// Text as people read it, and the limits on what may be read.

import { childrenOf, hidesAll, isElement, isInline } from './dom.js';

/** Text is cut here only to bound a message. Redaction and the real cut come later. */
export const MAX_TEXT = 2000;

/** Set while the caller may not know what is in the fields. */
export let lookOnly = false;

/** @param {boolean} only */
export function setLookOnly(only) {
  lookOnly = only;
}

/** @param {Element} el @returns {boolean} whether it is in an editor */
export function isWritten(el) {
  return el instanceof HTMLElement && el.isContentEditable;
}

/** An element's textContent, unless that may have what was typed and the caller may not know.
 * @param {Element} el @returns {string} */
export function allText(el) {
  const typed = lookOnly && (isWritten(el) || el.matches('textarea') || el.querySelector('textarea, [contenteditable]'));
  return typed ? '' : el.textContent ?? '';
}

/** @param {string} text @returns {string} */
export function squeeze(text) {
  return text.replace(/\s+/g, ' ').trim();
}

/** The text that a person sees in el.
 * @param {Element} el @param {string} [lineBreak] what stands between blocks
 * @returns {string} */
export function shownText(el, lineBreak = ' ') {
  let out = '';
  /** @param {Element} parent @param {boolean} visible */
  const visit = (parent, visible) => {
    if (parent.matches('select, textarea, iframe, canvas, video, audio') || (lookOnly && isWritten(parent))) return;
    for (const child of childrenOf(parent)) {
      if (!isElement(child)) {
        if (visible && child.nodeType === 3) out += /** @type {Text} */ (child).data.replace(/\s+/g, ' ');
        continue;
      }
      const style = getComputedStyle(child);
      if (hidesAll(child, style)) continue;
      let gap = /^(inline|table-cell)/.test(style.display) ? ' ' : lineBreak;
      if (isInline(style)) gap = child.localName === 'br' ? lineBreak : '';
      out += gap;
      visit(child, style.visibility === 'visible');
      out += gap;
    }
  };
  visit(el, getComputedStyle(el).visibility === 'visible');
  return out.replace(/ +/g, ' ').replace(/ ?\n\s*/g, '\n').trim();
}

/** Spacing and case differ between markup and what is shown, so the search for candidates ignores both.
 * @param {string} text @returns {string} */
export function flatten(text) {
  return text.normalize('NFKC').toLowerCase().replace(/[‘’]/g, "'").replace(/[“”]/g, '"').replace(/[\s|\u00ad\u200b\ue000-\uf8ff]+/g, '');
}
