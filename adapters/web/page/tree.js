// The tree of one frame. Cost follows what is near the viewport, not the size of the page.

import { contrastOf } from './color.js';
import { describe, testIdOf } from './describe.js';
import { ancestorsOf, boxOf, childrenOf, hidesAll, holds, inViewport, isElement, isInline, isShown, OPAQUE_TAGS, openModal, parentOf, rootOf, scrollAxes, setOf, standInFor } from './dom.js';
import { CARRIER, hasEditContext, surfaceOf } from './faces.js';
import { identityOf } from './identity.js';
import { elementOf, mustElement, nodeOf, refOf, Refusal } from './refs.js';
import { CELL_ROLES, CONTROL_ROLES, CONTROLS, isClickable, isEditingHost, NAMED_BY_CONTENT, roleOf, takesText } from './roles.js';
import { MAX_TEXT, shownText, squeeze } from './text.js';
/** @import { UINode } from './describe.js' */

/** A container with more children than this shows only those near the viewport. */
const LONG_LIST = 120;
/** Past this many nodes, whatever is far from the viewport is folded. */
const PLENTY = 1200;
const QUIET_ROLES = setOf('paragraph rowgroup caption term definition blockquote separator figure document');

/** @typedef {{root?: number, unfolded?: boolean, from?: number, limit?: number, contrast?: boolean, identities?: boolean}} TreeQuery */
/** @typedef {{depth: number, mute: boolean, visible: boolean, inControl: boolean}} Place */

class TreeWalk {
  /** @param {TreeQuery} query */
  constructor(query) {
    this.query = query;
    /** @type {UINode[]} */
    this.nodes = [];
    this.next = 0;
    this.start = query.from ? nodeOf(query.from) : undefined;
    this.aboveStart = new Set(this.start ? ancestorsOf(this.start) : []);
    /** @type {{text: string, first: Text, depth: number} | undefined} the text that is being gathered into one line */
    this.run = undefined;
    this.gap = '';
    this.modal = openModal();
    /** Set when an element may hide a closed shadow root that only the protocol can reach. */
    this.suspectsRoots = false;
  }

  /** @param {UINode} node */
  emit(node) {
    if (this.query.limit && this.nodes.length >= this.query.limit) this.next ||= node.ref;
    else this.nodes.push(node);
    const el = this.query.identities && this.nodes.length <= 300 && node.role !== 'fold' && elementOf(node.ref);
    if (el) node.identity = identityOf(el);
  }

  /** @param {Text} node @param {Place} place */
  text(node, place) {
    if (place.mute || !place.visible) return;
    if (this.run) {
      if (this.run.text.length < MAX_TEXT) this.run.text += /\S/.test(node.data) ? this.gap + node.data : ' ';
    } else if (/\S/.test(node.data)) {
      this.run = { text: node.data, first: node, depth: place.depth };
    }
    if (/\S/.test(node.data)) this.gap = '';
  }

  flush() {
    const run = this.run;
    this.run = undefined;
    this.gap = '';
    if (!run) return;
    const text = squeeze(run.text).slice(0, MAX_TEXT);
    const last = this.nodes.at(-1);
    const holder = /** @type {Element} */ (parentOf(run.first));
    const contrast = this.query.contrast ? contrastOf(holder)?.ratio : undefined;
    if (last?.depth === run.depth - 1 && !last.text && !last.value && !this.next) {
      if (last.name !== text) last.text = text;
      if (contrast) last.contrast = contrast;
      return;
    }
    const range = new Range();
    range.selectNode(run.first);
    this.emit({ ref: refOf(run.first), role: 'text', depth: run.depth, text, box: boxOf(range.getBoundingClientRect()), ...(contrast && { contrast }) });
  }

  /** @param {Element} parent @param {Place} place */
  children(parent, place) {
    const all = childrenOf(parent);
    const long = (rootOf(parent) ?? parent).childElementCount > LONG_LIST;
    /** @type {UINode | undefined} */
    let fold;
    let farBelow = 0;
    for (let i = 0; i < all.length && !this.next; i++) {
      const child = all[i];
      if (child === this.start) this.start = undefined;
      if (this.start && !(isElement(child) && this.aboveStart.has(child))) continue;
      if (child.nodeType === 3 && !fold) this.text(/** @type {Text} */ (child), place);
      if (!isElement(child)) continue;
      if (!this.query.unfolded && (long || this.nodes.length > PLENTY)) {
        // Deep into a list that runs down the page, the rest is further still. Its last few are often a dialog.
        const r = farBelow > 50 && i < all.length - 20 ? undefined : child.getBoundingClientRect();
        if (!r || ((r.width || r.height) && !inViewport(r, innerHeight / 2))) {
          if (r && r.top > innerHeight) farBelow++;
          fold ??= this.fold(child, place);
          fold.folded++;
          continue;
        }
        if (r.width || r.height) fold = undefined;
      }
      this.element(child, place);
    }
  }

  /** @param {Element} first @param {Place} place @returns {UINode} */
  fold(first, place) {
    this.flush();
    const node = { ref: refOf(first), role: 'fold', depth: place.depth, name: roleOf(first), folded: 0, box: boxOf(first.getBoundingClientRect()) };
    this.emit(node);
    return node;
  }

  /** The role under which el gets a line of its own, or ''.
   * @param {Element} el @param {CSSStyleDeclaration} style @param {Place} place @returns {string} */
  lineRole(el, style, place) {
    const role = roleOf(el);
    if (CONTROL_ROLES.has(role) || role === 'iframe') return role;
    if (!place.inControl && isClickable(el, style)) return 'clickable';
    if (place.mute) return '';
    if (testIdOf(el)) return role || 'group';
    if (role && !QUIET_ROLES.has(role) && !CELL_ROLES.has(role)) return role;
    return this.scrolls(el, style) ? 'scrollable' : '';
  }

  /** @param {Element} el @param {CSSStyleDeclaration} style @returns {boolean} */
  scrolls(el, style) {
    const axes = scrollAxes(el, style);
    return (axes.x || axes.y) && el !== document.documentElement && !OPAQUE_TAGS.has(el.localName);
  }

  /** @param {Element} el @param {Place} outer */
  element(el, outer) {
    const style = getComputedStyle(el);
    const place = { ...outer, visible: style.visibility === 'visible' };
    const hidden = hidesAll(el, style);
    if ((hidden || !place.visible) && el instanceof HTMLInputElement) return this.hiddenInput(el, place);
    if (takesText(el) && el.matches(CARRIER)) return undefined;
    if (hidden) return surfaceOf(el) ? this.line(el, roleOf(el), style, place) : undefined;
    if (el.localName.includes('-') ? !rootOf(el) : el.localName === 'div' && !el.firstChild && el.clientHeight > 0 && !rootOf(el)) this.suspectsRoots = true;
    if (el instanceof HTMLLabelElement && el.control && (isShown(el.control) || standInFor(el.control))) place.mute = place.inControl = true;

    const role = place.visible ? this.lineRole(el, style, outer) : '';
    if (role) return this.line(el, role, style, place);
    const cell = CELL_ROLES.has(roleOf(el));
    const block = !cell && !style.display.startsWith('inline') && !isInline(style) && !this.flowsInRow(el);
    if (block) this.flush();
    if (cell) this.gap += ' | ';
    else if (!isInline(style) || el.localName === 'br') this.gap ||= ' ';
    if (el.localName === 'svg' || !OPAQUE_TAGS.has(el.localName)) this.children(el, place);
    if (block) this.flush();
    else if (!cell && !isInline(style)) this.gap ||= ' ';
    return undefined;
  }

  /** Spans that a flex row or a table cell lays side by side read as one line.
   * @param {Element} el @returns {boolean} */
  flowsInRow(el) {
    return el.matches('span, b, strong, em, i, small, time, td > *');
  }

  /** @param {HTMLInputElement} el @param {Place} place */
  hiddenInput(el, place) {
    const label = standInFor(el);
    if (!label && el.type !== 'file') return;
    this.flush();
    const node = describe(el, roleOf(el));
    this.emit({ ...node, depth: place.depth, ...(label ? { box: boxOf(label.getBoundingClientRect()) } : { hidden: true }) });
  }

  /** @param {Element} el @param {string} role @param {CSSStyleDeclaration} style @param {Place} place */
  line(el, role, style, place) {
    this.flush();
    // A clickable card is a container. Only a small one reads as a single control.
    const card = role === 'clickable' && (el.querySelector(CONTROLS) !== null || (el.textContent ?? '').length > 200);
    const node = describe(el, card ? 'group' : role);
    if (card) Object.assign(node, { role, control: true });
    node.depth = place.depth;
    if (this.scrolls(el, style)) node.scrollable = true;
    if (node.control && this.modal && !holds(this.modal, el)) node.inert = true;
    const summed = (NAMED_BY_CONTENT.has(role) || role === 'clickable' || role === 'combobox') && !card;
    if (summed && !takesText(el) && role !== 'combobox' && el.matches('[aria-label], [aria-labelledby]')) {
      const text = shownText(el).slice(0, MAX_TEXT);
      if (text && text !== node.name) node.text = text;
    }
    if (this.query.contrast && summed) node.contrast = contrastOf(el)?.ratio ?? 0;
    this.emit(node);
    if (OPAQUE_TAGS.has(el.localName) || isEditingHost(el) || hasEditContext(el)) return;
    this.children(el, { depth: place.depth + 1, mute: summed, visible: true, inControl: place.inControl || (Boolean(node.control) && !card && role !== 'listbox') });
    this.flush();
    const bare = !node.name && !node.text && !node.control && !node.testId && !node.value;
    if (bare && this.nodes.at(-1) === node && role !== 'progressbar') this.nodes.pop();
  }
}

/** @param {TreeQuery} query @returns {{nodes: UINode[], next: number, suspectsRoots: boolean}} */
export function tree(query) {
  const walk = new TreeWalk(query);
  const root = query.root ? mustElement(query.root) : document.body ?? document.documentElement;
  if (query.from && !walk.start) throw new Refusal('stale', '');
  if (walk.start === root) walk.start = undefined;
  if (root) walk.element(root, { depth: 0, mute: false, visible: true, inControl: false });
  walk.flush();
  return { nodes: walk.nodes, next: walk.next, suspectsRoots: walk.suspectsRoots };
}
