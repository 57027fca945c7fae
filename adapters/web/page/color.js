// Colours and WCAG 2 contrast.

import { ancestorsOf } from './dom.js';
import { shownText } from './text.js';

/** @typedef {[number, number, number, number]} RGBA red, green and blue to 255, alpha to 1 */

/** @type {Map<string, RGBA>} */
const parsedColors = new Map();

/** Reads any CSS colour. Those outside sRGB notation are painted and read back.
 * @param {string} css @returns {RGBA} */
export function parseColor(css) {
  let color = parsedColors.get(css);
  if (color) return color;
  const numbers = /^rgba?\(([\d.]+), ([\d.]+), ([\d.]+)(?:, ([\d.]+))?\)$/.exec(css);
  if (numbers) {
    color = [Number(numbers[1]), Number(numbers[2]), Number(numbers[3]), Number(numbers[4] ?? 1)];
  } else {
    const paint = /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(1, 1).getContext('2d', { willReadFrequently: true }));
    paint.fillStyle = 'transparent';
    paint.fillStyle = css;
    paint.fillRect(0, 0, 1, 1);
    const [r, g, b, a] = paint.getImageData(0, 0, 1, 1).data;
    color = [r, g, b, a / 255];
  }
  if (parsedColors.size < 2000) parsedColors.set(css, color);
  return color;
}

/** @param {RGBA} top @param {RGBA} under @returns {RGBA} */
export function over(top, under) {
  const alpha = top[3] + under[3] * (1 - top[3]);
  const channel = (/** @type {number} */ i) => (alpha ? (top[i] * top[3] + under[i] * under[3] * (1 - top[3])) / alpha : 0);
  return [channel(0), channel(1), channel(2), alpha];
}

/** @param {RGBA} a @param {RGBA} b @returns {number} */
export function contrastRatio(a, b) {
  const linear = (/** @type {number} */ c) => (c <= 10.31 ? c / 3294.6 : ((c / 255 + 0.055) / 1.055) ** 2.4);
  const [dark, light] = [a, b].map((c) => 0.2126 * linear(c[0]) + 0.7152 * linear(c[1]) + 0.0722 * linear(c[2])).sort((x, y) => x - y);
  return (light + 0.05) / (dark + 0.05);
}

/** @param {Element} el @returns {number} */
export function opacityOf(el) {
  return [...ancestorsOf(el), el].reduce((product, a) => product * Number(getComputedStyle(a).opacity), 1);
}

/** @returns {RGBA} what the browser paints behind a page that has no background */
function canvasColor() {
  const scheme = getComputedStyle(document.documentElement).colorScheme;
  const dark = scheme.includes('dark') && (!scheme.includes('light') || matchMedia('(prefers-color-scheme: dark)').matches);
  return dark ? [18, 18, 18, 1] : [255, 255, 255, 1];
}

/** The contrast of el's text against its ancestors' backgrounds. Each layer's opacity applies to text and ground alike.
 * @param {Element} el @returns {{ratio: number, text: RGBA, ground: RGBA} | undefined} undefined over an image or a gradient */
export function contrastOf(el) {
  let text = parseColor(getComputedStyle(el).webkitTextFillColor);
  /** @type {RGBA} */
  let ground = [0, 0, 0, 0];
  for (const layer of [el, ...ancestorsOf(el).reverse()]) {
    const style = getComputedStyle(layer);
    if (ground[3] < 1 && style.backgroundImage !== 'none') return undefined;
    const fill = parseColor(style.backgroundColor);
    [text, ground] = [over(text, fill), over(ground, fill)];
    text[3] *= Number(style.opacity);
    ground[3] *= Number(style.opacity);
  }
  [text, ground] = [over(text, canvasColor()), over(ground, canvasColor())];
  return { ratio: Math.floor(contrastRatio(text, ground) * 100) / 100, text, ground };
}

/** @param {Element} el @returns {boolean} */
export function isPainted(el) {
  const style = getComputedStyle(el);
  const filled = parseColor(style.backgroundColor)[3] * opacityOf(el) > 0.1;
  return filled || style.backdropFilter !== 'none' || (opacityOf(el) > 0.1 && shownText(el) !== '');
}
