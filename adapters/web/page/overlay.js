// The dialog that is in front of the page, whether or not its markup says so.

import { parseColor } from './color.js';
import { ancestorsOf, closest, holds, isShown, openModal } from './dom.js';
import { CONTROLS } from './roles.js';

/** @param {Element} el @returns {boolean} whether it dims the whole window */
function isBackdrop(el) {
  const [style, box] = [getComputedStyle(el), el.getBoundingClientRect()];
  if (style.position !== 'fixed' || box.width < innerWidth - 20 || box.height < innerHeight - 20) return false;
  const cover = parseColor(style.backgroundColor)[3] * Number(style.opacity);
  return cover > 0.05 && cover < 0.95;
}

/** A backdrop with no control in it or on it is no dialog, and blocks what lies under it.
 * @returns {Element | undefined} */
export function frontDialog() {
  const marked = openModal();
  if (marked) return marked;
  const at = (/** @type {number} */ x, /** @type {number} */ y) => document.elementFromPoint(x * innerWidth, y * innerHeight);
  const backdrop = [at(0.01, 0.98), at(0.97, 0.02)].map((el) => el && closest(el, isBackdrop)).find(Boolean);
  if (!backdrop) return undefined;
  const above = [at(0.5, 0.5), at(0.5, 0.2), at(0.05, 0.5), at(0.95, 0.5)].map((el) => el && [...ancestorsOf(el), el].find((a) => !holds(a, backdrop)));
  return [backdrop, ...above].find((el) => el && [...el.querySelectorAll(CONTROLS)].some(isShown)) ?? undefined;
}
