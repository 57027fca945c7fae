// The search for a row that a list draws only once it is scrolled to.

import { native } from './causes.js';
import { boxOf, holds, isRoot, isShown, openModal, queryAll, scrollAxes } from './dom.js';
import { candidates } from './find.js';
import { listensFor } from './listeners.js';
import { nameOf } from './names.js';
import { outwait } from './pace.js';
import { elementOf } from './refs.js';
import { flatten, shownText, squeeze } from './text.js';
import { idle, nextPaint } from './waits.js';
/** @import { Find } from './find.js' */

const LIMIT = 10000;
/** A list that draws its rows on demand has few at a time. */
const MOST_DRAWN = 5000;
const AXES = /** @type {const} */ ({
  y: { at: 'scrollTop', size: 'scrollHeight', view: 'clientHeight', side: 'top', extent: 'h' },
  x: { at: 'scrollLeft', size: 'scrollWidth', view: 'clientWidth', side: 'left', extent: 'w' },
});

/** One direction in which an element scrolls. */
class Track {
  /** @param {Element} el @param {'x' | 'y'} axis */
  constructor(el, axis) {
    this.el = el;
    this.axis = axis;
    this.names = AXES[axis];
  }

  get at() { return this.el[this.names.at]; }

  get size() { return this.el[this.names.size]; }

  get view() { return this.el[this.names.view]; }

  /** @returns {Element[]} what has text of its own, in the order in which it is drawn */
  texts() {
    const all = [...this.el.querySelectorAll(':not(script, style)')];
    const written = all.length > MOST_DRAWN ? [] : all.filter((el) => [...el.childNodes].some((node) => node.nodeType === 3 && /\S/.test(node.nodeValue ?? '')) && el.checkVisibility());
    const starts = new Map(written.map((el) => [el, el.getBoundingClientRect()[this.names.side]]));
    return written.sort((a, b) => Number(starts.get(a)) - Number(starts.get(b)));
  }

  /** @returns {boolean} whether its texts leave much of its length empty */
  isHollow() {
    const boxes = this.texts().map((el) => boxOf(el.getBoundingClientRect()));
    let [drawn, end] = [0, -Infinity];
    for (const box of boxes) {
      const [from, to] = [box[this.axis], box[this.axis] + box[this.names.extent]];
      if (from - end < this.view) drawn += Math.max(0, to - end);
      else drawn += to - from;
      end = Math.max(end, to);
    }
    return boxes.length >= 2 && this.size - drawn > this.view / 2;
  }

  /** Scrolls, and lets the page fetch and draw what comes into view.
   * @param {number} to @returns {Promise<boolean>} whether it moved */
  async go(to) {
    const [from, text] = [this.at, this.el.textContent];
    this.el.scrollTo({ [this.names.side]: to, behavior: 'instant' });
    if (Math.abs(this.at - from) < 1) return false;
    await new Promise((resolve) => {
      native.requestAnimationFrame(resolve);
      native.setTimeout(resolve, 100);
    });
    await idle();
    if (this.el.textContent === text) await nextPaint();
    await outwait(({ url, delay = 0 }) => url || (delay <= 200 && this.el.textContent === text), 1000);
    return true;
  }
}

/** @param {Element | null | undefined} scope @returns {Track[]} the ways to scroll in it, the page's own last */
function tracksIn(scope) {
  const tracks = queryAll('*').slice(0, 4 * MOST_DRAWN).flatMap((el) => {
    if (isRoot(el) || (el.scrollHeight <= el.clientHeight + 1 && el.scrollWidth <= el.clientWidth + 1)) return [];
    const style = getComputedStyle(el);
    const axes = scrollAxes(el, style);
    // A list with a drawn scrollbar hides its overflow, and moves by the wheel.
    axes.y ||= style.overflowY === 'hidden' && el.scrollHeight > el.clientHeight + 1 && listensFor(el, ['wheel']);
    const own = /** @type {const} */ (['y', 'x']).filter((axis) => axes[axis]);
    return own.length && isShown(el) && (!scope || holds(scope, el) || holds(el, scope)) ? own.map((axis) => new Track(el, axis)) : [];
  });
  const page = new Track(document.scrollingElement ?? document.documentElement, 'y');
  return scope || page.size <= page.view + 1 ? tracks : [...tracks, page];
}

/** @param {Find} find @returns {boolean} whether it is on the page, and not merely as a part of a longer word or number */
function isDrawn(find) {
  const words = (find.text ?? '').split(/\s+/).map((word) => flatten(word).replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&'));
  const whole = new RegExp(`(?<![\\p{L}\\p{N}])${words.join(' ?')}(?![\\p{L}\\p{N}])`, 'u');
  const says = (/** @type {Element} */ el) => whole.test(`${nameOf(el)} \0 ${shownText(el)}`.split(/\s+/).map(flatten).join(' '));
  return candidates(find).some((el) => isShown(el) && el.clientHeight + el.getBoundingClientRect().height > 0 && (!find.text || says(el)));
}

/** Halves its way through a list whose rows are in order, which may be too long to go through.
 * @param {Track} track @param {Find} find @returns {Promise<boolean>} */
async function bisect(track, find) {
  const sought = squeeze(find.text ?? '');
  const compare = (/** @type {string} */ a, /** @type {string} */ b) => a.localeCompare(b, undefined, { numeric: true, sensitivity: 'base' });
  const stem = flatten(sought.split(/\d/)[0]);
  let [low, high] = [track.at < 0 ? -track.size : 0, track.size];
  while (sought && high - low > track.view / 2) {
    const rows = track.texts().map((el) => shownText(el)).filter((text) => !/\d/.test(sought) || (/\d/.test(text) && flatten(text.split(/\d/)[0]) === stem));
    const order = Math.sign(compare(rows.at(-1) ?? '', rows[0] ?? ''));
    if (!order || rows.some((text, i) => i > 0 && compare(text, rows[i - 1]) * order < 0)) return false;
    if (compare(sought, rows[rows.length >> 1]) * order > 0) low = Math.max(track.at, low + 1);
    else high = Math.min(track.at, high - 1);
    const to = (low + high) / 2;
    // A list that starts at its end counts backward from there.
    if (!await track.go(to) && !(low === 0 && await track.go((low = -track.size) / 2))) return false;
    if (isDrawn(find)) return true;
  }
  return false;
}

/** Goes through a list a screen at a time, forward and then back.
 * @param {Track} track @param {Find} find @param {boolean} grows whether it may get more rows at its ends
 * @param {number} deadline @returns {Promise<boolean>} */
async function sweep(track, find, grows, deadline) {
  const [start, text] = [track.at, track.el.textContent];
  for (const sign of [1, -1]) {
    await track.go(start);
    for (let screens = 1; native.now() < deadline; screens++) {
      if (!await track.go(track.at + sign * track.view * 0.9)) {
        const size = track.size;
        if (grows) await outwait(() => true, 1500);
        if (track.size === size && !isDrawn(find)) break;
      }
      if (isDrawn(find)) return true;
      if (!grows && screens === 4 && track.el.textContent === text) break;
    }
  }
  return false;
}

/** Scrolls until an element is drawn. A list that does not have it is put back as it was.
 * @param {{find: Find, ref?: number, everywhere?: boolean}} options ref: only around this element; everywhere: also in
 * lists that are drawn whole, and may grow
 * @returns {Promise<'found' | 'absent' | 'unfinished'>} */
export async function seek({ find, ref, everywhere = false }) {
  const deadline = native.now() + LIMIT;
  const tracks = tracksIn(ref ? elementOf(ref) : openModal());
  const hollow = tracks.filter((track) => track.isHollow()).sort((a, b) => a.size / a.view - b.size / b.view);
  const starts = tracks.map((track) => track.at);
  const restore = (/** @type {Track} */ track) => track.go(starts[tracks.indexOf(track)]);
  for (const track of hollow) {
    if (await bisect(track, find)) return 'found';
    await restore(track);
  }
  const all = everywhere ? [...hollow, ...tracks.filter((track) => !hollow.includes(track))] : hollow;
  let finished = true;
  for (const [i, track] of all.entries()) {
    // One endless list must leave time for the others.
    const until = native.now() + (deadline - native.now()) / Math.min(2, all.length - i);
    if (await sweep(track, find, everywhere, until)) return 'found';
    finished &&= native.now() < until;
    await restore(track);
  }
  return finished ? 'absent' : 'unfinished';
}
