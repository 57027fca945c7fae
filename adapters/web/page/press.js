// Keeps a press from going to whatever has come between the pointer and its element since it was aimed.

import { native, noteUnseenEffect } from './causes.js';
import { elementAt } from './dom.js';

/** A guard whose press never comes must not outlive its step, since a person may share the page. */
const LIFETIME = 3000;

/** @type {{el: Element, accepts: (hit: Element) => boolean, until: number, stopped?: boolean} | undefined} */
let guard;

/** @param {Element} el @param {(hit: Element) => boolean} accepts */
export function guardPress(el, accepts) {
  guard = { el, accepts, until: native.now() + LIFETIME };
}

/** @returns {boolean} whether the press was kept from the page */
export function endPress() {
  const stopped = guard?.stopped ?? false;
  guard = undefined;
  return stopped;
}

/** @param {Event} event */
function onPress(event) {
  if (!guard || !event.isTrusted || native.now() > guard.until) return;
  // Only the first event is judged: what the press itself brings up is the app's answer to it.
  if (!guard.stopped) {
    const { clientX, clientY } = /** @type {MouseEvent} */ (event);
    const hit = elementAt(clientX, clientY);
    if (!hit || !guard.el.isConnected || guard.accepts(hit)) {
      guard = undefined;
      return;
    }
    guard.stopped = true;
    noteUnseenEffect();
  }
  event.preventDefault();
  event.stopImmediatePropagation();
}

export function watchPresses() {
  for (const type of ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click', 'auxclick', 'dblclick', 'contextmenu']) native.listen.call(window, type, onPress, true);
}
