// One element as a node of the adapter contract.

/** Text is cut here only to bound a message. Redaction and the real cut come later. */
const MAX_TEXT = 2000;
const TEST_ID_ATTRIBUTES = ['data-testid', 'data-test-id', 'data-test', 'data-cy'];

const MARKED_CHOSEN = '[data-active=true], [data-selected=true], [data-current=true], [data-state=active]';

/** @typedef {{x: number, y: number, w: number, h: number}} Box */
/** @typedef {{ref: number, role: string, depth?: number, name?: string, text?: string, box?: Box} & Record<string, any>} UINode */

const SECRET_PURPOSES = /\b(cc-number|cc-csc|one-time-code|current-password|new-password)\b/i;

/** @type {WeakSet<Element>} */
const secretFields = new WeakSet();

/** A field stays secret after its "show password" button changes its type.
 * @param {Element} el @returns {boolean} */
function isSecret(el) {
  if (el instanceof HTMLInputElement && (el.type === 'password' || SECRET_PURPOSES.test(el.getAttribute('autocomplete') ?? ''))) secretFields.add(el);
  return secretFields.has(el);
}

/** @param {Element} el @returns {string} */
function testIdOf(el) {
  if (!el.hasAttributes()) return '';
  for (const name of TEST_ID_ATTRIBUTES) if (el.hasAttribute(name)) return el.getAttribute(name) ?? '';
  return '';
}

/** Set while the caller may not know what is in the fields. */
let lookOnly = false;

/** @param {Element} el @returns {boolean} whether it is in an editor */
function isWritten(el) {
  return el instanceof HTMLElement && el.isContentEditable;
}

/** An element's textContent, unless that may have what was typed and the caller may not know.
 * @param {Element} el @returns {string} */
function allText(el) {
  const typed = lookOnly && (isWritten(el) || el.matches('textarea') || el.querySelector('textarea, [contenteditable]'));
  return typed ? '' : el.textContent ?? '';
}

/** Where a picture would show what is in a field. What is in a frame cannot always be told, so such a frame counts whole.
 * @returns {Box[]} */
function filledBoxes() {
  const isFilled = (/** @type {Element} */ el) => {
    if (el instanceof HTMLIFrameElement) return !el.contentDocument || el.contentDocument.querySelector('input, textarea, select, iframe, [contenteditable]');
    return isWritten(el) || rawValue(el) !== '';
  };
  return queryAll('input, textarea, select, iframe, [contenteditable]').filter(isFilled).map((el) => boxOf(el.getBoundingClientRect()));
}

/** @param {Element} el @returns {string} */
function fieldValue(el) {
  return lookOnly ? '' : rawValue(el);
}

/** @param {Element} el @returns {string} */
function rawValue(el) {
  if (el instanceof HTMLSelectElement) return [...el.selectedOptions].map((option) => squeeze(option.label)).join(', ');
  if (el instanceof HTMLInputElement) {
    if (el.type === 'file') return [...(el.files ?? [])].map((file) => file.name).join(', ');
    return takesText(el) ? el.value : '';
  }
  if (el instanceof HTMLTextAreaElement) return el.value;
  if (el instanceof HTMLProgressElement || el instanceof HTMLMeterElement) return el.getAttribute('value') ?? '';
  if (isEditingHost(el)) return shownText(el, '\n');
  return el.getAttribute('aria-valuetext') ?? el.getAttribute('aria-valuenow') ?? (roleOf(el) === 'combobox' ? shownText(el) : '');
}

/** @param {DOMRect} r @returns {Box} */
function boxOf(r) {
  return { x: Math.round(r.x), y: Math.round(r.y), w: Math.round(r.width), h: Math.round(r.height) };
}

/** @param {Element} el @returns {Record<string, unknown>} */
function stateOf(el) {
  const aria = (/** @type {string} */ name) => el.getAttribute(`aria-${name}`);
  const input = el instanceof HTMLInputElement ? el : undefined;
  const details = el.localName === 'summary' && el.parentElement instanceof HTMLDetailsElement ? el.parentElement : undefined;
  let checked = aria('checked');
  if (input && ['checkbox', 'radio'].includes(input.type)) checked = input.indeterminate ? 'mixed' : String(input.checked);
  return {
    value: fieldValue(el).slice(0, 20 * MAX_TEXT),
    placeholder: placeholderOf(el),
    type: el instanceof HTMLSelectElement ? 'select' : input?.type,
    href: el.matches('a, area') && el.getAttribute('href')?.slice(0, MAX_TEXT),
    options: el instanceof HTMLSelectElement && [...el.options].slice(0, 500).map((option) => squeeze(option.label)),
    editable: takesText(el),
    secret: isSecret(el),
    disabled: isDisabled(el),
    readOnly: el.hasAttribute('readonly') || aria('readonly') === 'true',
    required: el.hasAttribute('required') || aria('required') === 'true',
    invalid: aria('invalid') === 'true' || el.matches(':user-invalid'),
    focused: el === focusedElement(),
    selected: aria('selected') === 'true' || (aria('current') ?? 'false') !== 'false' || (el instanceof HTMLOptionElement && el.selected) || el.matches(MARKED_CHOSEN),
    checked,
    pressed: aria('pressed'),
    expanded: details ? String(details.open) : aria('expanded'),
  };
}

/** @param {Element} el @param {string} role @returns {UINode} */
function describe(el, role) {
  const control = CONTROL_ROLES.has(role) || role === 'clickable';
  const facts = {
    name: nameOf(el, role).slice(0, MAX_TEXT),
    testId: testIdOf(el),
    level: role === 'heading' && (Number(el.getAttribute('aria-level') ?? el.localName[1]) || 2),
    control,
    ...(control || role === 'progressbar' || role === 'meter' ? stateOf(el) : { selected: el.getAttribute('aria-selected') === 'true' }),
  };
  /** @type {UINode} */
  const node = { ref: refOf(el), role, box: boxOf(el.getBoundingClientRect()) };
  for (const [key, value] of Object.entries(facts)) if (value) node[key] = value;
  return node;
}

/** @param {Element} el @returns {string} such as `div#veil` */
function tagOf(el) {
  const id = el.getAttribute('id');
  return el.localName + (id ? `#${id}` : [...el.classList].slice(0, 2).map((name) => `.${name}`).join(''));
}

/** A few words for el in a message, such as `div#veil` or `button "Accept"`.
 * @param {Element} el @returns {string} */
function mention(el) {
  const role = roleOf(el);
  const text = (role && nameOf(el, role)) || shownText(el);
  return `${role ? `${role} ` : ''}${text && text.length <= 200 ? `${JSON.stringify(text)} ` : ''}<${tagOf(el)}> [ref=e${refOf(el)}]`;
}
