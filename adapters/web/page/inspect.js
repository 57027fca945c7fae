// Whether a pointer can reach an element as the page stands, and if not, why. Nothing here scrolls or focuses.

import { reaches } from './aim.js';
import { tagOf } from './describe.js';
import { ancestorsOf, closest, elementAt, holds, inViewport, isRoot, parentOf, queryAll, rectsOf, showsOnApproach, standInFor } from './dom.js';
import { describeFound, meantBy } from './find.js';
import { describeFlawed } from './identity.js';
import { mustElement } from './refs.js';
import { isDisabled } from './roles.js';
import { hiderAt } from './sight.js';
import { intersect } from './survey.js';
import { suspect } from './suspects.js';
import { lookOnly, MAX_TEXT } from './text.js';
import { isSecret } from './values.js';
/** @import { Suspect } from './suspects.js' */

const TELLING_STYLES = ('display position z-index width height margin padding overflow visibility opacity pointer-events cursor transform ' +
  'color background-color font-size font-weight line-height white-space').split(' ');
const GRID = [0.5, 0.1, 0.3, 0.7, 0.9];
const CONTEXT_MAKERS = ['transform', 'translate', 'rotate', 'scale', 'perspective', 'filter', 'backdrop-filter', 'clip-path', 'mask-image'];

/** @typedef {{cause: string, explanation: string, suspects?: Suspect[], blocker?: object}} Diagnosis */
/** @typedef {{el: Element, property: string, element: string, zIndex: string, because: string}} Layer */

/** @param {Element} el @param {string} [pseudo] @returns {Layer[]} el's stacking context, if it makes one */
function layerOf(el, pseudo) {
  const style = getComputedStyle(el, pseudo && `::${pseudo}`);
  const parent = parentOf(el);
  const placed = style.position !== 'static' || (parent !== null && /flex|grid/.test(getComputedStyle(parent).display));
  const zIndex = placed ? style.zIndex : 'auto';
  const property = CONTEXT_MAKERS.find((name) => style.getPropertyValue(name) !== 'none') ?? Object.entries({
    opacity: style.opacity !== '1', isolation: style.isolation === 'isolate', 'mix-blend-mode': style.mixBlendMode !== 'normal',
    'will-change': /transform|opacity|filter/.test(style.willChange), contain: /paint|layout|strict|content/.test(style.contain),
    'z-index': zIndex !== 'auto', position: /fixed|sticky/.test(style.position),
  }).find(([, makes]) => makes)?.[0];
  const element = tagOf(el) + (pseudo ? `::${pseudo}` : '');
  if (el.matches(':modal, :popover-open')) return [{ el, property: 'display', element, zIndex: 'top layer', because: 'the top layer' }];
  return property && parent ? [{ el, property, element, zIndex, because: `${property}: ${style.getPropertyValue(property)}` }] : [];
}

/** @param {Layer[]} layers @returns {object[]} */
function told(layers) {
  return layers.map(({ element, zIndex, because }) => ({ element, zIndex, because }));
}

/** @param {Element} el @param {Element} hit @param {number} x @param {number} y @returns {Diagnosis} */
function occlusion(el, hit, x, y) {
  const r = hit.getBoundingClientRect();
  const byOwnBox = !holds(hit, el) && x >= r.left && x <= r.right && y >= r.top && y <= r.bottom;
  const pseudo = byOwnBox ? undefined : ['after', 'before'].find((name) => getComputedStyle(hit, `::${name}`).content !== 'none');
  const chain = (/** @type {Element} */ from) => [...ancestorsOf(from), from].filter((a) => !holds(a, el) || !holds(a, hit)).flatMap((a) => layerOf(a));
  const [over, under] = [[...chain(hit), ...(pseudo ? layerOf(hit, pseudo) : [])], chain(el)];
  const name = tagOf(hit) + (pseudo ? `::${pseudo}` : '');
  const rank = (/** @type {Layer | undefined} */ layer, /** @type {string} */ otherwise) => (layer ? `${layer.element} (z-index: ${layer.zIndex})` : otherwise);
  const level = (/** @type {Layer | undefined} */ layer) => Number(layer?.zIndex) || 0;
  const trapped = under.slice(1).find((layer) => level(layer) > level(over[0]));
  let explanation = `${name} lies over it: ${rank(over[0], 'the blocker')} is painted above ${rank(under[0], 'the element')}`;
  if (level(over[0]) === level(under[0]) && over[0]?.zIndex !== 'top layer') explanation += ', as it is positioned or comes later at the same level';
  if (trapped) explanation += `. The z-index: ${trapped.zIndex} of ${trapped.element} counts only inside ${under[0].element}, which is a stacking context because of ${under[0].because}`;
  const floats = (/** @type {Element} */ a) => !holds(a, el) && getComputedStyle(a).position !== 'static';
  const cover = pseudo ? hit : over[0]?.el ?? closest(hit, floats) ?? hit;
  return {
    cause: 'FOREIGN_OCCLUSION', explanation,
    suspects: [...(trapped || level(under[0]) < 0 ? [suspect(under[0].el, under[0].property)] : []), suspect(cover, 'z-index position margin-top', pseudo)],
    blocker: { node: describeFlawed(hit), pseudo, over: told(over), under: told(under) },
  };
}

/** @param {Element} el @returns {Diagnosis | undefined} why no part of el can be hit, wherever it is */
function diagnoseState(el) {
  const because = (/** @type {string} */ cause, /** @type {string} */ property, /** @type {(style: CSSStyleDeclaration, a: Element) => boolean} */ test) => {
    const from = [...ancestorsOf(el), el].find((a) => test(getComputedStyle(a), a));
    return from && { cause, explanation: `${tagOf(from)} has ${property}: ${getComputedStyle(from).getPropertyValue(property)}`, suspects: [suspect(from, property)] };
  };
  const own = getComputedStyle(el);
  const hidden = because('HIDDEN', 'display', (style) => style.display === 'none') ??
    because('HIDDEN', 'visibility', (style) => own.visibility !== 'visible' && style.visibility !== 'visible') ??
    because('HIDDEN', 'opacity', (style, a) => style.opacity === '0' && !showsOnApproach(a, style));
  if (hidden) return hidden;
  if (own.display !== 'contents' && !el.checkVisibility()) return { cause: 'HIDDEN', explanation: 'it is inside something that is closed or not rendered' };
  const { width, height } = el.getBoundingClientRect();
  if (!rectsOf(el).length || ((width < 1 || height < 1) && own.overflowX !== 'visible')) {
    return { cause: 'ZERO_SIZE', explanation: `it measures ${Math.round(width)}x${Math.round(height)} px`, suspects: [suspect(el, width < 1 ? 'width max-width transform' : 'height max-height')] };
  }
  if (isDisabled(el)) return { cause: 'DISABLED', explanation: el.matches(':disabled') ? 'it is disabled' : 'it is marked aria-disabled' };
  const inert = closest(el, (a) => a.hasAttribute('inert'));
  const modal = queryAll('dialog:modal').at(-1);
  if (inert) return { cause: 'INERT', explanation: `${tagOf(inert)} has the inert attribute` };
  if (modal && !holds(modal, el)) return { cause: 'INERT', explanation: `the modal ${tagOf(modal)} is open`, blocker: { node: describeFlawed(modal), over: told(layerOf(modal)) } };
  return own.pointerEvents === 'none' ? because('POINTER_EVENTS_NONE', 'pointer-events', (style) => style.pointerEvents === 'none') : undefined;
}

/** @param {Element} el @param {number} x @param {number} y @returns {(() => Diagnosis) | boolean} true if the point is reached, and false if it is not on el */
function diagnosePoint(el, x, y) {
  const hit = elementAt(x, y);
  if (hit && reaches(el, hit)) {
    const hider = hiderAt(el, x, y);
    return hider ? () => occlusion(el, hider, x, y) : true;
  }
  if (/** @type {Document} */ (el.getRootNode()).elementsFromPoint(x, y).some((a) => holds(el, a)) && hit) return () => occlusion(el, hit, x, y);
  const cutter = closest(parentOf(el), (a) => {
    const r = a.getBoundingClientRect();
    return !isRoot(a) && getComputedStyle(a).overflow !== 'visible' && (x < r.left || x > r.right || y < r.top || y > r.bottom);
  });
  if (cutter && /auto|scroll/.test(getComputedStyle(cutter).overflow)) return () => ({ cause: 'OFFSCREEN', explanation: `it is scrolled out of view in ${tagOf(cutter)}` });
  if (cutter) return () => ({ cause: 'CLIPPED', explanation: `${tagOf(cutter)} cuts it off with overflow: ${getComputedStyle(cutter).overflow}`, suspects: [suspect(cutter, 'overflow-y overflow-x')] });
  if (!hit) return () => ({ cause: 'OFFSCREEN', explanation: 'it is outside the viewport', suspects: [suspect(el, 'left top transform')] });
  const shaped = closest(el, (a) => getComputedStyle(a).clipPath !== 'none' || getComputedStyle(a).clip !== 'auto');
  return shaped ? () => ({ cause: 'CLIPPED', explanation: `${tagOf(shaped)} cuts it off with a clip`, suspects: [suspect(shaped, 'clip-path clip')] }) : false;
}

/** @param {Element} el @returns {Diagnosis & {reachable: number}} */
function diagnose(el) {
  const state = diagnoseState(el);
  if (state) return { ...state, reachable: 0 };
  // Of something larger than the window, what is in the window is its surface.
  const surfaces = rectsOf(el).map((r) => (inViewport(r) && (r.height > innerHeight || r.width > innerWidth) ? intersect(r, new DOMRect(0, 0, innerWidth, innerHeight)) : r));
  const points = surfaces.flatMap((r) => GRID.flatMap((fy) => GRID.map((fx) => diagnosePoint(el, r.left + (r.right - r.left) * fx, r.top + (r.bottom - r.top) * fy)))).filter(Boolean);
  const missed = points.filter((point) => typeof point === 'function');
  const reachable = Math.round(100 * (points.length - missed.length) / Math.max(points.length, 1)) / 100;
  if (!points.length) return { cause: 'CLIPPED', explanation: 'no point of its box is on it', reachable };
  if (!missed.length) return { cause: 'NONE', explanation: 'a pointer reaches all of it', reachable };
  const first = missed[0]();
  if (points[0] !== true || reachable < 0.5) return { ...first, reachable };
  return { cause: 'NONE', explanation: `a pointer reaches its middle and most of it; elsewhere, ${first.explanation}`, blocker: first.blocker, reachable };
}

/** A developer's pointer has left for the agent's window by the time that they ask, so the extension notes where it last rested.
 * @returns {Element | undefined} */
function pointedAt() {
  const rested = /** @type {Element | undefined} */ (Reflect.get(globalThis, Symbol.for('uidebug.pointer'))?.element);
  const el = queryAll(':hover').at(-1) ?? (rested?.isConnected ? rested : undefined);
  return el && meantBy(el);
}

/** @param {{ref: number}} options @returns {object | undefined} undefined if the pointer is on nothing in this frame */
export function inspect({ ref }) {
  const el = ref ? mustElement(ref) : pointedAt();
  if (!el) return undefined;
  const style = getComputedStyle(el);
  const label = standInFor(el);
  return {
    node: describeFound(el, {}, undefined, false, true),
    styles: Object.fromEntries(TELLING_STYLES.map((name) => [name, style.getPropertyValue(name)])),
    attributes: Object.fromEntries([...el.attributes].slice(0, 30).filter((a) => a.name !== 'value' || !(isSecret(el) || lookOnly)).map((a) => [a.name, a.value.slice(0, MAX_TEXT)])),
    ...diagnose(label && diagnoseState(el)?.cause.match(/HIDDEN|ZERO_SIZE/) ? label : el),
  };
}

/** What keeps a pointer from a point of a frame, in the document around it.
 * @param {{ref: number, at: {x: number, y: number}}} options @returns {object} nothing, if the point is reached */
export function inspectFrame({ ref, at }) {
  const el = mustElement(ref);
  const point = diagnosePoint(el, at.x, at.y);
  const diagnosis = diagnoseState(el) ?? (typeof point === 'function' ? point() : undefined);
  return diagnosis ? { ...diagnosis, explanation: `of its frame, ${diagnosis.explanation}`, reachable: 0 } : {};
}
