// Hides parts of what the page shows while its picture is taken. Text is struck out with a highlight, which changes
// neither the DOM nor the layout.

import { action } from './causes.js';
import { childrenOf, inViewport, isElement, isInline, NEVER_SHOWN } from './dom.js';
import { changes, mutations, onMutations } from './effects.js';
import { fieldValue, isSecret } from './values.js';
import { surePaint } from './waits.js';

/** @typedef {HTMLElement | SVGElement} Styled */
/** @typedef {{text: string, nodes: Text[], field?: Styled}} ShownRun the text of one block, or of one field */

/** @type {ShownRun[]} */
let shownRuns = [];
/** What is hidden now: the offsets in each text node, and the style that each field had.
 * @type {Map<Text, Set<string>>} */
const veiledTexts = new Map();
/** @type {Map<Styled, {style: string | null, property: string}>} */
const veiledFields = new Map();
/** @type {Set<Document | ShadowRoot>} */
const veiledRoots = new Set();
/** @type {CSSStyleSheet | undefined} */
let veilSheet;
/** @type {CSSStyleSheet | undefined} */
let blankSheet;
/** The count of changes at which the texts were last listed. */
let listedAt = -1;

/** @param {{whole: boolean, again: boolean}} options @returns {string[] | undefined} nothing if they are as they were */
export function shownTexts({ whole, again }) {
  if (again && listedAt === changes && document.readyState !== 'loading') return undefined;
  listedAt = changes;
  shownRuns = [];
  /** @type {ShownRun | undefined} */
  let run;
  /** @param {Element} parent */
  const visit = (parent) => {
    const children = childrenOf(parent);
    for (const child of children) {
      if (child.nodeType === 3) {
        const { data } = /** @type {Text} */ (child);
        if (!run && data.trim()) shownRuns.push((run = { text: '', nodes: [] }));
        run?.nodes.push(/** @type {Text} */ (child));
        if (run) run.text += data;
      }
      if (!isElement(child) || NEVER_SHOWN.has(child.localName)) continue;
      // Only in a long list is a box taken to hold all that is in it.
      if (!whole && children.length > 100 && isOutOfView(child.getBoundingClientRect())) continue;
      const style = getComputedStyle(child);
      if (style.display === 'none') continue;
      if (!isInline(style) || child.localName === 'br') run = undefined;
      if (child instanceof HTMLInputElement || child instanceof HTMLTextAreaElement) shownRuns.push({ text: fieldValue(child), nodes: [], field: child });
      else if (child instanceof HTMLSelectElement) shownRuns.push({ text: shownOptions(child), nodes: [], field: child });
      else if (child instanceof SVGTextElement) shownRuns.push({ text: child.textContent ?? '', nodes: [], field: child });
      else visit(child);
      if (!isInline(style)) run = undefined;
    }
  };
  if (document.documentElement) visit(document.documentElement);
  return shownRuns.map(({ text }) => text);
}

/** @param {HTMLSelectElement} list @returns {string} */
function shownOptions(list) {
  return [...list.multiple || list.size > 1 ? list.options : list.selectedOptions].map((option) => option.label).join('\n');
}

/** @param {DOMRect} box @returns {boolean} */
function isOutOfView(box) {
  return box.height > 0 && !inViewport(box, 200);
}

/** Changes the page in a way that is no sign of the app's doing. @param {() => void} change */
function unnoticed(change) {
  const earlier = mutations.takeRecords();
  if (earlier.length) onMutations(earlier);
  const signs = new Set(action.signs);
  change();
  mutations.takeRecords();
  action.signs = signs;
}

/** No highlight is drawn in a list or a drawing, so those are cut out whole.
 * @param {Styled} field @returns {boolean} whether it was readable until now */
function veilField(field) {
  const [property, value] = field.matches('input, textarea') ? ['-webkit-text-security', 'disc'] : ['clip-path', 'inset(50%)'];
  if (getComputedStyle(field).getPropertyValue(property) === value) return false;
  veiledFields.set(field, { style: field.getAttribute('style'), property });
  field.style.setProperty(property, value, 'important');
  return true;
}

/** @param {Text} node @param {number} start @param {number} end @returns {boolean} whether it was readable until now */
function veilText(node, start, end) {
  const done = veiledTexts.get(node) ?? new Set();
  const key = `${start} ${end} ${node.data}`;
  if (done.has(key) || end > node.length) return false;
  veiledTexts.set(node, done.add(key));
  if (!veilSheet) {
    veilSheet = new CSSStyleSheet();
    veilSheet.replaceSync('::highlight(uidebug) { color: transparent; text-shadow: none; text-decoration: line-through 0.35em #787878 }');
  }
  const root = /** @type {Document | ShadowRoot} */ (node.getRootNode());
  if (!root.adoptedStyleSheets?.includes(veilSheet)) root.adoptedStyleSheets?.push(veilSheet);
  // Firefox highlights no text whose parent is a shadow root, so there all of the root's text goes.
  if (node.parentNode instanceof ShadowRoot && CSS.supports('-moz-appearance', 'none')) {
    if (!blankSheet) (blankSheet = new CSSStyleSheet()).replaceSync(':host { -webkit-text-fill-color: transparent !important; text-shadow: none !important }');
    if (!root.adoptedStyleSheets.includes(blankSheet)) root.adoptedStyleSheets.push(blankSheet);
  }
  veiledRoots.add(root);
  const range = new Range();
  range.setStart(node, start);
  range.setEnd(node, end);
  const highlights = /** @type {any} */ (CSS.highlights);
  highlights.set('uidebug', (highlights.get('uidebug') ?? new Highlight()).add(range));
  return true;
}

/** @param {[number, number, number][]} parts each a text's place in the list, and a start and an end in it
 * @returns {number | Promise<number>} how many were readable until now */
export function veil(parts) {
  let added = 0;
  unnoticed(() => {
    for (const { field, text } of shownRuns) if (field && text && isSecret(field)) added += Number(veilField(field));
    for (const [place, start, end] of parts) {
      const { field, nodes } = shownRuns[place] ?? { nodes: [] };
      if (field) added += Number(veilField(field));
      let offset = 0;
      for (const node of nodes) {
        if (offset < end && offset + node.length > start) added += Number(veilText(node, Math.max(0, start - offset), Math.min(node.length, end - offset)));
        offset += node.length;
      }
    }
  });
  shownRuns = [];
  return added ? surePaint().then(() => added) : 0;
}

export function unveil() {
  unnoticed(() => {
    /** @type {any} */ (CSS.highlights).delete('uidebug');
    for (const root of veiledRoots) root.adoptedStyleSheets = root.adoptedStyleSheets?.filter((sheet) => sheet !== veilSheet && sheet !== blankSheet);
    for (const [field, { style, property }] of veiledFields) {
      field.style.removeProperty(property);
      if (style?.includes(property)) field.style.cssText = style;
      if (style === null && !field.style.length) field.removeAttribute('style');
    }
  });
  for (const all of [veiledTexts, veiledFields, veiledRoots]) all.clear();
}
