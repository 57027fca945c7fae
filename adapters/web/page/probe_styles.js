// The rule that decides a property of an element, from the page's own style sheets. Another origin's cannot be read.

/** @typedef {{rule: CSSStyleRule, selector: string, layered: boolean}} Match */

/** @param {string} list @returns {string[]} its selectors, split at the commas that are not in brackets */
function selectorsOf(list) {
  const all = [''];
  let depth = 0;
  for (const letter of list) {
    depth += Number('(['.includes(letter)) - Number(')]'.includes(letter));
    if (letter === ',' && !depth) all.push('');
    else all[all.length - 1] += letter;
  }
  return all.map((selector) => selector.trim());
}

/** @param {string} selector @returns {number} */
function specificity(selector) {
  const plain = selector.replace(/\\./g, 'x').replace(/\[[^\]]*\]/g, '.x').replace(/:where\([^)]*\)|:(is|not|has)\b/g, '');
  const count = (/** @type {RegExp} */ part) => plain.match(part)?.length ?? 0;
  return count(/#/g) * 1e6 + count(/\.|(?<!:):(?!:)/g) * 1e3 + count(/(^|[\s>+~(])[a-z]|::/gi);
}

/** Lists the style rules that are in force, in order. @param {any} holder a sheet or a rule @param {string} outer @param {boolean} layered
 * @returns {Match[]} */
function rulesOf(holder, outer, layered) {
  try {
    if (holder.disabled || holder.media?.mediaText && !matchMedia(holder.media.mediaText).matches) return [];
    if (holder instanceof CSSSupportsRule && !CSS.supports(holder.conditionText)) return [];
    return [...(holder.styleSheet ?? holder).cssRules ?? []].flatMap((rule) => {
      if (!(rule instanceof CSSStyleRule)) return rulesOf(rule, outer, layered || rule instanceof CSSLayerBlockRule);
      const selector = outer ? rule.selectorText.replaceAll('&', `:is(${outer})`) : rule.selectorText;
      return [{ rule, selector, layered }, ...rulesOf(rule, selector, layered)];
    });
  } catch {
    return [];
  }
}

/** @param {Element} el @param {string} pseudo @param {string} property @returns {{style: CSSStyleDeclaration, match?: Match} | undefined} */
function winner(el, pseudo, property) {
  const root = /** @type {Document} */ (el.getRootNode());
  const all = [...root.styleSheets, ...root.adoptedStyleSheets].flatMap((sheet) => rulesOf(sheet, '', false));
  const sets = (/** @type {CSSStyleDeclaration} */ style) => [...style].includes(property) || style.getPropertyValue(property) !== '';
  const matches = (/** @type {string} */ selector) => !pseudo ? el.matches(selector) : selector.endsWith(`::${pseudo}`) && el.matches(selector.slice(0, -pseudo.length - 2) || '*');
  /** @type {{style: CSSStyleDeclaration, match?: Match, weight: number}[]} */
  const rivals = all.filter(({ rule }) => sets(rule.style)).flatMap((match) => selectorsOf(match.selector).filter(matches).map((selector) => (
    { style: match.rule.style, match: { ...match, selector }, weight: specificity(selector) + (match.layered ? 0 : 1e9) })));
  const { style } = /** @type {HTMLElement} */ (el);
  if (!pseudo && style && sets(style)) rivals.push({ style, weight: 1e10 });
  const weigh = (/** @type {typeof rivals[0]} */ rival) => rival.weight + (rival.style.getPropertyPriority(property) ? 1e11 : 0);
  return rivals.sort((a, b) => weigh(a) - weigh(b)).at(-1);
}

/** @param {CSSStyleDeclaration} style @param {string} property @returns {string} the property itself, or the shorthand that sets it */
function asWritten(style, property) {
  const { style: trial } = document.createElement('div');
  return [...style.cssText.matchAll(/(?:^|; )([\w-]+):/g)].map(([, name]) => name).findLast((name) => {
    trial.cssText = `${name}: inherit`;
    return [...trial].includes(property);
  }) ?? property;
}

/** @param {Element} el @param {string} pseudo @param {string} suspected @param {boolean} inherited @returns {object | undefined} */
export function declarationOf(el, pseudo, suspected, inherited) {
  const won = winner(el, pseudo, suspected);
  const property = won ? asWritten(won.style, suspected) : '';
  const value = won?.style.getPropertyValue(property);
  if (inherited && (!won || value === 'inherit') && el.parentElement) return declarationOf(pseudo ? el : el.parentElement, '', suspected, true);
  if (!won?.match) return won && { property, value };
  const sheet = won.match.rule.parentStyleSheet;
  const owner = sheet?.ownerNode instanceof HTMLStyleElement ? sheet.ownerNode : undefined;
  const module = owner?.getAttribute('data-vite-dev-id') ?? '';
  return { property, value, selector: won.match.selector, url: sheet?.href ?? '', sheet: owner?.textContent ?? '', module, embedded: Boolean(owner) && !module };
}
