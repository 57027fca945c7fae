// How one box stands to another. A relation that is broken at one width may be meant, so the adapter's caller compares widths.

import { parseColor } from './color.js';
import { holds, isInline, isRoot } from './dom.js';
import { elementOf, refOf } from './refs.js';
import { CONTROLS } from './roles.js';
import { hasArea, hasWords, intersect, isMoving, linesOf, shownLines, up } from './survey.js';
/** @import { Edges, Item } from './survey.js' */

/** @typedef {'left' | 'right' | 'top' | 'bottom' | 'apart'} Kind the side of the other that a box should stay within, or that it should stay clear of it */
/** @typedef {{kind: Kind, ref: number, other: number, words: boolean, depth: number, placed: boolean, stance: string}} Relation
 * other: 0 for the window; words: it is the box's own text that counts; depth: by how many px it is broken;
 * placed: the author has moved one of the two; stance: the styles by which */

/** Rounding alone breaks a relation by this much. */
export const SLACK = 1.5;
const OVERLAYS = 'dialog, [popover], [role=dialog], [role=alertdialog], [role=tooltip], [role=menu], [role=listbox]';
const PLACING = 'position top right bottom left margin-top margin-right margin-bottom margin-left transform translate scale float grid-row-start grid-column-start width'.split(' ');

/** @param {Item} item @returns {boolean} whether its edges show, by a border or by a ground unlike what is around it */
export function hasVisibleEdge({ el, style, parent }) {
  if (isRoot(el) || isInline(style)) return false;
  const bordered = (/** @type {'Right' | 'Bottom' | 'Top'} */ side) => parseFloat(style[`border${side}Width`]) > 0 && parseColor(style[`border${side}Color`])[3] > 0.05;
  const around = up(parent, (a) => parseColor(a.style.backgroundColor)[3] > 0)?.style.backgroundColor ?? 'rgb(255, 255, 255)';
  return (bordered('Right') && bordered('Bottom')) || style.boxShadow !== 'none' || (parseColor(style.backgroundColor)[3] > 0.03 && style.backgroundColor !== around);
}

/** @param {Item} item @returns {boolean} whether it is a picture or a field, which fills its box */
export function isSolid({ el }) {
  return el.matches('img, button, input, select, textarea, video');
}

/** @param {Item} item @returns {boolean} whether its author has moved it from where the flow would put it */
export function isMoved({ floats, style }) {
  return floats || (style.position === 'relative' && style.inset !== '0px') || /(^| )-/.test(style.margin);
}

/** @param {Item} item @returns {boolean} whether it is a box that one can see. A table's rows are not: cells may span them. */
export function isDrawn(item) {
  const { visible, rect, style } = item;
  return visible && hasArea(rect, 8) && !/^table-.*(row|column|group)/.test(style.display) && (isSolid(item) ? style.opacity !== '0' : hasVisibleEdge(item));
}

/** @param {Item} item @returns {boolean} whether it has something to read or to use, as decoration does not */
export function hasContent({ el }) {
  return /[\p{L}\p{N}]/u.test(el.textContent ?? '') || el.matches(CONTROLS) || el.querySelector(CONTROLS) !== null;
}

/** @param {Item} item @returns {boolean} */
export function isTurned({ style }) {
  return style.rotate !== 'none' || /^matrix(3d|\([^,]+, (?!0,))/.test(style.transform);
}

/** @param {Item} item @param {Item | undefined} other @returns {boolean} whether it is meant to lie over the other, or is not where its box says */
export function isLoose(item, other) {
  const reshaped = (/** @type {Item} */ a) => isTurned(a) || a.style.clipPath !== 'none' || a.style.maskImage !== 'none';
  return branchOf(item, other).some(({ el }) => el.matches(OVERLAYS)) || Boolean(up(item, reshaped)) || isMoving(item);
}

/** @param {Item} item @param {boolean} words @param {Item | undefined} other @returns {Edges[]} what shows of it. The window's own cut is left in. */
function partsOf(item, words, other) {
  if (!other) return words ? linesOf(item) : [item.rect];
  return words ? shownLines(item) : [intersect(item.rect, item.parent?.clip ?? item.rect)];
}

/** @param {Kind} kind @param {Item} item @param {Item | undefined} other @param {boolean} words @returns {number} by how much a relation is broken */
export function depthOf(kind, item, other, words) {
  const box = other ? intersect(other.rect, other.parent?.clip ?? other.rect) : { left: -scrollX, top: -Infinity, right: document.documentElement.clientWidth - scrollX, bottom: Infinity };
  return Math.max(0, ...partsOf(item, words, other).map((part) => {
    if (kind !== 'apart') return kind === 'left' || kind === 'top' ? box[kind] - part[kind] : part[kind] - box[kind];
    const { left, top, right, bottom } = intersect(part, box);
    return Math.min(right - left, bottom - top);
  }));
}

/** @param {Item} item @param {Item | undefined} other @returns {Item[]} it and its ancestors, short of those that hold the other too */
export function branchOf(item, other) {
  const branch = [];
  for (let a = /** @type {Item | undefined} */ (item); a?.parent && !(other && holds(a.el, other.el)); a = a.parent) branch.push(a);
  return branch;
}

/** @param {Item} item @returns {boolean} whether it is moved, or pinned to a cell that another may share */
export function isPlaced(item) {
  return isMoved(item) || item.style.gridRowStart !== 'auto';
}

/** @param {Item} item @param {Item | undefined} other @returns {Item[]} all whose styles decide how the two stand */
function between(item, other) {
  return [...branchOf(item, other), ...(other ? branchOf(other, item) : [])];
}

/** What the author says of where two boxes go, before lengths such as percentages are worked out.
 * @param {Item} item @param {Item | undefined} other @returns {string} */
function stanceOf(item, other) {
  return [...between(item, other), other ?? item].map((a, i, all) => {
    const styles = a.el.computedStyleMap();
    const placing = i < all.length - 1 && (isPlaced(a) || a.style.float !== 'none');
    return ['height', ...(placing ? PLACING : [])].map((name) => String(styles.get(name))).join();
  }).join(';');
}

/** @param {Kind} kind @param {Item} item @param {Item | undefined} other @param {boolean} words @returns {Relation} */
export function relationOf(kind, item, other, words) {
  const placed = between(item, other).some((a) => isPlaced(a) || (kind !== 'apart' && a.style.float !== 'none'));
  return { kind, ref: refOf(item.el), other: other ? refOf(other.el) : 0, words, depth: depthOf(kind, item, other, words), placed, stance: stanceOf(item, other) };
}

/** @param {Relation} relation @param {Item[]} items @returns {string} the stance of its boxes now, if both show and it holds; else '' */
export function stanceIfSound({ kind, ref, other, words }, items) {
  const [item, partner] = [ref, other].map(elementOf).map((el) => items.find((a) => a.el === el && a.visible));
  const shows = item && (partner || !other) && (!words || shownLines(item).length > 0);
  return shows && depthOf(kind, item, partner, words) <= SLACK ? stanceOf(item, partner) : '';
}

/** @param {Item} item @returns {Element | undefined} what its own box scrolls with */
function layerOf({ el, style, parent }) {
  return /fixed|sticky/.test(style.position) ? el : parent?.layer;
}

/** Calls meet for each part that overlaps a drawn box which scrolls with it, and which neither holds it nor is held by it.
 * @param {Item[]} items @param {(item: Item) => boolean} chosen @param {boolean} words @param {(item: Item, box: Item) => void} meet */
export function eachMeeting(items, chosen, words, meet) {
  const boxes = items.filter(isDrawn).slice(0, 1500).map((box) => ({ box, top: box.rect.top, bottom: box.rect.bottom }));
  for (const item of items.filter(chosen).slice(0, 3000)) {
    const parts = partsOf(item, words, item);
    const [top, bottom] = [Math.min(...parts.map((part) => part.top)), Math.max(...parts.map((part) => part.bottom))];
    for (const { box } of boxes.filter((near) => near.top < bottom && near.bottom > top)) {
      if (layerOf(box) !== (words ? item.layer : layerOf(item)) || depthOf('apart', item, box, words) <= SLACK) continue;
      if (!up(item, (a) => a === box) && !up(box, (a) => a === item && !words) && !isLoose(item, box) && !isLoose(box, item)) meet(item, box);
    }
  }
}

/** @param {Item} item @returns {boolean} whether it has words of its own that can be seen */
export function showsWords(item) {
  return hasWords(item) && parseColor(item.style.webkitTextFillColor)[3] > 0.3 && shownLines(item).length > 0;
}
