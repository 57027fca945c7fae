// The messages that an action showed for a moment. The wait for its timers outlasts them, and a check must not miss them.

import { action } from './causes.js';
import { isShown } from './dom.js';
import { allText, squeeze } from './text.js';
/** @import { Action } from './causes.js' */

/** @type {{by: Action, holder: Element, text: string}[]} */
let shown = [];

/** A row that comes and goes is data that was lost, and so is what waits for a server's answer and is then taken back.
 * @param {Element} holder @param {string} text @param {boolean} announces whether it is built to tell of something */
export function noteShown(holder, text, announces) {
  const isData = () => holder.closest('li, tr, [role=row], [role=listitem]') || [...action.pending].some((work) => work.url);
  if (announces || !isData()) shown = [...shown.filter(({ by }) => by === action).slice(-40), { by: action, holder, text }];
}

/** A message whose place another has taken no longer stands. @returns {string[]} those that have gone and left nothing */
export function notices() {
  return shown.filter(({ by, holder }) => by === action && (!holder.isConnected || !isShown(holder) || !squeeze(allText(holder)))).map(({ text }) => text);
}
