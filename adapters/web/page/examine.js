// Runs the page checks. Each is the default export of a file in internal/rules, beside its rule.

import { allRoots, holds, openModal } from './dom.js';
import { contentOf, describeFlawed, identityOf } from './identity.js';
import { elementOf } from './refs.js';
import { kindOf, survey, WEBPACK_OVERLAY } from './survey.js';
import { MAX_TEXT } from './text.js';
/** @import { Item } from './survey.js' */
/** @import { Suspect } from './suspects.js' */

/** @typedef {{el: Element, what: string, key?: string, other?: string, lasting?: boolean, excuse?: string, mild?: boolean, ink?: object, svg?: string,
 *   suspects?: () => Suspect[], also?: Element, place?: Element}} Sighting
 * what: the end of a sentence about el; key: what tells this cause from others, if not el's kind; other: text that
 * what ends by quoting; lasting: a fault only if it stays; excuse: why it is no fault; mild: it may well be
 * meant; ink, svg: what the adapter needs to confirm it; suspects: the styles
 * that may cause it; also: the other element at fault; place: where content should come once a wait ends */
/** @typedef {{rule: string, layout?: boolean, yieldsTo?: string[], find: (items: Item[], taken: Set<Element>) => Sighting[]}} Check
 * layout: it depends on the viewport's width; taken: the elements whose fault has been named by a check that this one
 * yields to */

const MOST_FLAWS = 40;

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

/** @param {Check[]} checks @returns {Check[]} each after those that it yields to */
function inOrder(checks) {
  /** @type {(check: Check) => number} */
  const depth = (check) => Math.max(0, ...checks.filter(({ rule }) => check.yieldsTo?.includes(rule)).map((other) => depth(other) + 1));
  return checks.toSorted((a, b) => depth(a) - depth(b));
}

/** @param {Check[]} checks @param {{layoutOnly?: boolean, breakpoints?: boolean, watch?: number}} options watch: a ref whose flaws are to be marked
 * @returns {{flaws: object[], breakpoints: number[], dialog: string, buildError?: string}} */
export function examine(checks, options) {
  const buildError = overlayText();
  if (buildError) return { flaws: [], breakpoints: [], dialog: '', buildError };
  const items = survey();
  const watched = options.watch ? elementOf(options.watch) : null;
  /** @type {Map<string, {count: number} & Record<string, unknown>>} */
  const flaws = new Map();
  /** @type {Set<Element>} */
  const taken = new Set();
  for (const { rule, layout, find } of items.length ? inOrder(checks) : []) {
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

