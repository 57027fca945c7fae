// The page as it is drawn: through shadow roots and slots, with what is hidden told from what is shown.

/** @type {WeakMap<Element, ShadowRoot>} */
const closedRoots = new WeakMap();
/** @type {Set<WeakRef<ShadowRoot>>} */
export const shadowRoots = new Set();
/** @type {WeakSet<ShadowRoot>} */
const knownRoots = new WeakSet();

/** @type {((root: ShadowRoot) => void)[]} those who are told of each new root */
export const rootWatchers = [];

/** @param {ShadowRoot} root */
export function addRoot(root) {
  if (knownRoots.has(root)) return;
  knownRoots.add(root);
  shadowRoots.add(new WeakRef(root));
  if (root.mode === 'closed') closedRoots.set(root.host, root);
  for (const watch of rootWatchers) watch(root);
}

/** @param {Element} el @returns {ShadowRoot | undefined} */
export function rootOf(el) {
  const root = el.shadowRoot ?? closedRoots.get(el);
  if (root) addRoot(root);
  return root;
}

/** Finds the open roots that no hook saw: those in markup, and those made before we attached.
 * @param {ParentNode} scope */
function discoverRoots(scope) {
  for (const el of scope.querySelectorAll('*')) {
    const root = rootOf(el);
    if (root) discoverRoots(root);
  }
}

let rootsDiscovered = false;

/** @returns {(Document | ShadowRoot)[]} */
export function allRoots() {
  if (!rootsDiscovered) discoverRoots(document);
  rootsDiscovered = document.readyState !== 'loading';
  /** @type {(Document | ShadowRoot)[]} */
  const roots = [document];
  for (const weak of shadowRoots) {
    const root = weak.deref();
    if (!root) shadowRoots.delete(weak);
    else if (root.host.isConnected) roots.push(root);
  }
  return roots;
}

/** @param {string} selector @returns {Element[]} */
export function queryAll(selector) {
  return allRoots().flatMap((root) => [...root.querySelectorAll(selector)]);
}

/** @param {Node} node @returns {node is Element} */
export function isElement(node) {
  return node.nodeType === 1;
}

/** @param {Element} el @returns {ArrayLike<Node> & Iterable<Node>} */
export function childrenOf(el) {
  const root = rootOf(el);
  if (root) return root.childNodes;
  if (el instanceof HTMLSlotElement && el.assignedNodes().length) return el.assignedNodes();
  if (el instanceof HTMLDetailsElement && !el.open) return [...el.children].filter((c) => c.localName === 'summary');
  if (rowNumber(el.firstElementChild)) return [...el.children].sort((a, b) => rowNumber(a) - rowNumber(b));
  return el.childNodes;
}

/** A grid that places its rows itself keeps them in any order, and numbers them.
 * @param {Element | null} el @returns {number} */
function rowNumber(el) {
  return Number(el?.getAttribute('aria-rowindex')) || 0;
}

/** @param {Element} a @param {Element} b @returns {number} below 0 if a is read before b */
export function readingOrder(a, b) {
  const [rowA, rowB] = [a, b].map((el) => el.closest('[role=row][aria-rowindex]'));
  const apart = rowA?.parentNode === rowB?.parentNode ? rowNumber(rowA) - rowNumber(rowB) : 0;
  return apart || (a.compareDocumentPosition(b) & Node.DOCUMENT_POSITION_FOLLOWING ? -1 : 1);
}

/** @param {Node} node @returns {Element | null} */
export function parentOf(node) {
  const parent = node.parentNode;
  if (parent instanceof ShadowRoot) return parent.host;
  if (!parent || !isElement(parent)) return null;
  const slots = rootOf(parent)?.querySelectorAll('slot') ?? [];
  return [...slots].find((slot) => slot.assignedNodes().includes(node)) ?? parent;
}

/** @param {Node | null} from @param {(el: Element) => unknown} test @returns {Element | null} */
export function closest(from, test) {
  for (let node = from; node; node = parentOf(node)) if (isElement(node) && test(node)) return node;
  return null;
}

/** @param {Element} outer @param {Node | null} inner @returns {boolean} */
export function holds(outer, inner) {
  return closest(inner, (el) => el === outer) !== null;
}

/** @param {Node} node @returns {Element[]} outermost first */
export function ancestorsOf(node) {
  const all = [];
  for (let el = parentOf(node); el; el = parentOf(el)) all.unshift(el);
  return all;
}

export const NEVER_SHOWN = new Set(['script', 'style', 'template', 'noscript', 'head', 'title', 'desc', 'defs', 'datalist']);

/** Reports whether nothing in el can be seen, whatever its children say.
 * @param {Element} el @param {CSSStyleDeclaration} style @returns {boolean} */
export function hidesAll(el, style) {
  if (style.display === 'none' || style.contentVisibility === 'hidden' || NEVER_SHOWN.has(el.localName)) return true;
  if (style.opacity === '0') return !showsOnApproach(el, style);
  if (style.overflowY === 'visible' && style.overflowX === 'visible') return false;
  if (style.display === 'inline' || style.display === 'contents' || !(el instanceof HTMLElement)) return false;
  if (el === document.body || el === document.documentElement) return false;
  return (el.offsetHeight === 0 || el.offsetWidth === 0) && !holdsEscapee(el, style);
}

/** A clear field lies over its drawn stand-in, and is what the user really operates.
 * @param {Element} el @param {CSSStyleDeclaration} style @returns {boolean} */
export function showsOnApproach(el, style) {
  return el.matches('input, select, textarea') && style.pointerEvents !== 'none';
}

/** A collapsed box does not clip children that are positioned against something outside it.
 * @param {Element} el @param {CSSStyleDeclaration} style @returns {boolean} */
export function holdsEscapee(el, style) {
  return [...el.children].slice(0, 20).some((child) => {
    const { position } = getComputedStyle(child);
    return position === 'fixed' || (position === 'absolute' && style.position === 'static');
  });
}

/** @param {Element} el @returns {boolean} */
export function isShown(el) {
  if (el instanceof HTMLOptionElement) {
    const list = el.closest('select');
    return list !== null && isShown(list);
  }
  const style = getComputedStyle(el);
  if (style.visibility !== 'visible' || (style.display !== 'contents' && !el.checkVisibility())) return false;
  return !closest(el, (a) => hidesAll(a, getComputedStyle(a)));
}

/** @param {Element} area @returns {Element | undefined} the picture on which an area of a map lies */
export function imageOf(area) {
  const map = area.closest('map');
  return map ? queryAll('img[usemap]').find((img) => [map.name, map.id].includes(img.getAttribute('usemap')?.slice(1) || '#')) : undefined;
}

/** @param {Element} el @returns {boolean} whether its styles leave it to a screen reader, though it may not show */
export function isAnnounced(el) {
  return Boolean((el.localName === 'area' ? imageOf(el) : el)?.checkVisibility({ visibilityProperty: true }));
}

/** A styled checkbox or file picker hides its input and shows a label.
 * @param {Element} el @returns {Element | undefined} */
export function standInFor(el) {
  if (!(el instanceof HTMLInputElement) || !['checkbox', 'radio', 'file'].includes(el.type)) return undefined;
  return [...(el.labels ?? [])].find(isShown);
}

/** @param {CSSStyleDeclaration} style @returns {boolean} */
export function isInline(style) {
  return style.display === 'inline' || style.display === 'contents';
}

/** @returns {Element | null} */
export function focusedElement() {
  let el = document.activeElement;
  for (let inner = el; inner; inner = rootOf(inner)?.activeElement ?? null) el = inner;
  return el;
}

/** @param {number} x @param {number} y @returns {Element | null} */
export function elementAt(x, y) {
  let el = document.elementFromPoint(x, y);
  while (el) {
    const root = rootOf(el);
    const inner = root?.elementFromPoint(x, y);
    if (!inner || inner.getRootNode() !== root) break;
    el = inner;
  }
  return el;
}

/** @returns {Element | undefined} the dialog that shuts out the rest of the page */
export function openModal() {
  const onScreen = (/** @type {Element} */ el) => isShown(el) && inViewport(el.getBoundingClientRect());
  return queryAll('dialog:modal, [aria-modal=true]').findLast(onScreen);
}

/** @param {DOMRect} r @param {number} [margin] @returns {boolean} */
export function inViewport(r, margin = 0) {
  return r.bottom > -margin && r.top < innerHeight + margin && r.right > -margin && r.left < innerWidth + margin;
}

/** @param {Element} el @param {CSSStyleDeclaration} style @returns {{x: boolean, y: boolean}} */
export function scrollAxes(el, style) {
  return {
    x: /auto|scroll/.test(style.overflowX) && el.scrollWidth > el.clientWidth + 1,
    y: /auto|scroll/.test(style.overflowY) && el.scrollHeight > el.clientHeight + 1,
  };
}

/** @param {Element} el @returns {boolean} */
export function isRoot(el) {
  return el === document.body || el === document.documentElement;
}

/** @param {string} words @returns {Set<string>} */
export function setOf(words) {
  return new Set(words.split(/\s+/));
}

export const OPAQUE_TAGS = setOf('input select textarea img svg canvas video audio iframe frame progress meter');

/** @param {Element} el @returns {DOMRect[]} */
export function rectsOf(el) {
  const range = new Range();
  range.selectNodeContents(el);
  const sized = (/** @type {DOMRectList} */ list) => [...list].filter((r) => r.width >= 1 && r.height >= 1).slice(0, 3);
  const own = sized(el.getClientRects());
  return own.length ? own : sized(range.getClientRects());
}

/** @param {Element} el @param {string} description @returns {any} */
export function symbolPart(el, description) {
  const key = Object.getOwnPropertySymbols(el).find((symbol) => symbol.description === description);
  return key && /** @type {any} */ (el)[key];
}

/** @typedef {{x: number, y: number, w: number, h: number}} Box */

/** @param {DOMRect} r @returns {Box} */
export function boxOf(r) {
  return { x: Math.round(r.x), y: Math.round(r.y), w: Math.round(r.width), h: Math.round(r.height) };
}
