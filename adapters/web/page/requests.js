// Requests and other work that ends in a promise or an event, as causes to wait for.

import { action, BACKGROUND, descend, intercept, isCaused, native, noteUnseenEffect, resumeAs, running, track, wake, withoutOurFrames } from './causes.js';
import { LONGEST_TIMER, sendMarked } from './timers.js';
import { isTooling } from './tooling.js';
/** @import { Cause, Work } from './causes.js' */

/** @param {Promise<any>} promise @param {Cause} cause @param {Work} work @param {(value: any) => void} [then]
 * @returns {Promise<any>} a promise of the same fate, so that a rejection that nobody handles still shows */
function follow(promise, cause, work, then) {
  const done = track(cause, work);
  const end = () => {
    resumeAs(cause);
    done();
  };
  return promise.then((value) => {
    then?.(value);
    end();
    return value;
  }, (error) => {
    end();
    throw withoutOurFrames(error);
  });
}

/** Waits for target's next event of one of the types, or for a time at most.
 * @param {EventTarget} target @param {string[]} types @param {Work} work @param {number} [patience] */
function followEvent(target, types, work, patience) {
  const cause = descend(-1);
  const done = track(cause, work);
  const over = new AbortController();
  const end = () => {
    over.abort();
    done();
  };
  for (const type of types) native.listen.call(target, type, end, { signal: over.signal });
  if (patience) native.setTimeout(end, patience);
  noteUnseenEffect();
}

/** @param {unknown} method @param {unknown} url @returns {Work} */
function requestWork(method, url) {
  const href = URL.parse(String(url), document.baseURI)?.href.split('#')[0] ?? String(url);
  return { label: `${String(method ?? 'GET').toUpperCase()} ${href}`, url: href };
}

/** Chrome keeps a body for the protocol only once the page has read it, and the server's reason for a failure is in
 * a body that the page often ignores.
 * @param {Response} response */
async function drain(response) {
  if (response.statusText === OWN_ANSWER) return;
  const type = response.headers.get('content-type') ?? '';
  const small = Number(response.headers.get('content-length') ?? Infinity) <= 1 << 16;
  if (!response.body || !(small || response.status >= 400 || /^application\/([\w.-]+\+)?json/.test(type))) return;
  const reader = /** @type {ReadableStream<Uint8Array>} */ (response.clone().body).getReader();
  const giveUp = () => void reader.cancel().catch(() => {});
  const timer = native.setTimeout(giveUp, 5000);
  for (let size = 0; size < 1 << 18;) {
    const chunk = await Reflect.apply(nativeRead, reader, []).catch(() => undefined);
    if (!chunk?.value) break;
    size += chunk.value.length;
  }
  native.clearTimeout(timer);
  giveUp();
}

const nativeRead = ReadableStreamDefaultReader.prototype.read;

/** The status text of an answer that the adapter made. To read more of one would pass for the app's reading it. */
const OWN_ANSWER = 'Answered by uidebug';

/** The labels of the requests whose answers the adapter is holding, and that no action waits for.
 * @type {string[]} */
export let waived = [];

/** @param {string[]} labels */
export function waive(labels) {
  waived = labels;
  wake();
}

/** An app whose requests a service worker answers is not ready until that is active.
 * @param {ServiceWorkerRegistration} registration @param {Cause} cause */
function followActivation(registration, cause) {
  const worker = registration.installing ?? registration.waiting ?? registration.active;
  if (!worker || worker.state === 'activated' || worker === registration.waiting) return;
  const done = track(cause, { label: 'a service worker' });
  native.listen.call(worker, 'statechange', () => /activated|redundant/.test(worker.state) && done());
  native.setTimeout(done, 2000);
}

/** The addresses that were answered with a page, which the app then read as JSON.
 * @type {string[]} */
export const misread = [];

/** The synchronous requests that kept the page from doing anything else for long.
 * @type {{url?: string, ms: number, stack: string}[]} */
export const blockages = [];
const LONG_BLOCKAGE = 2000;

/** @param {() => unknown} send @param {Work} work */
function timeSending(send, { url }) {
  const began = native.now();
  try {
    return send();
  } finally {
    const ms = native.now() - began;
    if (ms >= LONG_BLOCKAGE && blockages.length < 20) blockages.push({ url, ms, stack: String(withoutOurFrames(new Error()).stack) });
  }
}

function trackPushes() {
  // What a server or a worker sends unasked is no answer to a click. The app reads its data before it acts on it.
  const data = Object.getOwnPropertyDescriptor(MessageEvent.prototype, 'data');
  intercept(data, 'get', (read, event) => {
    const pushed = [WebSocket, EventSource, Worker, BroadcastChannel].some((type) => event.target instanceof type);
    if (pushed && !running && !action.signs.size && !action.pending.size) resumeAs(BACKGROUND, 'background');
    return read();
  });
  if (data) Object.defineProperty(MessageEvent.prototype, 'data', data);
}

export function trackRequests() {
  trackPushes();
  intercept(globalThis, 'fetch', (call, _, [input, init]) => {
    const request = input instanceof Request ? input : undefined;
    const work = requestWork(init?.method ?? request?.method, request?.url ?? input);
    if (isTooling(work.url)) return follow(call(), BACKGROUND, work);
    noteUnseenEffect('request');
    return follow(sendMarked(call), descend(-1), work, drain);
  });
  for (const name of ['json', 'text', 'blob', 'arrayBuffer', 'bytes', 'formData']) {
    intercept(Response.prototype, name, (call, response) => {
      // A redirect to a page is how many a server says that nobody is signed in.
      const isPage = response.ok && !response.redirected && /^text\/html/.test(response.headers.get('content-type') ?? '');
      const body = name === 'json' && isPage ? call().catch((/** @type {unknown} */ error) => {
        if (error instanceof SyntaxError && misread.length < 20) misread.push(response.url);
        throw error;
      }) : call();
      return follow(body, descend(-1), { label: `the body of ${response.url}` });
    });
    intercept(Blob.prototype, name, (call) => follow(call(), descend(-1), { label: 'reading a file' }));
  }
  // A stream may never end, so it is followed like a timer that repeats.
  intercept(ReadableStreamDefaultReader.prototype, 'read', (call) => {
    const cause = descend(-3);
    const work = { label: 'a stream' };
    if (cause.action) native.setTimeout(track(cause, work), LONGEST_TIMER);
    return follow(call(), cause, work);
  });

  /** @type {WeakMap<XMLHttpRequest, {work: Work, cause: Cause, blocks: boolean, done: () => void}>} */
  const exchanges = new WeakMap();
  intercept(XMLHttpRequest.prototype, 'open', (call, xhr, [method, url, ...rest]) => {
    if (!exchanges.has(xhr)) {
      const resume = () => xhr.readyState === 4 && resumeAs(exchanges.get(xhr)?.cause ?? BACKGROUND);
      native.listen.call(xhr, 'readystatechange', resume, true);
      native.listen.call(xhr, 'loadend', () => xhr.readyState !== 1 && exchanges.get(xhr)?.done());
    }
    exchanges.get(xhr)?.done();
    exchanges.set(xhr, { work: requestWork(method, url), cause: BACKGROUND, blocks: rest.length > 0 && !rest[0], done() {} });
    return call();
  });
  intercept(XMLHttpRequest.prototype, 'send', (call, xhr) => {
    const exchange = exchanges.get(xhr);
    if (exchange && xhr.readyState === 1) {
      exchange.cause = descend(-1);
      exchange.done = track(exchange.cause, exchange.work);
      noteUnseenEffect('request');
    }
    return exchange?.blocks ? timeSending(call, exchange.work) : sendMarked(call);
  });

  /** @param {any} owner @param {string} name @param {string[]} types @param {string} label @param {number} patience */
  const until = (owner, name, types, label, patience) => intercept(owner, name, (call, self) => {
    const result = call();
    if (isCaused() && !isTooling(self.url)) followEvent(result instanceof EventTarget ? result : self, types, { label }, patience);
    return result;
  });
  until(WebSocket.prototype, 'send', ['message', 'close'], 'an answer on a socket', 400);
  intercept(globalThis.ServiceWorkerContainer?.prototype, 'register', (call) => {
    const cause = descend(-1);
    return follow(call(), cause, { label: 'a service worker' }, (registration) => followActivation(registration, cause));
  });
  until(Worker.prototype, 'postMessage', ['message', 'error'], 'an answer from a worker', LONGEST_TIMER);
  until(globalThis.IDBDatabase?.prototype, 'transaction', ['complete', 'abort'], 'a database transaction', 3000);
  for (const name of ['readAsText', 'readAsDataURL', 'readAsArrayBuffer']) until(FileReader.prototype, name, ['loadend'], 'reading a file', 3000);
}
