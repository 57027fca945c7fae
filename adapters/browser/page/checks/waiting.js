// stuck-loading and blank-page: a wait that does not end. Each is a fault only if it lasts, which the caller times.

/** @param {Item} item @returns {boolean} */
function saysLoading(item) {
  const { el } = item;
  if (!item.visible) return false;
  if (item.texts.length && /^(loading|fetching|please wait|saving|searching)\b[\p{L}\s]{0,30}(…|\.{3})$|^loading$/iu.test(wordsOf(item))) return !el.closest('h1, h2, h3, h4, a, code, pre, th, label, option');
  if (el.matches('[aria-busy=true], progress:indeterminate, [role=progressbar]:not([aria-valuenow])')) return true;
  if (!/spin|load|skeleton|shimmer|busy|throbber/i.test(`${el.getAttribute('class')} ${el.getAttribute('aria-label')}`) || /logo/i.test(el.getAttribute('class') ?? '')) return false;
  return el.getAnimations({ subtree: true }).some((a) => a.playState === 'running' && a.effect?.getComputedTiming().endTime === Infinity && !el.textContent?.trim().slice(60));
}

/** A component gallery shows spinners under a heading that says so.
 * @param {Item[]} items @param {number} index @returns {boolean} */
function isExhibit(items, index) {
  const heading = items.slice(0, index).findLast(({ el }) => roleOf(el) === 'heading')?.el.textContent;
  return /spinner|progress|loader|loading (state|indicator|button)|skeleton|placeholder|\bbusy\b|^\s*loading\s*$/i.test(heading ?? '') ||
    /spinner|progress|loader|skeleton|components?\b|kitchen sink/i.test(document.title);
}

CHECKS.push({
  rule: 'stuck-loading',
  find(items) {
    const waits = items.filter(saysLoading).filter((item, _, all) => !all.some((outer) => outer !== item && holds(outer.el, item.el)));
    return waits.slice(0, 20).filter((item) => !isExhibit(items, items.indexOf(item))).map(({ el }) => {
      const area = closest(el, (a) => a.matches('section, article, aside, main, dialog, [role=region], [role=tabpanel], .card, .panel'));
      const title = area?.querySelector('h1, h2, h3, h4')?.textContent ?? '';
      return { el, lasting: true, key: kindOf(area ?? el), place: area ?? parentOf(el) ?? el, what: `is still loading${title ? ', under' : ''}`, other: squeeze(title).slice(0, MAX_TEXT) };
    });
  },
});

CHECKS.push({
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
});
