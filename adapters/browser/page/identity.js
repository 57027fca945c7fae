// What tells an element from all others, and finding it again after the app has been edited.

const IDENTIFYING = ['id', 'class', 'name', 'type', 'href', 'src', 'alt', 'title', 'role', 'for', 'placeholder', 'aria-label', ...TEST_ID_ATTRIBUTES];
/** Past this many elements of one tag, only those with little in them are compared. */
const MOST_COMPARED = 2000;

/** @typedef {{tag: string, attributes?: Record<string, string>, label?: string, path: string, twin?: number, twins?: number,
 *   near?: string, climb?: number, neighbours?: string[], unique?: boolean, origin?: object}} Identity */

/** @param {Element} el @returns {string} */
function labelOf(el) {
  return (nameOf(el) || (takesText(el) ? '' : squeeze(allText(el).slice(0, 400)))).slice(0, 120);
}

/** @param {Element} el @returns {string} */
function pathOf(el) {
  const id = el.getAttribute('id');
  const parent = parentOf(el);
  if (isStableName(id) || isRoot(el) || !parent) return isRoot(el) ? el.localName : `#${id}`;
  let [index, count] = [0, 0];
  for (let other = el.parentNode?.firstElementChild; other; other = other.nextElementSibling) {
    if (other.localName === el.localName) count++;
    if (other === el) index = count;
  }
  return `${pathOf(parent)}>${el.localName}[${index}/${count}]`;
}

/** @param {Element} el @returns {(other: Element) => boolean} */
function readsLike(el) {
  // Asking a field for its labels searches the whole page, so the text beside it stands in for them.
  const words = (/** @type {Element} */ a) => [a.getAttribute('aria-label'), a.getAttribute('alt'), placeholderOf(a),
    a.matches(FIELDS) && (a.closest('label') ?? a.previousElementSibling)?.textContent].join('\0');
  const [text, own] = [el.textContent, words(el)];
  return (other) => other.childElementCount === el.childElementCount && other.textContent === text && words(other) === own;
}

/** The text by which a person would tell el from its twins, such as the title of its card.
 * @param {Element} el @returns {{near?: string, climb?: number, nearFollows?: boolean}} */
function landmarkOf(el) {
  const alike = readsLike(el);
  const above = ancestorsOf(el).slice(-8).reverse();
  const climb = above.findIndex((a) => Array.prototype.some.call(a.getElementsByTagName(el.localName), (other) => other !== el && alike(other)));
  if (climb < 1) return {};
  const texts = [...above[climb - 1].querySelectorAll('*')].slice(0, 40).filter((a) => !a.firstElementChild && !holds(el, a) && a.checkVisibility());
  const list = above[climb].textContent ?? '';
  const isTitle = (/** @type {Element} */ a) => Number(a.closest('h1, h2, h3, h4, h5, h6, strong, th') !== null);
  const near = texts.sort((a, b) => isTitle(b) - isTitle(a)).map((a) => squeeze(allText(a)))
    .find((text) => text.length <= 60 && /\p{L}{2}/u.test(text) && list.includes(text) && list.indexOf(text) === list.lastIndexOf(text));
  const holder = texts.find((a) => squeeze(a.textContent ?? '') === near);
  return holder ? { near, climb, nearFollows: Boolean(el.compareDocumentPosition(holder) & Node.DOCUMENT_POSITION_FOLLOWING) } : {};
}

/** @param {Element} el @returns {Record<string, string>} */
function identifyingAttributes(el) {
  return Object.fromEntries(IDENTIFYING.filter((name) => el.hasAttribute(name)).map((name) => [name, (el.getAttribute(name) ?? '').slice(0, 300)]));
}

/** @param {Element} el @param {Record<string, string>} attributes @returns {boolean} */
function isDressedIn(el, attributes) {
  const marks = ['class', 'name', 'type', 'href', 'src', 'placeholder'];
  return marks.some((name) => attributes[name]) && marks.every((name) => (el.getAttribute(name) ?? '').slice(0, 300) === (attributes[name] ?? ''));
}

/** @param {Element} el @returns {Identity} */
function identityOf(el) {
  const all = [.../** @type {ParentNode} */ (el.getRootNode()).querySelectorAll(CSS.escape(el.localName))];
  const few = all.length <= MOST_COMPARED;
  const twins = few || el.childElementCount < 3 ? all.filter(readsLike(el)) : all;
  const attributes = identifyingAttributes(el);
  const at = all.indexOf(el);
  return {
    tag: el.localName, attributes, label: labelOf(el), path: pathOf(el), twin: twins.indexOf(el), twins: twins.length,
    ...(twins.length > 1 && landmarkOf(el)),
    neighbours: [all[at - 1], all[at + 1]].filter((other) => other && !holds(other, el) && !holds(el, other)).map(labelOf).filter(Boolean),
    unique: few && all.filter((other) => isDressedIn(other, attributes)).length === 1,
    origin: originOf(el),
  };
}

/** Each test is a sure sign by itself. None may take a neighbour for an element that has been removed.
 * @param {Identity} was @returns {Element | undefined} */
function findAgain(was) {
  const { attributes = {}, label = '', twins = 1, near, climb = 0 } = was;
  const only = (/** @type {Element[]} */ some) => (some.length === 1 ? some[0] : undefined);
  const by = (/** @type {string} */ name) => (attributes[name] ? queryAll(`[${name}="${CSS.escape(attributes[name])}"]`) : []);
  const marked = (isStableName(attributes.id ?? null) && only(by('id'))) || (twins === 1 && only(TEST_ID_ATTRIBUTES.flatMap(by)));
  const sameTag = queryAll(CSS.escape(was.tag));
  const isBeside = (/** @type {Element} */ el) => !near || (ancestorsOf(el).at(-climb)?.textContent ?? '').includes(near);
  const isNoNeighbour = (/** @type {Element | undefined} */ el) => el && isBeside(el) && (labelOf(el) === label || !was.neighbours?.includes(labelOf(el)));
  // Ids that are numbered by place pass on to the next row when one is removed.
  if (marked && isNoNeighbour(marked)) return marked;
  const inPlace = (/** @type {Element[]} */ some) => only(some.slice(0, MOST_COMPARED).filter((el) => pathOf(el) === was.path));
  const wasControl = /^(a|button|input|select)$/.test(was.tag) || attributes.role;
  // Working out a name is slow, so on a long page only what has the words in it is asked for one.
  const mayBeNamed = (/** @type {Element} */ el) => sameTag.length <= MOST_COMPARED || flatten(el.outerHTML).includes(flatten(label.slice(0, 30)));
  const named = [...new Set([...sameTag, ...(wasControl ? queryAll(CONTROLS) : by('class'))])].filter(mayBeNamed).filter((el) => label && isBeside(el) && labelOf(el) === label);
  const same = inPlace(named) ?? (twins === 1 || near ? only(named) : undefined);
  if (same) return same;
  return [inPlace(sameTag), was.unique ? only(sameTag.filter((el) => isDressedIn(el, attributes))) : undefined].find(isNoNeighbour);
}

/** How much el shows, in letters. A field, or a picture that has loaded, counts for many.
 * @param {Element} el @returns {number} */
function contentOf(el) {
  const drawn = (/** @type {Element} */ a) => (a.matches('img, canvas, svg, video, iframe') || (a !== el && a.matches(FIELDS))) && a.checkVisibility() && !(a instanceof HTMLImageElement && !a.naturalWidth);
  const text = takesText(el) ? fieldValue(el) : shownText(el);
  return (text.match(/[\p{L}\p{N}\p{So}—–]/gu)?.length ?? 0) + 20 * [el, ...el.querySelectorAll('*')].filter(drawn).length;
}

/** @param {Identity} was @returns {object | undefined} */
function reacquire(was) {
  const el = was.tag === 'body' ? document.body : findAgain(was);
  if (!el) return undefined;
  const [style, rect] = [getComputedStyle(el), el.getBoundingClientRect()];
  const clear = parseColor(style.webkitTextFillColor)[3] * opacityOf(el) < 0.05 && style.backgroundClip !== 'text';
  const tucked = closest(el, (a) => isTuckedAway(a, getComputedStyle(a), a.getBoundingClientRect())) !== null;
  const held = closest(parentOf(el), (a) => !isRoot(a) && getComputedStyle(a).overflowX !== 'visible');
  return {
    node: describeFound(el, {}, openModal(), false, true),
    content: contentOf(el),
    unseen: !isRoot(el) && !standInFor(el) && (tucked || !rectsOf(el).length || ((clear || parseFloat(style.fontSize) < 4) && shownText(el) !== '')),
    beyond: !held && rect.right + scrollX > document.documentElement.clientWidth + 2,
  };
}
