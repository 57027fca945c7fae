// missing-name: a control or a picture that a screen reader cannot name.

import { setOf } from '#page/dom.js';
import { nameOf } from '#page/names.js';
import { CONTROL_ROLES, roleOf, takesText, wrapsControl } from '#page/roles.js';
import { hasArea, up } from '#page/survey.js';
/** @import { Check } from '#page/examine.js' */

const NEEDS_NAME = setOf('button link textbox searchbox checkbox radio switch combobox slider spinbutton tab menuitem menuitemcheckbox menuitemradio img');

/** @type {Check} */
export default {
  rule: 'missing-name',
  find: (items) => items.flatMap((item) => {
    const { el, rect } = item;
    const role = roleOf(el);
    if (!item.visible || !NEEDS_NAME.has(role) || !hasArea(rect, 4) || /[^\s\ue000-\uf8ff]/.test(nameOf(el, role))) return [];
    if (wrapsControl(el) || up(item, (a) => a.el.matches('[aria-hidden=true], [inert]')) || (role !== 'img' && el.getAttribute('tabindex') === '-1' && !el.matches('[role]'))) return [];
    // A picture in a control is that control's to name. A tiny one, a drawing and a canvas are taken for decoration.
    if (role === 'img' && (!(el instanceof HTMLImageElement) || !hasArea(rect, 16) || up(item, (a) => CONTROL_ROLES.has(roleOf(a.el))))) return [];
    const fix = role === 'img' ? 'alt text' : `${takesText(el) || el.matches('input, select') ? 'a label' : 'text'} or an aria-label`;
    return [{ el, what: `has no name for a screen reader to say; give it ${fix}` }];
  }),
};
