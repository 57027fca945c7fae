// What a page's own style sheets say of other widths, other schemes and the pointer.

import { allRoots } from './dom.js';
import { CONTROLS } from './roles.js';

/** @typedef {{widths: number[], dark: boolean, hovers: string[]}} Facts hovers: the selectors of what a hover on another element shows */

/** @type {WeakMap<CSSStyleSheet, Facts & {rules: number}>} */
const known = new WeakMap();

/** @param {any} sheet a style sheet or a rule @param {Facts} facts */
function readRules(sheet, facts) {
  const media = sheet.media?.mediaText ?? '';
  for (const [, size, unit] of /width/.test(media) ? media.matchAll(/([\d.]+)(px|r?em)/g) : []) facts.widths.push(Math.round(Number(size) * (unit === 'px' ? 1 : 16)));
  facts.dark ||= media.includes('prefers-color-scheme');
  if (/:hover\s*[\s>+~]\S/.test(sheet.selectorText ?? '') && (sheet.style.display || sheet.style.visibility)) facts.hovers.push(sheet.selectorText);
  for (const rule of sheet.cssRules ?? []) readRules(rule.styleSheet ?? rule, facts);
}

/** @param {CSSStyleSheet} sheet @returns {Facts} */
function factsOf(sheet) {
  const facts = { widths: [], dark: false, hovers: [], rules: 0 };
  try {
    facts.rules = sheet.cssRules.length;
    const before = known.get(sheet);
    if (before?.rules === facts.rules) return before;
    known.set(sheet, facts);
    readRules(sheet, facts);
  } catch { /* Another origin's sheet cannot be read. */ }
  return facts;
}

/** @returns {Facts} */
export function sheetFacts() {
  const all = allRoots().slice(0, 200).flatMap((root) => [...root.styleSheets, ...root.adoptedStyleSheets]).map(factsOf);
  return { widths: [...new Set(all.flatMap((facts) => facts.widths))], dark: all.some((facts) => facts.dark), hovers: all.flatMap((facts) => facts.hovers) };
}

/** @returns {Element[]} those that show controls only while the pointer is over them */
export function hoverMenus() {
  const menus = new Set();
  for (const selector of sheetFacts().hovers.flatMap((list) => list.split(',')).filter((one) => one.includes(':hover')).slice(0, 200)) {
    const [owner] = selector.split(':hover');
    try {
      for (const hidden of document.querySelectorAll(selector.replaceAll(':hover', ''))) {
        const el = hidden.parentElement?.closest(owner) ?? hidden.previousElementSibling;
        if (el?.checkVisibility() && !hidden.checkVisibility({ visibilityProperty: true }) && (hidden.matches(CONTROLS) || hidden.querySelector(CONTROLS))) menus.add(el);
      }
    } catch { /* The comma was within brackets. */ }
  }
  return [...menus].slice(0, 20);
}
