// bad-value: what a program prints when it has lost its data.

import { allRoots, closest, focusedElement, holds, isInline, isShown, NEVER_SHOWN, parentOf } from '#page/dom.js';
import { takesText } from '#page/roles.js';
import { kindOf } from '#page/survey.js';
import { shownText } from '#page/text.js';
import { fieldValue, isSecret } from '#page/values.js';
/** @import { Check } from '#page/examine.js' */

const LEAKED = /\[object [A-Z]\w+\]|\bInvalid Date\b|(?<![a-zA-Z])(?:NaN)+(?![A-Z]|[a-zA-Z]{3})|(?<![\w-])(?:undefined|null)(?![\w-])|[$€£]-?Infinity|\{\{\s*[\w.$]+\s*\}\}|\$\{[\w.]+\}/;
const CODE = 'code, pre, kbd, samp, var, tt, textarea, [contenteditable]';
/** The classes by which highlighters, editors and viewers mark code. */
const CODE_CLASS = /(^|\s)(code|hljs|highlight|signature|language-\w+|CodeMirror|cm-editor|monaco-editor|ace_editor|code-?(block|editor|view(er)?)|([\w-]+-)?json([-_][\w-]+)?)(\s|$)/i;
const TALK_BEFORE = /(\b(an?|the|or|and|not|if|is|are|be|was|as|when|returns?|remains?|means?|left|type|value|default|defaults to|like|than|use|pass)|[|"'“‘`=])\s*$/i;
const TALK_AFTER = /^\s*([|"'”’`]|(is|are|or|and|if|when|means|behaviou?r|values?|variables?|references?|symbols?|index|terms?|checks?|pointers?|hypothesis|bytes?|characters?|strings?|types?|safety|propert)\w*\b)/i;

/** Tells a text that talks about a value from one into which it has leaked.
 * @param {Element} el @param {string} token @returns {string | undefined} the excuse of the former */
function whyMeant(el, token) {
  if (closest(el, (a) => a.matches(CODE) || CODE_CLASS.test(a.getAttribute('class') ?? ''))) return 'it is shown as code';
  // Spans in a flex row are boxes to the browser, and one sentence to a reader.
  const block = closest(el, (a) => !isInline(getComputedStyle(a)) && !a.matches('span, b, strong, em, i')) ?? el;
  const text = takesText(el) ? fieldValue(el) : shownText(block);
  const at = text.indexOf(token);
  const [before, after] = [text.slice(0, at), text.slice(at + token.length)];
  if (/["“`]$/.test(before)) return 'it is quoted';
  if (/[$€£¥]\s?$/.test(before) || /^\s?[%€]/.test(after) || token.startsWith('[')) return undefined;
  if (document.querySelectorAll('code, pre').length >= 10 && /^(undefined|null|NaN)$/.test(token)) return 'the page is about programming';
  const words = text.split(' ').length;
  // A short sentence that ends in such a value states it. Only null is a value that an app means to state.
  const stated = token !== 'null' && words <= 6 && /\s$/.test(before) && /^\W*$/.test(after) && !/[|=]/.test(before + after);
  const talks = /^[{$]/.test(token) ? words > 30 || /'$|\b(use|type|write|like|as|e\.g\.)\s*$/i.test(before)
    : words > (token === 'null' ? 8 : 20) || (!stated && TALK_BEFORE.test(before)) || TALK_AFTER.test(after);
  return talks ? 'it is a word of a sentence about it' : undefined;
}

/** @type {Check} */
export default {
  rule: 'bad-value',
  find(items) {
    /** @type {Map<Element, string>} */
    const suspects = new Map();
    const note = (/** @type {Element | null} */ el, /** @type {string} */ text) => {
      const token = LEAKED.exec(text)?.[0];
      if (el && token && !NEVER_SHOWN.has(el.localName) && holds(items[0].el, el)) suspects.set(el, token);
    };
    // Text is cheap to read, so this rule does not make do with the survey's sample of a long list.
    for (const root of allRoots()) {
      const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
      for (let node = walker.nextNode(); node && suspects.size < 500; node = walker.nextNode()) {
        if (LEAKED.test(node.nodeValue ?? '')) note(parentOf(node), node.nodeValue ?? '');
      }
    }
    for (const { el, visible } of items) if (visible && el instanceof HTMLInputElement && takesText(el) && !isSecret(el) && el !== focusedElement()) note(el, el.value);
    return [...suspects].filter(([el]) => isShown(el))
      .map(([el, token]) => ({ el, key: token + kindOf(el), what: 'has a broken value:', other: token, excuse: whyMeant(el, token) }));
  },
};
