// A proxy on loopback that seeds faults into an app by rewriting what passes, and counts how often each one applied.
import { once } from 'node:events';
import http from 'node:http';
import net from 'node:net';
import { buffer } from 'node:stream/consumers';

// Bodies are held as latin1, which keeps every byte.
const read = async (stream) => (await buffer(stream)).toString('latin1');
const without = (headers, ...names) => Object.fromEntries(Object.entries(headers).filter(([name]) => !names.includes(name)));

/**
 * Serves `app` (an origin) with `faults` until the test ends. A fault's `rewrite` has `on`, a pattern for "METHOD /path?query",
 * and `request(req, get)` or `response(res, req, memory)`, which change their first argument. A change counts as a hit.
 */
export async function proxy(t, app, faults) {
  const { host, hostname, port } = new URL(app);
  const hits = new Map(faults.map((fault) => [fault, 0]));
  const memory = new Map(faults.map((fault) => [fault, {}]));
  const errors = [];

  const send = ({ method, url, headers, body }, signal) => new Promise((resolve, reject) => {
    const sent = { ...without(headers, 'accept-encoding', 'transfer-encoding'), ...(body && { 'content-length': body.length }) };
    http.request({ hostname, port, method, path: url, headers: sent, agent: false, signal }, resolve).on('error', reject).end(body, 'latin1');
  });

  async function apply(fault, part, message, ...rest) {
    const { status, body } = message;
    try {
      await fault.rewrite[part]?.(message, ...rest);
    } catch (error) {
      errors.push(`${fault.what}: ${error.stack}`);
    }
    if (message.status !== status || message.body !== body) hits.set(fault, hits.get(fault) + 1);
  }

  async function pass(incoming, outgoing) {
    const gone = new AbortController();
    outgoing.on('close', () => gone.abort());
    const req = { method: incoming.method, url: incoming.url, headers: incoming.headers, body: await read(incoming) };
    const due = faults.filter((fault) => fault.rewrite.on.test(`${req.method} ${req.url}`));
    const get = async (url) => read(await send({ method: 'GET', url, headers: without(req.headers, 'content-length', 'content-type') }));
    for (const fault of due) await apply(fault, 'request', req, get);

    const answer = await send(req, gone.signal);
    const headers = without(answer.headers, 'content-length', 'transfer-encoding', 'connection');
    if (headers['content-type']?.includes('event-stream')) return answer.on('error', () => outgoing.destroy()).pipe(outgoing.writeHead(answer.statusCode, headers));
    const res = { status: answer.statusCode, headers, body: await read(answer) };
    // The app sees the browser's own Host and Origin, but may also know its address from its config.
    if (headers.location) headers.location = headers.location.replace(host, req.headers.host);
    if (/html|json/.test(headers['content-type'])) res.body = res.body.replaceAll(host, req.headers.host);
    for (const fault of due) await apply(fault, 'response', res, req, memory.get(fault));
    outgoing.writeHead(res.status, { ...res.headers, 'content-length': res.body.length }).end(res.body, 'latin1');
  }

  const server = http.createServer((incoming, outgoing) => pass(incoming, outgoing).catch(() => outgoing.destroy()));
  server.keepAliveTimeout = 0;
  server.on('upgrade', (req, browser, head) => {
    const upstream = net.connect(port, hostname);
    upstream.write(`${req.method} ${req.url} HTTP/1.1\r\n${Object.entries(req.headers).map(([name, value]) => `${name}: ${value}\r\n`).join('')}\r\n`);
    upstream.write(head);
    for (const [from, to] of [[browser, upstream], [upstream, browser]]) from.on('error', () => to.destroy()).pipe(to);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, hits, errors };
}
