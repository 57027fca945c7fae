// Serves an app of the corpus on loopback, with a small mock API. To look at one:
//
//   node bench/corpus/serve.mjs DIR [PORT]
//
// For any method:
//   /api/ok/<anything>             200 JSON
//   /api/status/<code>/<anything>  that code with a JSON error body
//   /api/slow/<ms>/<anything>      200 JSON after <ms>
import { createServer, STATUS_CODES } from 'node:http';
import { readFile, stat } from 'node:fs/promises';
import { extname, join, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';

/** @typedef {import('node:http').ServerResponse} Response */

/** @type {Record<string, string>} */
const TYPES = {
  '.html': 'text/html; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.json': 'application/json; charset=utf-8',
  '.txt': 'text/plain; charset=utf-8',
  '.svg': 'image/svg+xml',
};

/** @param {Response} res @param {number} code @param {string} type @param {string | Buffer} body @param {object} [headers] */
function send(res, code, type, body, headers) {
  res.writeHead(code, { 'content-type': type, 'cache-control': 'no-store', ...headers });
  res.end(body);
}
/** @param {Response} res @param {number} code @param {object} value */
const json = (res, code, value) => send(res, code, TYPES['.json'], JSON.stringify(value));
/** @param {Response} res @param {number} code @param {object} [headers] */
const plain = (res, code, headers) => send(res, code, TYPES['.txt'], `${code} ${STATUS_CODES[code]}\n`, headers);

/** @param {string} root @param {import('node:http').IncomingMessage} req @param {Response} res */
async function handle(root, req, res) {
  req.resume();
  let url, path, match;
  try {
    url = new URL(`http://127.0.0.1${req.url}`);
    path = decodeURIComponent(url.pathname);
  } catch {
    return plain(res, 400);
  }
  if (path === '/favicon.ico') return res.writeHead(204).end();
  if (/^\/api\/ok(\/|$)/.test(path)) return json(res, 200, { ok: true });
  if ((match = /^\/api\/status\/([2-5]\d\d)(\/|$)/.exec(path))) {
    const status = Number(match[1]);
    return json(res, status, { ok: false, status, error: STATUS_CODES[status] ?? 'Error' });
  }
  if ((match = /^\/api\/slow\/(\d{1,9})(\/|$)/.exec(path))) {
    const timer = setTimeout(() => json(res, 200, { ok: true }), Number(match[1]));
    return res.on('close', () => clearTimeout(timer));
  }
  let file = join(root, path);
  if (file !== root && !file.startsWith(root + sep)) return plain(res, 404);
  try {
    if ((await stat(file)).isDirectory()) {
      if (!path.endsWith('/')) return plain(res, 301, { location: `./${url.pathname.split('/').pop()}/${url.search}` });
      file = join(file, 'index.html');
    }
    send(res, 200, TYPES[extname(file).toLowerCase()] ?? 'application/octet-stream', await readFile(file));
  } catch {
    plain(res, 404);
  }
}

/** @param {string} dir @returns {Promise<{url: string, close: () => Promise<void>}>} */
export async function serve(dir, port = 0) {
  const root = resolve(dir);
  const server = createServer((req, res) => handle(root, req, res));
  await new Promise((done, fail) => server.once('error', fail).listen(port, '127.0.0.1', () => done(null)));
  return {
    url: `http://127.0.0.1:${/** @type {import('node:net').AddressInfo} */ (server.address()).port}/`,
    close: () => new Promise((done) => {
      server.close(() => done());
      server.closeAllConnections();
    }),
  };
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const [dir, port = '0'] = process.argv.slice(2);
  if (!dir || !/^\d+$/.test(port)) {
    console.error('usage: node serve.mjs DIR [PORT]');
    process.exit(2);
  }
  console.log((await serve(dir, Number(port))).url);
}
