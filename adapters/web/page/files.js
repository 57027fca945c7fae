// The ways in which a page takes a file: an input, the File System Access picker, and a drop.

import { native } from './causes.js';
import { ancestorsOf, closest, rootOf } from './dom.js';
import { handles } from './listeners.js';
import { mustElement } from './refs.js';
import { roleOf } from './roles.js';

/** @type {{input: HTMLInputElement, taken: boolean, dropsHere: boolean, withdraw: () => void} | undefined} */
let offer;

/** @param {{ref: number}} options with no ref, the input that holds the offered file
 * @returns {Element | undefined} the file input that the element is, labels or holds */
export function fileInput({ ref }) {
  if (!ref) return offer?.input;
  const el = mustElement(ref);
  const input = el.closest('label')?.control ?? (rootOf(el) ?? el).querySelector('input[type=file]') ?? el;
  return input.matches('input[type=file]') ? input : undefined;
}

/** The protocol cannot answer showOpenFilePicker. This handle reads the file, and can never write to it.
 * @param {File} file @returns {object} */
function handleOn(file) {
  const permission = async (/** @type {{mode?: string}} */ asked = {}) => (asked.mode === 'readwrite' ? 'denied' : 'granted');
  const handle = {
    kind: 'file', name: file.name, getFile: async () => file, queryPermission: permission, requestPermission: permission,
    isSameEntry: async (/** @type {unknown} */ other) => other === handle,
    createWritable: () => Promise.reject(new DOMException('An uploaded file is read-only.', 'NotAllowedError')),
  };
  return Object.setPrototypeOf(handle, FileSystemFileHandle.prototype);
}

/** Gets ready to answer a picker, and to see whether a drop would be taken.
 * @param {number} ref @returns {boolean} whether the element is a drop zone, more than it is something to click */
export function offerFile(ref) {
  const el = mustElement(ref);
  const scope = /** @type {any} */ (globalThis);
  const picker = scope.showOpenFilePicker;
  /** @type {Event | undefined} */
  let over;
  const watching = new AbortController();
  native.listen.call(window, 'dragover', (event) => { over = event; }, { capture: true, signal: watching.signal });
  const own = {
    input: Object.assign(document.createElement('input'), { type: 'file' }), taken: false,
    get dropsHere() { return over?.defaultPrevented ?? false; },
    withdraw() {
      watching.abort();
      if (picker) scope.showOpenFilePicker = picker;
    },
  };
  if (picker) {
    scope.showOpenFilePicker = async () => {
      own.taken = true;
      return [...own.input.files ?? []].map(handleOn);
    };
  }
  offer = own;
  const pressed = closest(el, (a) => ['button', 'link', 'menuitem'].includes(roleOf(a)));
  return !pressed && [...ancestorsOf(el).slice(-3), el].some((a) => handles(a, ['drop']));
}

/** @returns {{taken: boolean, dropsHere: boolean}} */
export function readOffer() {
  return { taken: offer?.taken ?? false, dropsHere: offer?.dropsHere ?? false };
}

export function withdrawOffer() {
  offer?.withdraw();
  offer = undefined;
}
