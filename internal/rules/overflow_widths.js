// overflow, across widths: a box that leaves its container or the window, or runs into another.

import { tagOf } from '#page/describe.js';
import { isRoot } from '#page/dom.js';
import { labelOf } from '#page/identity.js';
import { branchOf, depthOf, eachMeeting, hasContent, isDrawn, isLoose, isMoved, isPlaced, relationOf, showsWords, SLACK } from '#page/relations.js';
import { CONTROLS } from '#page/roles.js';
import { suspect } from '#page/suspects.js';
import { kindOf, up } from '#page/survey.js';
/** @import { Check, Sighting } from '#page/examine.js' */
/** @import { Item } from '#page/survey.js' */
/** @import { Suspect } from '#page/suspects.js' */

const SIDES = /** @type {const} */ (['right', 'left', 'bottom', 'top']);

/** @param {Item} item @returns {Item | undefined} the nearest box that it should stay in: one that shows, or one that cuts it */
function containerOf(item) {
  for (let a = /** @type {Item | undefined} */ (item); a && a.style.position !== 'fixed';) {
    a = a.style.position === 'absolute' ? up(a.parent, (above) => above.floats || above.style.position !== 'static') : a.parent;
    if (a && !isRoot(a.el) && (a.style.overflowX !== 'visible' || isDrawn(a))) return a;
  }
  return undefined;
}

/** @param {Item[]} branch @returns {Suspect[]} */
function sizersOf(branch) {
  return branch.slice(0, 5).map((a) => suspect(a.el, `${isMoved(a) ? 'left right top bottom margin-left margin-top transform ' : ''}min-width width flex-basis text-wrap-mode`));
}

/** @param {Item} item @returns {Sighting[]} */
function leaves(item) {
  const words = !isDrawn(item);
  if (words && !showsWords(item)) return [];
  const box = containerOf(item);
  // A box that cuts its own text off is clipped-text's, and a page that can be scrolled to it is plain overflow's.
  if ((box && box.style.overflowX !== 'visible') || (!box && (window !== window.top || !(words || item.el.matches(CONTROLS))))) return [];
  return SIDES.filter((side) => depthOf(side, item, box, words) > SLACK).flatMap((side) => {
    const relation = relationOf(side, item, box, words);
    const branch = branchOf(item, box);
    // What is wholly past the window's side has been put away, and what is shifted there is a slide.
    const putAway = !box && (item.rect.right <= 0 || item.rect.left >= innerWidth || branch.some((a) => a.style.transform !== 'none'));
    if (putAway || isLoose(item, box) || (branch.some(isMoved) && !hasContent(item))) return [];
    const downward = box && (side === 'bottom' || side === 'top') ? [suspect(box.el, 'height max-height')] : [];
    const suspects = () => [...downward, ...sizersOf(branch), ...(box ? [suspect(box.el, 'grid-template-columns width max-width')] : [])];
    const what = box ? `sticks ${Math.round(relation.depth)} px out of the ${side} of its box` : `is cut off by ${Math.round(relation.depth)} px at the ${side} of the window`;
    return [{ el: item.el, key: `${side} ${kindOf(box?.el ?? item.el)}`, relation, suspects, what }];
  });
}

/** @param {Item} item @param {Item} box @returns {boolean} whether it can be no design that the two overlap */
function clash(item, box) {
  const [own, others] = [branchOf(item, box), branchOf(box, item)];
  if ([...own, ...others].some(isPlaced)) return item.el.matches(CONTROLS) && box.el.matches(CONTROLS) && ![item, box].some(({ el }) => el.matches('input, textarea'));
  // A block's box rightly goes on under a float. Only its lines make way.
  const [floats, otherFloats] = [own, others].map((branch) => branch.some((a) => a.style.float !== 'none'));
  return floats === otherFloats;
}

/** @param {Item[]} items @returns {Sighting[]} */
function collisions(items) {
  /** @type {Sighting[]} */
  const found = [];
  /** @type {[Item, Item][]} */
  const met = [];
  eachMeeting(items, isDrawn, false, (item, box) => {
    const within = (/** @type {Item} */ inner, /** @type {Item} */ outer) => up(inner, (a) => a === outer);
    if (met.length > 50 || met.some(([a, b]) => (within(item, a) && within(box, b)) || (within(item, b) && within(box, a))) || !clash(item, box)) return;
    met.push([item, box]);
    const relation = relationOf('apart', item, box, false);
    const suspects = () => [...sizersOf(branchOf(item, box)), ...branchOf(item, box).slice(0, 5).map((a) => suspect(a.el, 'height max-height')), ...sizersOf(branchOf(box, item))];
    found.push({ el: item.el, also: box.el, key: `${kindOf(item.el)} ${kindOf(box.el)}`, relation, suspects, what: `runs ${Math.round(relation.depth)} px into`, other: labelOf(box.el) || tagOf(box.el) });
  });
  return found;
}

/** @type {Check} */
export default {
  rule: 'overflow',
  layout: true,
  relates: true,
  find: (items) => [...items.flatMap(leaves), ...collisions(items)],
};
