// What WebDriver BiDi does not tell or do, and a page can: who sent a request, a socket's messages, a move that is about
// to begin. It runs ahead of the agent, and only under that protocol.

import { watchConsole } from './probe_console.js';
import { dragFile, watchDrags } from './probe_drags.js';
import { declarationOf } from './probe_styles.js';
import { listen, wrap } from './probe_wrap.js';
/** @import { Tell } from './probe_wrap.js' */

const MAX_TEXT = 32 << 10;
const { find } = Array.prototype;

/** @param {Tell} tell */
function watchRequests(tell) {
  /** @param {unknown} url */
  const sent = (url) => tell({ kind: 'request', url: URL.parse(String(url), document.baseURI)?.href, stack: new Error().stack });
  wrap(globalThis, 'fetch', (_, [input]) => sent(input instanceof Request ? input.url : input));
  wrap(Navigator.prototype, 'sendBeacon', (_, [url]) => sent(url));
  /** @type {WeakMap<XMLHttpRequest, unknown>} */
  const addresses = new WeakMap();
  wrap(XMLHttpRequest.prototype, 'open', (xhr, [, url]) => addresses.set(xhr, url));
  wrap(XMLHttpRequest.prototype, 'send', (xhr) => sent(addresses.get(xhr)));
}

/** @param {Tell} tell */
function watchSockets(tell) {
  const dataOf = /** @type {() => unknown} */ (Object.getOwnPropertyDescriptor(MessageEvent.prototype, 'data')?.get);
  /** @param {WebSocket} socket @param {string} what @param {any} [data] */
  const note = (socket, what, data = '') => tell({
    kind: 'socket', what, url: socket.url, text: typeof data === 'string' ? data.slice(0, MAX_TEXT) : `(${data?.byteLength ?? data?.size} binary bytes)`,
  });
  wrap(WebSocket.prototype, 'send', (socket, [data]) => socket.readyState === 1 && note(socket, 'sent', data));
  const watched = new Proxy(WebSocket, {
    construct(type, args, made) {
      const socket = Reflect.construct(type, args, made);
      note(socket, 'open');
      listen(socket, 'message', (event) => note(socket, 'received', Reflect.apply(dataOf, event, [])));
      listen(socket, 'error', () => note(socket, 'error', 'the connection failed'));
      listen(socket, 'close', () => note(socket, 'closed'));
      return socket;
    },
  });
  Object.assign(globalThis, { WebSocket: WebSocket.prototype.constructor = watched });
}

/** @param {Tell} tell */
function watchMoves(tell) {
  const scope = /** @type {any} */ (globalThis);
  const soon = scope.scheduler.postTask.bind(scope.scheduler);
  const opens = (/** @type {string} */ target) => !/^(_self|_top|_parent|)$/i.test(target) && !document.getElementsByName(target).length;
  if (scope.navigation) {
    listen(scope.navigation, 'navigate', ({ destination, sourceElement: from, formData }) => {
      if (!destination.sameDocument) tell({ kind: 'move', formGet: !formData && Boolean(from instanceof HTMLFormElement || from?.form) });
    });
  }
  wrap(globalThis, 'open', (_, [url, target]) => opens(String(target || '_blank')) && tell({ kind: 'window', url: url ? URL.parse(url, document.baseURI)?.href : '' }));
  for (const type of ['click', 'submit']) {
    listen(window, type, (event) => {
      const el = Reflect.apply(find, event.composedPath(), [(/** @type {unknown} */ node) => node instanceof (type === 'click' ? HTMLAnchorElement : HTMLFormElement)]);
      const url = el && (type === 'click' ? el.href : URL.parse(el.getAttribute('action') ?? '', document.baseURI)?.href);
      if (!url) return;
      const target = el.getAttribute('target') ?? '';
      const kind = opens(target) || event.ctrlKey || event.metaKey ? 'window' : target && 'move';
      // The app's own listeners have yet to run.
      if (kind) soon(() => event.defaultPrevented || tell({ kind, url }), { priority: 'user-blocking' });
    });
  }
}

/** An app may store by assignment, which nothing can watch. So the storage is also read before anything else is told.
 * @param {Tell} tell @returns {() => void} tells of what is new */
function watchStorage(tell) {
  /** @type {Map<string, string>} */
  const known = new Map();
  let last = -Infinity;
  let took = 0;
  const note = (/** @type {string} */ name, /** @type {string} */ text) => {
    if (known.get(name) !== text) tell({ kind: 'stored', name, text: text.slice(0, 2 * MAX_TEXT) });
    known.set(name, text);
  };
  wrap(Storage.prototype, 'setItem', (_, [name, text]) => note(String(name), String(text)));
  const now = performance.now.bind(performance);
  return () => {
    // A flood of lines must not multiply the cost of a large storage.
    if (took > 1 && now() - last < 20 * took) return;
    last = now();
    try {
      for (const area of [localStorage, sessionStorage]) for (const [name, text] of Object.entries(area)) note(name, text);
    } catch { /* A page with no origin has no storage. */ }
    took = now() - last;
  };
}

/** @returns {(chain: Record<string, any>) => object[]} lists the handlers along the agent's listenerChain, with their text */
function watchListeners() {
  /** @type {WeakMap<object, [string, any][]>} */
  const added = new WeakMap();
  const without = (/** @type {object} */ target, /** @type {any[]} */ [type, handler]) => (added.get(target) ?? []).filter(([t, h]) => t !== type || h !== handler);
  wrap(EventTarget.prototype, 'addEventListener', (target, args) => target instanceof Node && added.set(target, [...without(target, args), [args[0], args[1]]]));
  wrap(EventTarget.prototype, 'removeEventListener', (target, args) => added.has(target) && added.set(target, without(target, args)));
  const { toString } = Function.prototype;
  const textOf = (/** @type {any} */ handler) => (typeof handler === 'function' ? String(Reflect.apply(toString, handler, [])).slice(0, 2000) : '');
  return (chain) => {
    const keys = Object.keys(chain).map((key) => {
      const [level, type, ...name] = key.split(' ');
      return { level, type, on: name.join(' '), value: chain[key] };
    });
    return keys.filter(({ type }) => type === 'node').flatMap(({ level, on, value: node }) => {
      const framework = keys.filter((key) => key.level === level && key.type !== 'node').map(({ type, value }) => [type, value]);
      const own = [...added.get(node) ?? []];
      for (const name in node) if (name.startsWith('on') && typeof node[name] === 'function') own.push([name.slice(2), node[name]]);
      return [...framework, ...own.filter(([type]) => !framework.some(([known]) => known === type))].map(([type, handler]) => ({ type, on, text: textOf(handler) }));
    });
  };
}

/** Enters a text as if it were pasted. @param {string} text @returns {Window | null | undefined} the frame that has the focus instead */
function insert(text) {
  let el = document.activeElement;
  while (el?.shadowRoot?.activeElement) el = el.shadowRoot.activeElement;
  if (el instanceof HTMLIFrameElement) return el.contentWindow;
  const asked = new InputEvent('beforeinput', { inputType: 'insertText', data: text, bubbles: true, cancelable: true, composed: true });
  if (text && el?.dispatchEvent(asked)) document.execCommand('insertText', false, text);
  return undefined;
}

/** Some libraries give arrays a toJSON of their own. @param {unknown} value @returns {string} */
function pack(value) {
  return JSON.stringify(value, 'toJSON' in [] ? /** @this {any} */ function asItIs(key) { return this[key]; } : undefined);
}

/** @param {(message: string) => void} channel */
export function installProbe(channel) {
  const say = (/** @type {object} */ facts) => channel(pack(facts));
  const readStorage = watchStorage(say);
  const tell = (/** @type {object} */ facts) => {
    readStorage();
    say(facts);
  };
  watchConsole(tell);
  watchRequests(tell);
  watchSockets(tell);
  watchMoves(tell);
  watchDrags();
  const now = performance.now.bind(performance);
  /** Runs a call of the adapter's, and owns up if that held the page for long. @param {() => unknown} ask */
  const answer = (ask) => {
    const began = now();
    const value = ask();
    if (now() - began > 1000) say({ kind: 'slow' });
    return value instanceof Promise ? value.then(pack) : pack(value);
  };
  Object.defineProperty(globalThis, Symbol.for('uidebug.probe'), { value: { answer, insert, dragFile, declarationOf, listenersOf: watchListeners() } });
}
