// What shadows and outlines do to the ground next to a text's letters.

import { contrastRatio, opacityOf, over, parseColor } from './color.js';
/** @import { RGBA } from './color.js' */

/** A letter's stem is about this part of the font's size, and a shadow within TIGHT of it reads as an outline. */
const STEM = 0.1;
const TIGHT = 0.3;

/** @param {CSSStyleDeclaration} style @returns {{color: RGBA, x: number, y: number, blur: number}[]} the topmost first */
function shadowsOf(style) {
  return [...style.textShadow.matchAll(/(\w+\([^)]*\)) (\S+)px (\S+)px (\S+)px/g)]
    .map(([, color, x, y, blur]) => ({ color: parseColor(color), x: Number(x), y: Number(y), blur: Number(blur) }));
}

/** @param {CSSStyleDeclaration} style @param {RGBA} ink @returns {boolean} whether a shadow or an outline draws the letters' shapes by itself */
export function hasEdge(style, ink) {
  const reach = TIGHT * parseFloat(style.fontSize);
  const standsOut = (/** @type {RGBA} */ edge, /** @type {number} */ least) => contrastRatio(over(edge, [ink[0], ink[1], ink[2], 1]), ink) >= least;
  return (parseFloat(style.webkitTextStrokeWidth) > 0 && standsOut(parseColor(style.webkitTextStrokeColor), 1.5)) ||
    shadowsOf(style).some(({ color, x, y, blur }) => (x || y || blur) && Math.max(Math.abs(x), Math.abs(y), blur) <= reach && standsOut(color, 3));
}

/** The part of a blurred edge's colour that is found so far inside it. The logistic curve is within 1% of the Gaussian's.
 * @param {number} inside @param {number} blur @returns {number} */
function soaked(inside, blur) {
  return 1 / (1 + Math.exp(-1.7 * inside / Math.max(blur / 2, 0.1)));
}

/** @param {Element} el @param {CSSStyleDeclaration} style
 * @returns {RGBA[]} what its shadows paint on the pixel beside a stem, on each of the four sides. Without shadows, nothing. */
export function halosOf(el, style) {
  if (style.textShadow === 'none') return [];
  // A hairline, or a shadow in the letters' own colour, only makes them bolder.
  const shadows = shadowsOf(style).filter(({ color, x, y, blur }) => Math.max(Math.abs(x), Math.abs(y), blur) > 1 && contrastRatio(color, parseColor(style.webkitTextFillColor)) > 1.2);
  const opacity = opacityOf(el);
  const half = Math.max(1, STEM * parseFloat(style.fontSize)) / 2;
  return [[1, 0], [-1, 0], [0, 1], [0, -1]].map(([right, down]) => shadows.reduce((halo, { color: [r, g, b, alpha], x, y, blur }) => {
    const away = half + 0.5 - (x * right + y * down);
    return over(halo, [r, g, b, alpha * opacity * (soaked(half - away, blur) - soaked(-half - away, blur))]);
  }, /** @type {RGBA} */ ([0, 0, 0, 0])));
}
