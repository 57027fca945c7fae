// bad-value: what a program prints when it has lost its data.

import { allRoots, closest, focusedElement, holds, isInline, isShown, NEVER_SHOWN, parentOf } from '#page/dom.js';
import { takesText } from '#page/roles.js';
import { kindOf } from '#page/survey.js';
import { shownText } from '#page/text.js';
import { fieldValue, isSecret } from '#page/values.js';
/** @import { Check } from '#page/examine.js' */

const CODE = 'code, pre, kbd, samp, var, tt, textarea, [contenteditable]';
/** The classes by which highlighters, editors and viewers mark code. */
const CODE_CLASS = /(^|\s)(code|hljs|highlight|signature|language-\w+|CodeMirror|cm-editor|monaco-editor|ace_editor|code-?(block|editor|view(er)?)|([\w-]+-)?json([-_][\w-]+)?)(\s|$)/i;

/** What surrounds a value. Whether that talks about it is for bad_value.go.
 * @param {Element} el @param {string} token @returns {{sentence: string, excuse?: string, mild: boolean}} */
function setting(el, token) {
  // Spans in a flex row are boxes to the browser, and one sentence to a reader.
  const block = closest(el, (a) => !isInline(getComputedStyle(a)) && !a.matches('span, b, strong, em, i')) ?? el;
  const text = takesText(el) ? fieldValue(el) : shownText(block);
  const sentence = text.slice(Math.max(0, text.indexOf(token) - 300)).slice(0, 600);
  const isKeyword = /^(undefined|null|NaN)$/.test(token) && !/[$€£¥%]/.test(sentence);
  return {
    sentence, excuse: closest(el, (a) => a.matches(CODE)) ? 'it is shown as code' : undefined,
    mild: closest(el, (a) => CODE_CLASS.test(a.getAttribute('class') ?? '')) !== null || (isKeyword && document.querySelectorAll('code, pre').length >= 10),
  };
}

/** @type {Check} */
export default {
  rule: 'bad-value',
  find(items, _, pattern) {
    const leaked = new RegExp(pattern);
    /** @type {Map<Element, string>} */
    const suspects = new Map();
    const note = (/** @type {Element | null} */ el, /** @type {string} */ text) => {
      const token = leaked.exec(text)?.slice(1).find(Boolean);
      if (el && token && !NEVER_SHOWN.has(el.localName) && holds(items[0].el, el)) suspects.set(el, token);
    };
    // Text is cheap to read, so this rule does not make do with the survey's sample of a long list.
    for (const root of allRoots()) {
      const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
      for (let node = walker.nextNode(); node && suspects.size < 500; node = walker.nextNode()) {
        if (leaked.test(node.nodeValue ?? '')) note(parentOf(node), node.nodeValue ?? '');
      }
    }
    for (const { el, visible } of items) if (visible && el instanceof HTMLInputElement && takesText(el) && !isSecret(el) && el !== focusedElement()) note(el, el.value);
    return [...suspects].filter(([el]) => isShown(el))
      .map(([el, token]) => ({ el, key: token + kindOf(el), what: 'has a broken value:', other: token, ...setting(el, token) }));
  },
};
