// What a screen says, with its records told from the rest, for the oracles.

import { parseColor } from './color.js';
import { frontDialog } from './overlay.js';
import { isStableName, knownRef, refOf, selectorOf } from './refs.js';
import { hasWords, kindOf, MOST_SURVEYED, survey, up, wordsOf } from './survey.js';
import { shownText } from './text.js';
/** @import { Item } from './survey.js' */

const MOST_LISTS = 24;
const MOST_ROWS = 120;
const MOST_TEXTS = 1500;
const ROWS = 'li, tr, article, [role=row], [role=listitem], [role=article]';
const TABLE_ROWS = 'tr, [role=row]';
const HEADERS = 'th, [role=columnheader]';
const NO_LISTS = `${TABLE_ROWS}, body, select, button, [role=tablist], [role=menu], [role=menubar], [role=radiogroup], [role=toolbar]`;
const SWITCHES = 'input, select, textarea, [aria-checked], [aria-pressed]';

/** @typedef {Map<Item | undefined, Item[]>} Children */

/** @param {Element} el @returns {string} a selector for it and its like, whatever state each is in */
function likeOf(el) {
  const name = el.matches(ROWS) ? undefined : [...el.classList].find(isStableName);
  return CSS.escape(el.localName) + (name ? `.${name}` : '');
}

/** @param {Element} el @returns {string} a selector that tells it from its siblings */
function placeOf(el) {
  const like = [...el.parentElement?.children ?? []].filter((a) => a.localName === el.localName);
  const name = [...el.classList].find(isStableName);
  const named = name && like.every((a) => a === el || !a.classList.contains(name));
  return CSS.escape(el.localName) + (named ? `.${name}` : `:nth-of-type(${like.indexOf(el) + 1})`);
}

/** @param {Item} item @param {Children} children @returns {Item[]} it and all below it */
function within(item, children) {
  return [item, ...(children.get(item) ?? []).flatMap((child) => within(child, children))];
}

/** @param {Item} row @param {Children} children @returns {Record<string, string>} */
function cellsOf(row, children) {
  if (row.el.matches(TABLE_ROWS)) return Object.fromEntries([...row.el.children].map((cell, i) => [` > :nth-child(${i + 1})`, shownText(cell).slice(0, 200)]));
  /** @type {Record<string, string>} */
  const cells = {};
  /** @param {Item} item @param {string} key */
  const visit = (item, key) => {
    if (hasWords(item)) cells[key] = wordsOf(item).slice(0, 200);
    for (const child of (children.get(item) ?? []).slice(0, 12)) if (!child.el.matches('button, [role=button]')) visit(child, `${key} > ${placeOf(child.el)}`);
  };
  visit(row, '');
  return cells;
}

/** @param {Element} el @returns {string} */
function stateOfSwitch(el) {
  const { type, checked, value } = /** @type {HTMLInputElement} */ (el);
  if (type === 'checkbox' || type === 'radio') return String(checked);
  return el.getAttribute('aria-checked') ?? el.getAttribute('aria-pressed') ?? (type === 'password' ? '' : String(value).slice(0, 100));
}

/** @param {Item} row @param {Children} children */
function describeRow(row, children) {
  const parts = within(row, children);
  return {
    text: shownText(row.el).slice(0, 400),
    cells: cellsOf(row, children),
    state: [...row.el.querySelectorAll(SWITCHES)].slice(0, 12).map(stateOfSwitch).join(),
    struck: parts.some((part) => part.style.textDecorationLine.includes('line-through')),
    controls: parts.flatMap((part) => knownRef(part.el) ?? []),
  };
}

/** @param {Element} row @returns {boolean} */
function isHeaderRow(row) {
  return row.matches(TABLE_ROWS) && [...row.children].filter((cell) => cell.matches(HEADERS)).length > row.children.length / 2 && !row.querySelector('[scope=row]');
}

/** @param {Element} row */
function headsOf(row) {
  const table = row.matches(TABLE_ROWS) ? row.closest('table, [role=grid], [role=table], [role=treegrid]') : null;
  const header = [...table?.querySelectorAll(TABLE_ROWS) ?? []].slice(0, 3).find((a) => isHeaderRow(a) && a.children.length === row.children.length);
  return [...header?.children ?? []].map((cell, i) => ({
    text: shownText(cell).slice(0, 100),
    key: ` > :nth-child(${i + 1})`,
    sort: cell.getAttribute('aria-sort') ?? ['ascending', 'descending'].find((name) => cell.classList.contains(name)) ?? '',
    controls: [cell, ...cell.querySelectorAll('*')].flatMap((el) => knownRef(el) ?? []),
  }));
}

/** Boxes that are not marked as rows count as such if they are built alike, and are no form's fields.
 * @param {Item[]} rows @param {Children} children @returns {boolean} */
function areRecords(rows, children) {
  if (rows[0].el.matches(ROWS)) return true;
  if (rows.length < 2 || rows.every((row) => row.el.matches('label') || row.el.querySelector('label') && row.el.querySelector('input:not([type=checkbox]), select, textarea'))) return false;
  const shapes = rows.slice(0, 12).map((row) => Object.keys(cellsOf(row, children)).slice(0, 2).join());
  const usual = Math.max(...shapes.map((shape) => (shape ? shapes.filter((other) => other === shape).length : 0)));
  return usual >= Math.max(2, 0.7 * shapes.length) && !rows.every((row) => row.el.matches('p:not([class]), span, button, a:not(:has(* + *)), h1, h2, h3, h4'));
}

/** @param {Item} item @returns {string} */
function toneOf(item) {
  for (let at = /** @type {Item | undefined} */ (item), depth = 0; at && depth < 4; at = at.parent, depth++) {
    const marks = `${at.el.getAttribute('class')} ${at.el.getAttribute('data-type')}`;
    const colors = [at.style.color, at.style.backgroundColor].map(parseColor).filter((color) => color[3] > 0);
    if (/error|danger|fail|warn|invalid/i.test(marks) || colors.some(([r, g, b]) => r > g + 12 && r > b + 12)) return 'alarming';
    if (/success/i.test(marks) || colors.some(([r, g, b]) => g > r + 12 && g > b + 4)) return 'glad';
  }
  return item.el.closest('[role=alert], [role=alertdialog], [aria-live=assertive]') ? 'alarming' : '';
}

/** @param {string[]} known */
export function readScene(known) {
  const modal = frontDialog();
  const items = survey(modal);
  const children = Map.groupBy(items, (item) => item.parent);
  const lists = [];
  /** @type {Set<Item>} */
  const listed = new Set();
  for (const [holder, all] of children) {
    if (!holder || holder.el.matches(NO_LISTS) || holder.el.closest('nav, [role=navigation], thead, tfoot') || all.length < 2 && !known.length && !all[0].el.matches(ROWS)) continue;
    const shown = all.filter((item) => (item.visible || item.style.display === 'contents') && !isHeaderRow(item.el) && /\S/.test(item.el.textContent ?? ''));
    const [like, rows] = [...Map.groupBy(shown, (item) => likeOf(item.el))].sort((a, b) => b[1].length - a[1].length)[0] ?? [];
    const kind = rows && `${kindOf(holder.el)}>${like}`;
    if (!rows || !known.includes(kind) && !areRecords(rows, children)) continue;
    for (const row of rows) listed.add(row);
    lists.push({ kind, holder, like, rows });
  }
  const texts = items.filter((item) => item.visible && hasWords(item)).map((item) => ({ item, inRow: Boolean(up(item, (a) => listed.has(a))) }));
  return {
    modal: modal && refOf(modal),
    nativeModal: modal?.matches(':modal'),
    lists: lists.sort((a, b) => b.rows.length - a.rows.length).slice(0, MOST_LISTS).map(({ kind, holder, like, rows }) => ({
      kind,
      selector: `${selectorOf(holder.el)} > ${like}${isHeaderRow(holder.el.children[0] ?? holder.el) ? ':not(:first-child)' : ''}`,
      heads: headsOf(rows[0].el),
      rows: rows.slice(0, MOST_ROWS).map((row) => describeRow(row, children)),
      top: rows[0].rect.top + scrollY,
      bottom: rows[rows.length - 1].rect.bottom + scrollY,
      partial: rows.length > MOST_ROWS || items.length >= MOST_SURVEYED,
    })),
    texts: texts.sort((a, b) => Number(a.inRow) - Number(b.inRow)).slice(0, MOST_TEXTS).map(({ item, inRow }) => ({
      ref: inRow && !wordsOf(item).includes('@') ? 0 : refOf(item.el),
      text: wordsOf(item).slice(0, 300),
      y: item.rect.top + scrollY,
      tone: inRow ? '' : toneOf(item),
      inRow,
      heading: Boolean(item.el.closest('h1, h2, h3, legend, [role=heading], [aria-current=step]')),
      inControl: Boolean(item.el.closest('button, a[href], [role=button], [role=tab], option')),
    })),
  };
}
