// What the protocol cannot intercept, in a page or a worker. A socket's message waits here until the adapter has ruled
// on it, so one that nobody rules on is never sent.

import { isTooling } from './tooling.js';

/** @param {string} binding the name of the function that reaches the adapter
 * @param {string} ownAnswer the status text of an answer that the adapter made
 * @param {boolean} seesSharedWorkers whether the adapter intercepts what a shared worker sends */
export function installTap(binding, ownAnswer, seesSharedWorkers) {
  const scope = /** @type {any} */ (globalThis);
  const { apply } = Reflect;
  const { stringify } = JSON;
  const report = scope[binding];
  delete scope[binding];
  const tell = (/** @type {object} */ facts) => report(stringify(facts));
  /** @type {(() => void)[]} */
  const undo = [];

  /** Wraps a method or a getter, or with no `around` takes it away.
   * @param {any} owner @param {string} name @param {(call: (args: any[]) => any, self: any, args: any[]) => any} [around] */
  const replace = (owner, name, around) => {
    const was = owner && Object.getOwnPropertyDescriptor(owner, name);
    if (!was) return;
    undo.push(() => Object.defineProperty(owner, name, was));
    if (!around) return void delete owner[name];
    const part = was.get ? 'get' : 'value';
    const proxy = new Proxy(was[part], { apply: (target, self, args) => around((given) => apply(target, self, given), self, args) });
    Object.defineProperty(owner, name, { ...was, [part]: proxy });
  };

  /** Messages and closings, in the order in which the app asked for them.
   * @type {{id: number, send: () => void, allowed?: boolean}[]} */
  const queue = [];
  let lastId = 0;
  let removed = false;
  const flush = () => {
    while (queue[0]?.allowed !== undefined) {
      const [next] = queue.splice(0, 1);
      try {
        if (next.allowed) next.send();
      } catch { /* The socket has closed meanwhile. */ }
    }
  };
  /** The app may reuse a buffer as soon as it has sent it. @param {any} data @returns {any} */
  const copyOf = (data) => {
    if (ArrayBuffer.isView(data)) return data.buffer.slice(data.byteOffset, data.byteOffset + data.byteLength);
    return data instanceof ArrayBuffer ? data.slice(0) : data;
  };

  for (const type of [scope.WebSocket, scope.RTCDataChannel]) {
    replace(type?.prototype, 'send', (send, socket, args) => {
      if (removed || isTooling(socket.url) || (socket.readyState !== 1 && socket.readyState !== 'open')) return send(args);
      const id = ++lastId;
      const data = copyOf(args[0]);
      queue.push({ id, send: () => send([data]) });
      const text = typeof data === 'string' && data.length < 1 << 16 ? data : `(binary or long) ${Math.random()}`;
      return void tell({ kind: 'message', id, url: socket.url ?? `webrtc:${socket.label}`, protocol: socket.protocol, data: text });
    });
    replace(type?.prototype, 'close', (close, _, args) => (queue.length ? void queue.push({ id: 0, send: () => close(args), allowed: true }) : close(args)));
  }

  // What these send cannot be stopped. Not all browsers have them, so apps do without.
  for (const name of ['WebSocketStream', 'WebTransport', 'BackgroundFetchManager', ...(seesSharedWorkers ? [] : ['SharedWorker'])]) replace(scope, name);
  replace(scope.ServiceWorkerRegistration?.prototype, 'backgroundFetch');

  /** @type {[any, string][]} */
  const answers = [
    [scope.Response, 'ok status headers body json text blob arrayBuffer bytes formData'],
    [scope.XMLHttpRequest, 'status response responseText getResponseHeader getAllResponseHeaders'],
  ];
  for (const [type, names] of answers) {
    for (const name of names.split(' ')) {
      replace(type?.prototype, name, (read, answer, args) => {
        if (!removed && answer.statusText === ownAnswer) tell({ kind: 'read' });
        return read(args);
      });
    }
  }
  replace(scope.XMLHttpRequest?.prototype, 'open', (open, _, args) => {
    if (!removed && args.length > 2 && !args[2]) tell({ kind: 'blocking' });
    return open(args);
  });

  Object.defineProperty(scope, Symbol.for('uidebug.tap'), {
    value: {
      /** @param {number} id @param {boolean} allowed */
      rule(id, allowed) {
        const message = queue.find((m) => m.id === id);
        if (message) message.allowed = allowed;
        flush();
      },
      remove() {
        removed = true;
        queue.length = 0;
        for (const restore of undo.reverse()) restore();
      },
    },
  });
}
