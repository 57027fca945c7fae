// missing-name: a control or a picture that a screen reader cannot name.

import { closest, imageOf, isAnnounced, queryAll, setOf } from '#page/dom.js';
import { authoredName } from '#page/names.js';
import { CONTROL_ROLES, CONTROLS, NAMED_BY_CONTENT, roleOf, takesText, wrapsControl } from '#page/roles.js';
import { hasArea } from '#page/survey.js';
/** @import { Check, Sighting } from '#page/examine.js' */
/** @import { Item } from '#page/survey.js' */

const NEEDS_NAME = setOf('button link textbox searchbox checkbox radio switch combobox listbox slider spinbutton tab treeitem menuitem menuitemcheckbox menuitemradio img');
const KINDS_OF_LINK = setOf('doc-backlink doc-biblioref doc-glossref doc-noteref');
const NAMEABLE = `${CONTROLS}, img, [role=img]`;
/** So many are judged of those that do not show. */
const MOST_UNSEEN = 100;

/** @param {Element} el @returns {string} its role, or '' if that needs no name */
function roleToName(el) {
  const role = roleOf(el);
  if (KINDS_OF_LINK.has(role)) return 'link';
  return NEEDS_NAME.has(role) ? role : '';
}

/** @param {Element} el @param {string} role @returns {boolean} whether something else speaks for it, or it says nothing */
function isExempt(el, role) {
  if (closest(el, (a) => a.matches('[aria-hidden=true], [inert]'))) return true;
  // A picture in a control is that control's to name. A tiny one, and a canvas with no role, are taken for decoration.
  if (role === 'img') return !el.matches('img, [role]') || !hasArea(el.getBoundingClientRect(), 16) || closest(el, (a) => CONTROL_ROLES.has(roleOf(a))) !== null;
  // A list that drops from a field goes by that field's name.
  if (role === 'listbox' && !el.matches('select') && queryAll('[role=combobox], [aria-haspopup=listbox], [aria-autocomplete]').length) return true;
  return wrapsControl(el) || el.matches('[tabindex="-1"]:not([role])');
}

/** @param {Element} el @param {boolean} shows @returns {Sighting[]} */
function judge(el, shows) {
  const role = roleToName(el);
  if (!role || /[^\s\ue000-\uf8ff]/.test(authoredName(el, role)) || isExempt(el, role)) return [];
  let fix = `${takesText(el) || el.matches('input, select') ? 'a label' : 'text'} or an aria-label`;
  if (!NAMED_BY_CONTENT.has(role) && !el.matches('input, select, textarea, button')) fix = 'an aria-label or an aria-labelledby';
  if (el.matches('img, area, input[type=image]')) fix = 'alt text';
  return [{ el, mild: !shows, what: `${shows ? '' : 'does not show, but is read out, and '}has no name for a screen reader to say; give it ${fix}` }];
}

/** @param {Item} item @returns {Element[]} the links of the map that it uses */
function areasOf({ el }) {
  return el.hasAttribute('usemap') ? queryAll('area[href]').slice(0, 500).filter((area) => imageOf(area) === el) : [];
}

/** @type {Check} */
export default {
  rule: 'missing-name',
  find(items) {
    /** @type {Element[]} */
    const unseen = [];
    const found = items.flatMap((item) => {
      for (const el of unseen.length < MOST_UNSEEN ? item.passed ?? [] : []) unseen.push(el, ...[...el.querySelectorAll(NAMEABLE)].slice(0, MOST_UNSEEN));
      if (item.visible && hasArea(item.rect, 4) && item.rect.right + scrollX > 0) return [item.el, ...areasOf(item)].flatMap((el) => judge(el, true));
      if (unseen.length < MOST_UNSEEN && roleToName(item.el)) unseen.push(item.el);
      return [];
    });
    return [...found, ...unseen.filter(isAnnounced).flatMap((el) => judge(el, false))];
  },
};
