// Runs the page checks. Each is the default export of a file in internal/rules, beside its rule.

import { holds, openModal } from './dom.js';
import { contentOf, describeFlawed, identityOf } from './identity.js';
import { elementOf, refOf, selectorOf } from './refs.js';
import { stanceIfSound } from './relations.js';
import { sheetFacts } from './sheets.js';
import { kindOf, survey, WEBPACK_OVERLAY } from './survey.js';
import { allText, MAX_TEXT, squeeze } from './text.js';
/** @import { Relation } from './relations.js' */
/** @import { Item } from './survey.js' */
/** @import { Suspect } from './suspects.js' */

/** @typedef {{el: Element, what: string, key?: string, other?: string, lasting?: boolean, excuse?: string, mild?: boolean, sentence?: string, ink?: object, svg?: string,
 *   suspects?: () => Suspect[], also?: Element, place?: Element, relation?: Relation}} Sighting
 * what: the end of a sentence about el; key: what tells this cause from others, if not el's kind; other: text that
 * what ends by quoting; lasting: a fault only if it stays; excuse: why it is no fault; mild: it may well be
 * meant; ink, svg: what the adapter needs to confirm it; suspects: the styles
 * that may cause it; also: the other element at fault; place: where content should come once a wait ends;
 * relation: what is broken, if that is a fault only where other widths show it to be */
/** @typedef {{rule: string, layout?: boolean, relates?: boolean, yieldsTo?: string[], find: (items: Item[], taken: Set<Element>, pattern: string) => Sighting[]}} Check
 * layout: it depends on the viewport's width; relates: its sightings are relations, and it runs last, when asked for;
 * taken: the elements whose fault has been named by a check that this one yields to */

/** So many of a rule's flaws are told in full. Further ones are only named. */
const MOST_FLAWS = 40;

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
  return checks.toSorted((a, b) => Number(a.relates ?? 0) - Number(b.relates ?? 0) || depth(a) - depth(b));
}

/** @param {Check[]} checks @param {{layoutOnly?: boolean, breakpoints?: boolean, relations?: boolean, pair?: Relation, watch?: number, patterns: Record<string, string>}} options watch: a ref whose flaws are to be marked
 * @returns {{flaws: object[], breakpoints: number[], dialog: string, asksLogin?: boolean, elements?: number, dark?: boolean, buildError?: string, stance?: string}} */
export function examine(checks, options) {
  const buildError = overlayText();
  if (buildError) return { flaws: [], breakpoints: [], dialog: '', buildError };
  const items = survey();
  if (options.pair) return { flaws: [], breakpoints: [], dialog: '', stance: stanceIfSound(options.pair, items) };
  const watched = options.watch ? elementOf(options.watch) : null;
  /** @type {Map<string, {count: number} & Record<string, unknown>>} */
  const flaws = new Map();
  /** @type {Set<Element>} */
  const taken = new Set();
  for (const { rule, layout, find } of items.length ? inOrder(checks.filter(({ relates }) => options.relations || !relates)) : []) {
    let told = 0;
    for (const { el, key = kindOf(el), suspects, also, place, ...facts } of layout || !options.layoutOnly ? find(items, taken, options.patterns[rule]) : []) {
      const id = `${rule} ${key} ${facts.relation ? '' : facts.excuse} ${facts.mild} ${facts.sentence?.replace(/\d+/g, '')}`;
      const known = flaws.get(id);
      const onWatched = watched !== null && ((facts.relation ? el === watched : holds(watched, el)) || also === watched);
      if (facts.relation && !onWatched && [...taken].some((named) => holds(el, named) || (also && holds(also, named)))) facts.excuse = 'another finding tells of it';
      if (known) known.count++;
      // The watched element is described in place of an earlier look-alike, so that its own pixels decide.
      if (known && (!onWatched || known.watched)) continue;
      if (!onWatched && (facts.excuse || told++ >= MOST_FLAWS)) {
        flaws.set(id, { rule, key, count: 1, layout, surplus: true, node: { ref: refOf(el), role: 'text', text: squeeze(allText(el).slice(0, 200)), selector: selectorOf(el) }, ...facts });
        continue;
      }
      flaws.set(id, {
        rule, key, count: known?.count ?? 1, layout, node: describeFlawed(el), watched: onWatched, suspects: suspects?.(), ...facts,
        ...(place && { place: identityOf(place), placeContent: contentOf(place) - contentOf(el) }),
      });
    }
  }
  const modal = openModal();
  const asksLogin = items.some(({ el, visible }) => visible && el instanceof HTMLInputElement && el.type === 'password');
  const sheets = options.breakpoints ? sheetFacts() : undefined;
  return {
    flaws: [...flaws.values()], breakpoints: sheets?.widths ?? [], dialog: modal ? kindOf(modal) : '', asksLogin,
    // A survey samples long lists, and the document does not count what is in shadow roots.
    elements: Math.max(items.length, document.getElementsByTagName('*').length),
    dark: sheets?.dark || items[0]?.style.colorScheme.includes('light dark'),
  };
}

