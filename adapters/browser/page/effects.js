// Signs that an action did something, text that came and went, and pictures that failed.

/** Something changed that shows on the page. */
function noteEffect() {
  if (!isCaused() || action.seen) return;
  action.seen = true;
  wake();
}

/** @typedef {'request' | 'inner' | 'perceived'} Sign inner: work that stays in the page, such as a write to storage or a
 * long timer; perceived: what a user would notice, such as a sound or a copied text */

/** Something happened that leaves no mark on the DOM, or not yet.
 * @param {Sign} [sign] */
function noteUnseenEffect(sign = 'inner') {
  if (isCaused()) action.signs.add(sign);
}

/** @type {{holder: Element, text: string}[]} */
let appeared = [];
/** @type {{url: string, name: string, selector: string, img: Element}[]} */
const brokenImages = [];

/** @param {MutationRecord} record @returns {boolean} whether it is only the pressed look of the clicked control */
function isPressFeedback(record) {
  const el = closest(record.target, () => true);
  const ripple = (/** @type {Node} */ node) => isElement(node) && /ripple/i.test(node.getAttribute('class') ?? '');
  if (!el || !action.target || !holds(action.target, el)) return false;
  return (el !== action.target && ripple(el)) || [...record.addedNodes, ...record.removedNodes].some(ripple) ||
    /^data-(focus|hover|pressed|headlessui-state)/.test(record.attributeName ?? '');
}

/** @type {WeakMap<Node, number>} when background work last changed a node */
const ticked = new WeakMap();

/** An interval can slip out from between its markers. A change of unknown cause, outside any event, to a node that
 * background work has only just changed, is taken for its next tick.
 * @param {MutationRecord} record @returns {boolean} */
function isTick(record) {
  return !running && !globalThis.event && native.now() - (ticked.get(record.target) ?? -Infinity) < 250;
}

/** @param {MutationRecord[]} records */
function onMutations(records) {
  textsStale = true;
  if (!isCaused()) for (const record of records.slice(0, 30)) ticked.set(record.target, native.now());
  if (!action.seen && !records.every((record) => isPressFeedback(record) || isTick(record))) noteEffect();
  if (records.length > 30 || appeared.length >= 40) return;
  for (const record of records) {
    const shownNow = record.type === 'attributes' && /^(hidden|class|style|open)$/.test(record.attributeName ?? '');
    for (const node of record.type === 'childList' ? [...record.addedNodes].slice(0, 3) : [record.target]) {
      const holder = closest(node, () => true);
      if (!holder || NEVER_SHOWN.has(holder.localName)) continue;
      // Outside the action, and for a mere change of class, only what is built to announce itself is worth keeping.
      const announces = holder.closest('[role=status], [role=alert], [aria-live], output, [class*=toast i], [class*=snack i]');
      if (record.type === 'attributes' ? !(shownNow && announces) : !(announces || (isCaused() && record.type === 'childList'))) continue;
      const text = holder.childElementCount <= 8 ? squeeze(allText(holder)) : '';
      if (text && text.length <= 200 && holder.checkVisibility() && !appeared.some((a) => a.text === text)) appeared.push({ holder, text });
    }
  }
}

const mutations = new MutationObserver(onMutations);

/** @param {Document | ShadowRoot} root */
function watchRoot(root) {
  const observe = () => mutations.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
  // Watching the parser build a long page would cost more than the page does.
  if (root === document && document.readyState === 'loading') native.listen.call(document, 'DOMContentLoaded', observe);
  else observe();
  const listen = (/** @type {string} */ type, /** @type {(event: Event) => void} */ handler) =>
    native.listen.call(root === document ? window : root, type, handler, { capture: true, passive: true });
  for (const type of ['input', 'invalid', 'reset', 'toggle', 'close', 'play', 'pause', 'volumechange', 'seeking', 'fullscreenchange', 'copy']) listen(type, noteEffect);
  // A field that was typed into reports its change when the next click takes the focus from it.
  listen('change', (event) => !takesText(/** @type {Element} */ (event.target)) && noteEffect());
  for (const type of ['pointerdown', 'keydown']) {
    listen(type, () => {
      running = undefined;
    });
  }
  listen('focusin', (event) => {
    const el = /** @type {Element} */ (event.target);
    if (!action.target || !(holds(el, action.target) || holds(action.target, el))) noteEffect();
  });
  // The boxes of one code pass the focus on as it is typed.
  listen('input', (event) => {
    textsStale = true;
    if (action.masks) mask(/** @type {Element} */ (event.composedPath()[0]));
  });
  listen('scroll', onScroll);
  listen('error', (event) => event.target instanceof HTMLImageElement && noteBrokenImage(event.target));
}

let lastScroll = -Infinity;

function onScroll() {
  textsStale = true;
  lastScroll = native.now();
  noteEffect();
}

/** @param {HTMLImageElement} img */
function noteBrokenImage(img) {
  if (!img.getAttribute('src') && !img.currentSrc) return;
  if (brokenImages.length < 200) brokenImages.push({ url: (img.currentSrc || img.src).slice(0, MAX_TEXT), name: img.alt, selector: selectorOf(img), img });
}

/** @returns {string[]} the text that appeared since the last call and is gone again */
function takeFleeting() {
  const gone = appeared.filter(({ holder, text }) => !holder.isConnected || !squeeze(holder.textContent ?? '').includes(text) || !isShown(holder));
  const page = gone.length ? squeeze(document.body?.innerText ?? '') : '';
  appeared = appeared.filter((a) => !gone.includes(a) && a.holder.closest('[role=status], [role=alert], [class*=toast i]')).slice(-10);
  return gone.map((a) => a.text).filter((text) => !page.includes(text));
}

/** Built-ins whose use leaves no mark on the DOM. They are watched only while a click is judged. */
const QUIET_CALLS = {
  Clipboard: 'writeText write readText read',
  Document: 'execCommand exitFullscreen',
  Navigator: 'share vibrate',
  Element: 'requestFullscreen animate scrollIntoView scrollTo scrollBy',
  HTMLElement: 'focus',
  HTMLInputElement: 'showPicker select',
  HTMLMediaElement: 'play pause',
  AudioScheduledSourceNode: 'start',
  AudioBufferSourceNode: 'start',
  SpeechSynthesis: 'speak cancel',
  Geolocation: 'getCurrentPosition watchPosition',
  MediaDevices: 'getUserMedia getDisplayMedia',
  CredentialsContainer: 'get create',
  History: 'back forward go',
  CSSStyleSheet: 'insertRule deleteRule replaceSync',
};

const DRAWING_CALLS = {
  CanvasRenderingContext2D: 'fill stroke fillRect strokeRect clearRect fillText drawImage putImageData',
  WebGLRenderingContext: 'clear drawArrays drawElements',
  WebGL2RenderingContext: 'clear drawArrays drawElements',
};

/** @type {(() => void)[]} */
let spies = [];

function startSpies() {
  const scope = /** @type {any} */ (globalThis);
  /** @param {any} owner @param {string} names @param {() => void} note */
  const spy = (owner, names, note) => {
    for (const name of names.split(' ')) {
      spies.push(intercept(owner, name, (call) => {
        note();
        return call();
      }));
    }
  };
  const perceived = () => noteUnseenEffect('perceived');
  for (const [type, names] of Object.entries(QUIET_CALLS)) spy(scope[type]?.prototype, names, perceived);
  spy(scope.Storage?.prototype, 'setItem removeItem clear', noteUnseenEffect);
  spy(scope.BroadcastChannel?.prototype, 'postMessage', noteUnseenEffect);
  spy(scope.Navigator?.prototype, 'sendBeacon', () => noteUnseenEffect('request'));
  // A canvas that repaints for ever may show the action's result in a frame that is not the action's own.
  const drew = () => {
    action.signs.add('perceived');
    noteEffect();
  };
  for (const [type, names] of Object.entries(DRAWING_CALLS)) spy(scope[type]?.prototype, names, drew);
  spy(scope, 'print open scrollTo scrollBy showOpenFilePicker showSaveFilePicker', perceived);
  spy(scope.Notification, 'requestPermission', perceived);
}

function stopSpies() {
  for (const restore of spies.reverse()) restore();
  spies = [];
}

/** Scripts change cookies and field values without any event.
 * @returns {{fields: string, cookies: string}} */
function silentState() {
  const fields = [.../** @type {NodeListOf<HTMLInputElement>} */ (document.querySelectorAll('input, textarea, select'))].slice(0, 500);
  let cookies = '';
  try {
    cookies = document.cookie;
  } catch { /* A sandboxed frame has none. */ }
  return { fields: fields.map((field) => `${field.value}${field.checked}`).join('\0'), cookies };
}
