// low-contrast: text below WCAG 2 AA. The adapter's caller confirms each sighting against the pixels behind it.

/** @param {Item} item @returns {boolean} whether WCAG asks no contrast of it */
function isExempt({ el }) {
  return Boolean(closest(el, (a) => a.matches(':disabled, [aria-disabled=true], [inert], [aria-busy=true]') ||
    (a instanceof HTMLLabelElement && a.control?.matches(':disabled')) ||
    /(^|[\s_-])(disabled|logo|logotype|wordmark|watermark|skeleton)($|[\s_-])/i.test(`${a.getAttribute('class')} ${a.getAttribute('id')}`)));
}

/** @param {Element} el @returns {Suspect[]} */
function inkSetters(el) {
  const faded = closest(el, (a) => Number(getComputedStyle(a).opacity) < 0.9);
  const ground = closest(el, (a) => parseColor(getComputedStyle(a).backgroundColor)[3] > 0 || getComputedStyle(a).backgroundImage !== 'none');
  // A colour that comes from outside the ground was chosen for another one.
  const outer = ground && !isRoot(ground) && parentOf(ground);
  const borrowed = outer && getComputedStyle(outer).color === getComputedStyle(el).color;
  const grounds = ground ? [suspect(ground, 'background-color background-image')] : [];
  return [...(faded ? [suspect(faded, 'opacity')] : []), ...(borrowed ? grounds : []), suspect(el, 'color'), ...grounds];
}

CHECKS.push({
  rule: 'low-contrast',
  find(items) {
    const pictures = items.filter(({ el, rect, style, floats }) => rect.width > 60 && rect.height > 30 &&
      (el.matches('img, video, canvas') || (floats && style.backgroundImage !== 'none'))).slice(0, 100);
    return items.flatMap((item) => {
      const { el, style } = item;
      const typed = takesText(el) && !isEditingHost(el) && item.visible && fieldValue(el) !== '' && !el.matches('[type=range], [type=color]');
      if (!typed && !hasWords(item)) return [];
      const size = parseFloat(style.fontSize);
      const needs = size >= 24 || (size >= 18.66 && Number(style.fontWeight) >= 700) ? 3 : 4.5;
      const color = /** @type {RGBA} */ ([...parseColor(style.webkitTextFillColor)]);
      const overPicture = !typed && pictures.some((p) => hasArea(intersect(p.rect, item.rect), 8) && shownLines(item).some((line) => hasArea(intersect(p.rect, line), 4)));
      const known = overPicture ? undefined : contrastOf(el);
      if ((known && known.ratio >= needs) || color[3] === 0 || size < 4) return [];
      // A shadow or an outline gives letters an edge that no measure of the ground allows for.
      if (style.textShadow !== 'none' || parseFloat(style.webkitTextStrokeWidth) > 0) return [];
      if ((!typed && !shownLines(item).length) || isExempt(item) || isMoving(item)) return [];
      // Where the pointer happens to rest must not decide what is found.
      if (up(item, (a) => a.el.matches(':hover') && a.el.matches(CONTROLS) && !takesText(a.el))) return [];
      if (up(item, (a) => a.style.mixBlendMode !== 'normal' || a.style.filter !== 'none')) return [];
      color[3] *= opacityOf(el);
      const key = known ? [...known.text, ...known.ground].map(Math.round).join() : color.join() + kindOf(el);
      return color[3] < 0.05 ? [] : [{ el, what: '', key, suspects: () => inkSetters(el), ink: { color, needs, ratio: known?.ratio ?? 0, ground: known?.ground } }];
    });
  },
});
