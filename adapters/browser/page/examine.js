// Runs the page checks, and brings what they find into view to be photographed. Each rule is a file in checks/.

/** @typedef {{el: Element, what: string, key?: string, other?: string, lasting?: boolean, excuse?: string, mild?: boolean, ink?: object, svg?: string,
 *   suspects?: () => Suspect[], also?: Element, place?: Element}} Sighting
 * what: the end of a sentence about el; key: what tells this cause from others, if not el's kind; other: text that
 * what ends by quoting; lasting: a fault only if it stays; excuse: why it is no fault; mild: it may well be
 * meant; ink, svg: what the adapter needs to confirm it; suspects: the styles
 * that may cause it; also: the other element at fault; place: where content should come once a wait ends */
/** @typedef {{rule: string, layout?: boolean, find: (items: Item[], taken: Set<Element>) => Sighting[]}} Check
 * layout: it depends on the viewport's width; taken: elements whose layout fault an earlier check has named */

/** @type {Check[]} */
const CHECKS = [];
const MOST_FLAWS = 40;

/** @param {Element} el @returns {UINode} */
function describeFlawed(el) {
  const node = describe(el, roleOf(el) || 'text');
  if (!CONTROL_ROLES.has(node.role) && node.role !== 'img') node.role = 'text';
  if (!takesText(el) && !isRoot(el)) node.text = (el.getElementsByTagName('*').length < 300 ? shownText(el) : squeeze(allText(el).slice(0, MAX_TEXT))).slice(0, MAX_TEXT);
  // An icon font's glyph is no name.
  for (const key of ['name', 'text']) if (!/[^\s\ue000-\uf8ff]/.test(node[key] ?? '')) delete node[key];
  return { ...node, selector: selectorOf(el), identity: identityOf(el) };
}

/** @returns {number[]} the widths at which the page's own style sheets change */
function breakpoints() {
  /** @type {Set<number>} */
  const widths = new Set();
  /** @param {any} sheet a style sheet or a rule that holds rules */
  const read = (sheet) => {
    for (const [, size, unit] of /width/.test(sheet.media?.mediaText ?? '') ? sheet.media.mediaText.matchAll(/([\d.]+)(px|r?em)/g) : []) {
      widths.add(Math.round(Number(size) * (unit === 'px' ? 1 : 16)));
    }
    try {
      for (const rule of sheet.cssRules ?? []) read(rule.styleSheet ?? rule);
    } catch { /* Another origin's sheet cannot be read. */ }
  };
  for (const root of allRoots().slice(0, 200)) [...root.styleSheets, ...root.adoptedStyleSheets].forEach(read);
  return [...widths];
}

/** @returns {string} what the error overlay of Vite or webpack says, if one is up */
function overlayText() {
  const vite = document.querySelector('vite-error-overlay')?.shadowRoot;
  const webpack = /** @type {HTMLIFrameElement | null} */ (document.getElementById(WEBPACK_OVERLAY))?.contentDocument?.body?.innerText ?? '';
  const text = vite ? ['.file', '.message-body'].map((part) => vite.querySelector(part)?.textContent).join('\n') : /^Compiled with problems/.test(webpack) ? webpack : '';
  return text.slice(0, MAX_TEXT);
}

/** @param {{layoutOnly?: boolean, breakpoints?: boolean, watch?: number}} options watch: a ref whose flaws are to be marked
 * @returns {{flaws: object[], breakpoints: number[], dialog: string, buildError?: string}} */
function examine(options) {
  const buildError = overlayText();
  if (buildError) return { flaws: [], breakpoints: [], dialog: '', buildError };
  const items = survey();
  const watched = options.watch ? elementOf(options.watch) : null;
  /** @type {Map<string, {count: number} & Record<string, unknown>>} */
  const flaws = new Map();
  /** @type {Set<Element>} */
  const taken = new Set();
  for (const { rule, layout, find } of items.length ? CHECKS : []) {
    const distinct = { faults: 0, excused: 0 };
    for (const { el, key = kindOf(el), suspects, also, place, ...facts } of layout || !options.layoutOnly ? find(items, taken) : []) {
      const id = `${rule} ${key} ${facts.excuse ?? ''}`;
      const known = flaws.get(id);
      const onWatched = watched !== null && (holds(watched, el) || also === watched);
      if (known) known.count++;
      // The watched element is described in place of an earlier look-alike, so that its own pixels decide.
      if (known ? !onWatched || known.watched : distinct[facts.excuse ? 'excused' : 'faults']++ >= MOST_FLAWS && !onWatched) continue;
      flaws.set(id, {
        rule, key, count: known?.count ?? 1, layout, node: describeFlawed(el), watched: onWatched, suspects: suspects?.(), ...facts,
        ...(place && { place: identityOf(place), placeContent: contentOf(place) - contentOf(el) }),
      });
    }
  }
  const modal = openModal();
  return { flaws: [...flaws.values()], breakpoints: options.breakpoints ? breakpoints() : [], dialog: modal ? kindOf(modal) : '' };
}

/** @type {[Element, number, number][]} */
let keptScroll = [];

/** @param {number} ref */
function keepScroll(ref) {
  keptScroll = ancestorsOf(mustElement(ref)).map((el) => [el, el.scrollLeft, el.scrollTop]);
}

function restoreScroll() {
  for (const [el, left, top] of keptScroll.splice(0)) {
    if (el.scrollLeft !== left || el.scrollTop !== top) el.scrollTo({ left, top, behavior: 'instant' });
  }
}

/** @param {number} ref @returns {Promise<{box: Box, lines: Box[], covered: boolean}>} lines: those of its own text */
async function reveal(ref) {
  const el = mustElement(ref);
  const range = new Range();
  const lines = () => [...childrenOf(el)].filter((node) => node.nodeType === 3 && /\S/.test(node.nodeValue ?? '')).flatMap((node) => {
    range.selectNodeContents(node);
    return [...range.getClientRects()];
  }).slice(0, 10);
  const covered = () => {
    const r = lines()[0] ?? el.getBoundingClientRect();
    const hit = elementAt(r.left + Math.min(r.width / 2, 20), r.top + Math.min(r.height / 2, 20));
    return !hit || !(holds(el, hit) || holds(hit, el) || !isPainted(hit));
  };
  const { top, bottom, height } = el.getBoundingClientRect();
  if (!isRoot(el) && (covered() || top < 0 || (bottom > innerHeight && height < innerHeight) || window !== window.top)) {
    const { scrollX: x } = window;
    el.scrollIntoView({ block: height < innerHeight ? 'center' : 'start', inline: 'nearest', behavior: 'instant' });
    // Sideways, only what cannot be seen at all is worth a scroll: the edge that it crosses is often the fault.
    if (el.getBoundingClientRect().left + scrollX < x + innerWidth) scrollTo({ left: x, behavior: 'instant' });
    await nextPaint();
  }
  return { box: boxOf(el.getBoundingClientRect()), lines: lines().map(boxOf), covered: covered() };
}
