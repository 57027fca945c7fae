// Installs the agent in a document, and lists what the adapter may call.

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

/** A blank frame that a script writes into may be left open, and so loading, for ever. @returns {boolean} */
function wasFetched() {
  return !(performance.getEntriesByType('navigation')[0]?.name || 'about:').startsWith('about:');
}

/** @type {Record<string, (argument: any) => unknown>} */
const METHODS = {
  snapshot, begin, settle, aim, frameOffset, scrollArea, prepareField, readField, selectOption, markup, webStorage, nextPaint,
  examine, listControls, keepScroll, reveal, restoreScroll, inspect, inspectFrame, reacquire, filledBoxes, shownTexts, veil, unveil,
  waive, keepStorage, revertStorage,
  maskFocused: () => mask(focusedElement()),
  has: (/** @type {number} */ ref) => nodeOf(ref) !== undefined,
  adopt: (/** @type {Node} */ node) => (node instanceof ShadowRoot ? addRoot(node) : refOf(node)),
  elementCount: () => document.getElementsByTagName('*').length,
};

/** @param {string} method @param {unknown} argument @param {number} firstFreeRef @param {boolean} onlyLooks */
function call(method, argument, firstFreeRef, onlyLooks) {
  lookOnly = onlyLooks;
  nextRef = Math.max(nextRef, firstFreeRef);
  const succeed = (/** @type {unknown} */ value) => ({ value, nextRef });
  const fail = (/** @type {unknown} */ error) => {
    if (!(error instanceof Refusal)) throw error;
    return { refusal: { kind: error.kind, message: error.message, ...error.facts }, nextRef };
  };
  try {
    const value = METHODS[method](argument);
    return value instanceof Promise ? value.then(succeed, fail) : succeed(value);
  } catch (error) {
    return fail(error);
  }
}

Object.defineProperty(globalThis, Symbol.for('uidebug'), { value: { call, fileInput, listenerChain, element: (/** @type {{ref: number}} */ { ref }) => mustElement(ref) } });
trackTimers();
trackRequests();
hideKeptDatabase();
watchRoot(document);
intercept(Element.prototype, 'attachShadow', (attach) => {
  const root = attach();
  addRoot(root);
  return root;
});
intercept(EventTarget.prototype, 'addEventListener', (add, target, [type]) => {
  if (target instanceof Element && /^(click|dblclick|mousedown|mouseup|pointerdown|pointerup)$/.test(type)) pointerListeners.add(target);
  if (type === 'hashchange' || type === 'popstate') routesByHash = true;
  return add();
});
for (const img of document.images) if (img.complete && img.naturalWidth === 0 && !/svg/.test(img.currentSrc)) noteBrokenImage(img);
