// text-overlap, across widths: words that a box hides, or that spill onto one.

import { opacityOf, parseColor } from '#page/color.js';
import { tagOf } from '#page/describe.js';
import { holds } from '#page/dom.js';
import { labelOf } from '#page/identity.js';
import { keepScroll, restoreScroll } from '#page/portrait.js';
import { refOf } from '#page/refs.js';
import { branchOf, eachMeeting, isPlaced, isSolid, relationOf, showsWords } from '#page/relations.js';
import { suspect } from '#page/suspects.js';
import { hasArea, intersect, kindOf, shownLines } from '#page/survey.js';
/** @import { Check, Sighting } from '#page/examine.js' */
/** @import { Item } from '#page/survey.js' */

/** So many pairs are looked into, since each may take a scroll. */
const MOST_TESTED = 30;

/** Reports whether box is opaque, and is painted over the words. A placed picture may be clear where they are.
 * @param {Item} box @param {Item} item @returns {boolean} */
function hides(box, item) {
  const area = shownLines(item).map((line) => intersect(line, box.rect)).find((part) => hasArea(part));
  if (!area || parseColor(box.style.backgroundColor)[3] * opacityOf(box.el) < 0.8) return false;
  keepScroll(refOf(item.el));
  const y = (area.top + area.bottom) / 2;
  if (y < 0 || y >= innerHeight) scrollBy({ top: y - innerHeight / 2, behavior: 'instant' });
  const moved = item.el.getBoundingClientRect().top - item.rect.top;
  const stack = /** @type {Document | ShadowRoot} */ (item.el.getRootNode()).elementsFromPoint((area.left + area.right) / 2, y + moved);
  restoreScroll();
  const [cover, words] = [stack.findIndex((el) => holds(el, box.el) && !holds(el, item.el)), stack.indexOf(item.el)];
  return cover >= 0 && cover < words;
}

/** @type {Check} */
export default {
  rule: 'text-overlap',
  layout: true,
  relates: true,
  find(items) {
    /** @type {Sighting[]} */
    const found = [];
    let tested = 0;
    eachMeeting(items, showsWords, true, (item, box) => {
      const involved = [...branchOf(box, item), ...branchOf(item, box)];
      const placed = involved.some(isPlaced);
      // Words are often laid over a picture or a panel, and a block's ground goes on under a float.
      const spills = !placed && (isSolid(box) || !branchOf(item, box).some((a) => a.style.float !== 'none')) && box.style.shapeOutside === 'none';
      const covered = tested++ < MOST_TESTED && hides(box, item);
      if (!covered && !spills) return;
      const suspects = () => [...involved.filter(isPlaced).map((a) => suspect(a.el, 'left right top bottom margin-left margin-top transform position')),
        ...branchOf(item, box).map((a) => suspect(a.el, 'text-wrap-mode height max-height min-width width')), suspect(box.el, 'min-width width')].slice(0, 8);
      found.push({
        el: item.el, key: `${kindOf(item.el)} ${kindOf(box.el)}`, relation: relationOf('apart', item, box, true), suspects,
        what: covered ? 'is partly hidden behind' : 'spills onto', other: labelOf(box.el) || tagOf(box.el),
      });
    });
    return found;
  },
};
