// Installs the agent in a document, and lists what the adapter may call.

import { intercept, native } from './causes.js';
import { listControls } from './controls.js';
import { addRoot, rootWatchers } from './dom.js';
import { noteBrokenImage, watchRoot } from './effects.js';
import { examine } from './examine.js';
import { features } from './features.js';
import { markup, webStorage } from './fields.js';
import { fileInput } from './files.js';
import { findNodes } from './find.js';
import { lostFragment } from './fragments.js';
import { INPUT_METHODS, watchControls } from './input.js';
import { inspect, inspectFrame } from './inspect.js';
import { hideKeptDatabase, keepStorage, revertStorage } from './kept.js';
import { listenerChain } from './makers.js';
import { notices } from './notices.js';
import { keepScroll, restoreScroll, reveal } from './portrait.js';
import { pose, unpose } from './pose.js';
import { reacquire } from './reacquire.js';
import { mustElement, nextRef, nodeOf, refOf, Refusal, skipTo } from './refs.js';
import { trackRequests, waive } from './requests.js';
import { readScene } from './scene.js';
import { begin, settle } from './settle.js';
import { MAX_TEXT, setLookOnly } from './text.js';
import { skipTime, trackTimers } from './timers.js';
import { tree } from './tree.js';
import { filledBoxes } from './values.js';
import { shownTexts, unveil, veil } from './veil.js';
import { noteOwnCall, vitals, watchVitals } from './vitals.js';
import { nextPaint } from './waits.js';
/** @import { Check } from './examine.js' */
/** @import { Find } from './find.js' */
/** @import { TreeQuery } from './tree.js' */

/** @param {{find?: Find, header?: boolean} & TreeQuery} query */
function snapshot(query) {
  const found = query.find ? findNodes(query.find, query.limit || 100) : undefined;
  return {
    url: location.href,
    title: document.title.slice(0, MAX_TEXT),
    viewport: { x: scrollX, y: scrollY, w: innerWidth, h: innerHeight },
    parsing: document.readyState === 'loading' && wasFetched(),
    ...(query.header ? {} : found ?? tree(query)),
  };
}

/** A blank frame that a script writes into may be left open, and so loading, for ever. Firefox names its load "document".
 * @returns {boolean} */
function wasFetched() {
  return !/^(about:|document$|$)/.test(performance.getEntriesByType('navigation')[0]?.name ?? '');
}

/** @type {Record<string, (argument: any) => unknown>} */
const METHODS = {
  ...INPUT_METHODS, snapshot, begin, settle, markup, webStorage, nextPaint,
  listControls, keepScroll, reveal, restoreScroll, inspect, inspectFrame, reacquire, filledBoxes, shownTexts, veil, unveil,
  waive, keepStorage, revertStorage, skipTime, notices, vitals, pose, unpose, features,
  readScene: (/** @type {string[]} */ known) => ({ ...readScene(known), fragment: lostFragment() }),
  has: (/** @type {number} */ ref) => nodeOf(ref) !== undefined,
  adopt: (/** @type {Node} */ node) => (node instanceof ShadowRoot ? addRoot(node) : refOf(node)),
  elementCount: () => document.getElementsByTagName('*').length,
};

/** @param {string} method @param {unknown} argument @param {number} firstFreeRef @param {boolean} onlyLooks */
function call(method, argument, firstFreeRef, onlyLooks) {
  setLookOnly(onlyLooks);
  skipTo(firstFreeRef);
  const succeed = (/** @type {unknown} */ value) => ({ value, nextRef });
  const fail = (/** @type {unknown} */ error) => {
    if (!(error instanceof Refusal)) throw error;
    return { refusal: { kind: error.kind, message: error.message, ...error.facts }, nextRef };
  };
  const began = native.now();
  try {
    const value = METHODS[method](argument);
    return value instanceof Promise ? value.then(succeed, fail) : succeed(value);
  } catch (error) {
    return fail(error);
  } finally {
    noteOwnCall(began);
  }
}

/** @param {Check[]} checks the page's side of the rules */
export function install(checks) {
  METHODS.examine = (options) => examine(checks, options);
  Object.defineProperty(globalThis, Symbol.for('uidebug'), { value: { call, fileInput, listenerChain, element: (/** @type {{ref: number}} */ { ref }) => mustElement(ref) } });
  trackTimers();
  trackRequests();
  hideKeptDatabase();
  rootWatchers.push(watchRoot);
  watchRoot(document);
  intercept(Element.prototype, 'attachShadow', (attach) => {
    const root = attach();
    addRoot(root);
    return root;
  });
  watchControls();
  watchVitals();
  for (const img of document.images) if (img.complete && img.naturalWidth === 0 && !/svg/.test(img.currentSrc)) noteBrokenImage(img);
}
