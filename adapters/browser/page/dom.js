// The page as it is drawn: through shadow roots and slots, with what is hidden told from what is shown.

/** @type {WeakMap<Element, ShadowRoot>} */
const closedRoots = new WeakMap();
/** @type {Set<WeakRef<ShadowRoot>>} */
const shadowRoots = new Set();
/** @type {WeakSet<ShadowRoot>} */
const knownRoots = new WeakSet();

/** @param {ShadowRoot} root */
function addRoot(root) {
  if (knownRoots.has(root)) return;
  knownRoots.add(root);
  shadowRoots.add(new WeakRef(root));
  if (root.mode === 'closed') closedRoots.set(root.host, root);
  watchRoot(root);
}

/** @param {Element} el @returns {ShadowRoot | undefined} */
function rootOf(el) {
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
function allRoots() {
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
function queryAll(selector) {
  return allRoots().flatMap((root) => [...root.querySelectorAll(selector)]);
}

/** @param {Node} node @returns {node is Element} */
function isElement(node) {
  return node.nodeType === 1;
}

/** @param {Element} el @returns {ArrayLike<Node> & Iterable<Node>} */
function childrenOf(el) {
  const root = rootOf(el);
  if (root) return root.childNodes;
  if (el instanceof HTMLSlotElement && el.assignedNodes().length) return el.assignedNodes();
  if (el instanceof HTMLDetailsElement && !el.open) return [...el.children].filter((c) => c.localName === 'summary');
  return el.childNodes;
}

/** @param {Node} node @returns {Element | null} */
function parentOf(node) {
  const parent = node.parentNode;
  if (parent instanceof ShadowRoot) return parent.host;
  if (!parent || !isElement(parent)) return null;
  const slots = rootOf(parent)?.querySelectorAll('slot') ?? [];
  return [...slots].find((slot) => slot.assignedNodes().includes(node)) ?? parent;
}

/** @param {Node | null} from @param {(el: Element) => unknown} test @returns {Element | null} */
function closest(from, test) {
  for (let node = from; node; node = parentOf(node)) if (isElement(node) && test(node)) return node;
  return null;
}

/** @param {Element} outer @param {Node | null} inner @returns {boolean} */
function holds(outer, inner) {
  return closest(inner, (el) => el === outer) !== null;
}

/** @param {Node} node @returns {Element[]} outermost first */
function ancestorsOf(node) {
  const all = [];
  for (let el = parentOf(node); el; el = parentOf(el)) all.unshift(el);
  return all;
}

const NEVER_SHOWN = new Set(['script', 'style', 'template', 'noscript', 'head', 'title', 'desc', 'defs', 'datalist']);

/** Reports whether nothing in el can be seen, whatever its children say.
 * @param {Element} el @param {CSSStyleDeclaration} style @returns {boolean} */
function hidesAll(el, style) {
  if (style.display === 'none' || style.contentVisibility === 'hidden' || NEVER_SHOWN.has(el.localName)) return true;
  if (style.opacity === '0') return !showsOnApproach(el, style);
  if (style.overflowY === 'visible' && style.overflowX === 'visible') return false;
  if (style.display === 'inline' || style.display === 'contents' || !(el instanceof HTMLElement)) return false;
  if (el === document.body || el === document.documentElement) return false;
  return (el.offsetHeight === 0 || el.offsetWidth === 0) && !holdsEscapee(el, style);
}

/** A clear field lies over its drawn stand-in, and is what the user really operates.
 * @param {Element} el @param {CSSStyleDeclaration} style @returns {boolean} */
function showsOnApproach(el, style) {
  return el.matches('input, select, textarea') && style.pointerEvents !== 'none';
}

/** A collapsed box does not clip children that are positioned against something outside it.
 * @param {Element} el @param {CSSStyleDeclaration} style @returns {boolean} */
function holdsEscapee(el, style) {
  return [...el.children].slice(0, 20).some((child) => {
    const { position } = getComputedStyle(child);
    return position === 'fixed' || (position === 'absolute' && style.position === 'static');
  });
}

/** @param {Element} el @returns {boolean} */
function isShown(el) {
  if (el instanceof HTMLOptionElement) {
    const list = el.closest('select');
    return list !== null && isShown(list);
  }
  const style = getComputedStyle(el);
  if (style.visibility !== 'visible' || (style.display !== 'contents' && !el.checkVisibility())) return false;
  return !closest(el, (a) => hidesAll(a, getComputedStyle(a)));
}

/** A styled checkbox or file picker hides its input and shows a label.
 * @param {Element} el @returns {Element | undefined} */
function standInFor(el) {
  if (!(el instanceof HTMLInputElement) || !['checkbox', 'radio', 'file'].includes(el.type)) return undefined;
  return [...(el.labels ?? [])].find(isShown);
}

/** @param {string} text @returns {string} */
function squeeze(text) {
  return text.replace(/\s+/g, ' ').trim();
}

/** @param {CSSStyleDeclaration} style @returns {boolean} */
function isInline(style) {
  return style.display === 'inline' || style.display === 'contents';
}

/** The text that a person sees in el.
 * @param {Element} el @param {string} [lineBreak] what stands between blocks
 * @returns {string} */
function shownText(el, lineBreak = ' ') {
  let out = '';
  /** @param {Element} parent @param {boolean} visible */
  const visit = (parent, visible) => {
    if (parent.matches('select, textarea, iframe, canvas, video, audio') || (lookOnly && isWritten(parent))) return;
    for (const child of childrenOf(parent)) {
      if (!isElement(child)) {
        if (visible && child.nodeType === 3) out += /** @type {Text} */ (child).data.replace(/\s+/g, ' ');
        continue;
      }
      const style = getComputedStyle(child);
      if (hidesAll(child, style)) continue;
      let gap = /^(inline|table-cell)/.test(style.display) ? ' ' : lineBreak;
      if (isInline(style)) gap = child.localName === 'br' ? lineBreak : '';
      out += gap;
      visit(child, style.visibility === 'visible');
      out += gap;
    }
  };
  visit(el, getComputedStyle(el).visibility === 'visible');
  return out.replace(/ +/g, ' ').replace(/ ?\n\s*/g, '\n').trim();
}

/** @returns {Element | null} */
function focusedElement() {
  let el = document.activeElement;
  for (let inner = el; inner; inner = rootOf(inner)?.activeElement ?? null) el = inner;
  return el;
}

/** @param {number} x @param {number} y @returns {Element | null} */
function elementAt(x, y) {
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
function openModal() {
  const onScreen = (/** @type {Element} */ el) => isShown(el) && inViewport(el.getBoundingClientRect());
  return queryAll('dialog:modal, [aria-modal=true]').findLast(onScreen);
}

/** @param {DOMRect} r @param {number} [margin] @returns {boolean} */
function inViewport(r, margin = 0) {
  return r.bottom > -margin && r.top < innerHeight + margin && r.right > -margin && r.left < innerWidth + margin;
}

/** @param {Element} el @param {CSSStyleDeclaration} style @returns {{x: boolean, y: boolean}} */
function scrollAxes(el, style) {
  return {
    x: /auto|scroll/.test(style.overflowX) && el.scrollWidth > el.clientWidth + 1,
    y: /auto|scroll/.test(style.overflowY) && el.scrollHeight > el.clientHeight + 1,
  };
}
