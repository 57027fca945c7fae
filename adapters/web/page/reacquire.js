// Finding an element again after the app has been edited.

import { opacityOf, parseColor } from './color.js';
import { TEST_ID_ATTRIBUTES } from './describe.js';
import { ancestorsOf, closest, isAnnounced, isRoot, openModal, parentOf, queryAll, standInFor } from './dom.js';
import { describeFound } from './find.js';
import { contentOf, isDressedIn, labelOf, MOST_COMPARED, pathOf } from './identity.js';
import { isStableName } from './refs.js';
import { CONTROLS } from './roles.js';
import { isOutOfSight } from './survey.js';
import { flatten, shownText } from './text.js';
/** @import { Identity } from './identity.js' */

/** Each test is a sure sign by itself. None may take a neighbour for an element that has been removed.
 * @param {Identity} was @returns {Element | undefined} */
function findAgain(was) {
  const { attributes = {}, label = '', twins = 1, near, climb = 0 } = was;
  const only = (/** @type {Element[]} */ some) => (some.length === 1 ? some[0] : undefined);
  const by = (/** @type {string} */ name) => (attributes[name] ? queryAll(`[${name}="${CSS.escape(attributes[name])}"]`) : []);
  const marked = (isStableName(attributes.id ?? null) && only(by('id'))) || (twins === 1 && only(TEST_ID_ATTRIBUTES.flatMap(by)));
  const sameTag = queryAll(CSS.escape(was.tag));
  const isBeside = (/** @type {Element} */ el) => !near || (ancestorsOf(el).at(-climb)?.textContent ?? '').includes(near);
  const isNoNeighbour = (/** @type {Element | undefined} */ el) => el && isBeside(el) && (labelOf(el) === label || !was.neighbours?.includes(labelOf(el)));
  // Ids that are numbered by place pass on to the next row when one is removed.
  if (marked && isNoNeighbour(marked)) return marked;
  const inPlace = (/** @type {Element[]} */ some) => only(some.slice(0, MOST_COMPARED).filter((el) => pathOf(el) === was.path));
  const wasControl = /^(a|button|input|select)$/.test(was.tag) || attributes.role;
  // Working out a name is slow, so on a long page only what has the words in it is asked for one.
  const mayBeNamed = (/** @type {Element} */ el) => sameTag.length <= MOST_COMPARED || flatten(el.outerHTML).includes(flatten(label.slice(0, 30)));
  const named = [...new Set([...sameTag, ...(wasControl ? queryAll(CONTROLS) : by('class'))])].filter(mayBeNamed).filter((el) => label && isBeside(el) && labelOf(el) === label);
  const same = inPlace(named) ?? (twins === 1 || near ? only(named) : undefined);
  if (same) return same;
  return [inPlace(sameTag), was.unique ? only(sameTag.filter((el) => isDressedIn(el, attributes))) : undefined].find(isNoNeighbour);
}

/** @param {Identity} was @returns {object | undefined} */
export function reacquire(was) {
  const el = was.tag === 'body' ? document.body : findAgain(was);
  if (!el) return undefined;
  const [style, rect] = [getComputedStyle(el), el.getBoundingClientRect()];
  const clear = parseColor(style.webkitTextFillColor)[3] * opacityOf(el) < 0.05 && style.backgroundClip !== 'text';
  const held = closest(parentOf(el), (a) => !isRoot(a) && getComputedStyle(a).overflowX !== 'visible');
  // What only a screen reader ever met is as it was, for as long as one still does.
  const stillAnnounced = was.unseen && isAnnounced(el);
  return {
    node: { ...describeFound(el, {}, openModal(), false, true), ...(stillAnnounced && { hidden: false }) },
    content: contentOf(el),
    unseen: !stillAnnounced && !isRoot(el) && !standInFor(el) && (isOutOfSight(el) || ((clear || parseFloat(style.fontSize) < 4) && shownText(el) !== '')),
    beyond: !held && rect.right + scrollX > document.documentElement.clientWidth + 2,
  };
}
