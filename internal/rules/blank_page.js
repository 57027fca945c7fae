// blank-page: a page that shows nothing. It is a fault only if it lasts, which the caller times.

import { OPAQUE_TAGS } from '#page/dom.js';
import { roleOf } from '#page/roles.js';
import { MOST_SURVEYED, shownLines, up } from '#page/survey.js';
import { saysLoading } from './stuck_loading.js';
/** @import { Check } from '#page/examine.js' */
/** @import { Item } from '#page/survey.js' */

/** @type {Check} */
export default {
  rule: 'blank-page',
  find(items) {
    const shows = (/** @type {Item} */ item) => (item.texts.length > 0 && shownLines(item).length > 0) ||
      (item.visible && (OPAQUE_TAGS.has(item.el.localName) || item.el.matches('button, embed, object') || /url\(/.test(item.style.backgroundImage) || saysLoading(item)));
    if (window !== window.top || items[0].el !== document.body || !/^(https?|file):$/.test(location.protocol)) return [];
    const main = items.find(({ el }) => roleOf(el) === 'main');
    const content = items.filter(shows);
    const key = location.pathname + location.hash;
    if (!content.length) return [{ el: document.body, lasting: true, key, what: 'shows nothing at all' }];
    return main && !content.some((item) => up(item, (a) => a === main)) && items.length < MOST_SURVEYED
      ? [{ el: main.el, lasting: true, key, what: 'shows nothing in its main area' }] : [];
  },
};
