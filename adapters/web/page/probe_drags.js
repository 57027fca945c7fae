// Drag and drop. Firefox begins a drag for a protocol's pointer and never ends it, so its events are made here.

import { listen } from './probe_wrap.js';

/** @type {{data: DataTransfer, source?: EventTarget, over?: Element, accepted?: boolean} | undefined} */
let drag;

/** @typedef {{clientX: number, clientY: number}} At */

/** @param {EventTarget | undefined} target @param {string} type @param {At} at @param {EventTarget} [relatedTarget]
 * @returns {boolean} whether the page took it */
function fire(target, type, { clientX, clientY }, relatedTarget) {
  const facts = { clientX, clientY, screenX: clientX, screenY: clientY, relatedTarget, view: window, bubbles: true, composed: true, cancelable: !/leave|end/.test(type) };
  // An event's own copy of the data would be closed to the page.
  const event = Object.defineProperty(new DragEvent(type, facts), 'dataTransfer', { value: drag?.data });
  return target ? !target.dispatchEvent(event) : false;
}

/** @param {At} at @returns {Element | undefined} */
function under({ clientX: x, clientY: y }) {
  let el = document.elementFromPoint(x, y);
  for (let inner; (inner = el?.shadowRoot?.elementFromPoint(x, y)) && inner !== el;) el = inner;
  return el ?? undefined;
}

/** @param {At} at */
function carry(at) {
  if (!drag) return;
  fire(drag.source, 'drag', at);
  const [was, now] = [drag.over, under(at)];
  if (now !== was) {
    fire(now, 'dragenter', at, was);
    fire(was, 'dragleave', at, now);
  }
  drag.over = now;
  drag.accepted = fire(now, 'dragover', at);
}

/** @param {At} at @param {boolean} drops */
function release(at, drops) {
  fire(drag?.over, drops && drag?.accepted ? 'drop' : 'dragleave', at);
  fire(drag?.source, 'dragend', at);
  drag = undefined;
}

/** Data that a script has made takes no effects, unless it is given its own. @returns {DataTransfer} */
function newData() {
  return Object.defineProperties(new DataTransfer(), { effectAllowed: { value: 'all', writable: true }, dropEffect: { value: 'move', writable: true } });
}

export function watchDrags() {
  listen(window, 'dragstart', (event) => {
    if (!event.isTrusted) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    const [source] = event.composedPath();
    drag = { data: newData(), source };
    for (const type of event.dataTransfer.types) drag.data.setData(type, event.dataTransfer.getData(type));
    if (fire(source, 'dragstart', event)) drag = undefined;
  });
  for (const type of ['pointermove', 'mousemove', 'pointerup', 'mouseup']) {
    listen(window, type, (event) => {
      if (!drag?.source || !event.isTrusted) return;
      event.stopImmediatePropagation();
      if (type === 'mousemove') carry(event);
      if (type === 'mouseup') release(event, true);
    });
  }
}

/** @param {string} event as in the adapter's DragFile @param {{x: number, y: number}} point @param {HTMLInputElement} input has the file */
export function dragFile(event, { x, y }, input) {
  const at = { clientX: x, clientY: y };
  if (event === 'dragEnter') {
    drag = { data: newData() };
    for (const file of input.files ?? []) drag.data.items.add(file);
  }
  if (event === 'dragEnter' || event === 'dragOver') carry(at);
  else release(at, event === 'drop');
}
