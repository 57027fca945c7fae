// Builds the gallery, unless its sources are as they were, and serves it. Run by itself, it prints its address.
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { build } from 'esbuild';

const here = (/** @type {string[]} */ ...parts) => path.join(import.meta.dirname, ...parts);
const OUT = here('node_modules', '.gallery');
const SOURCES = fs.readdirSync(here('pages')).sort().map((name) => here('pages', name));
const ENTRIES = SOURCES.filter((file) => /(?<!page)\.jsx?$/.test(file));
const PAGES = ENTRIES.map((file) => path.parse(file).name);
const TYPES = new Map([['.html', 'text/html; charset=utf-8'], ['.js', 'text/javascript'], ['.css', 'text/css']]);

/** @param {string} title @param {string} body @returns {string} */
function frame(title, body) {
  return `<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>${title}</title><link rel="icon" href="data:,">
<style>body{font:16px/1.5 sans-serif;max-width:640px;margin:0 auto;padding:16px 24px}#widgets{display:flex;flex-direction:column;align-items:start;gap:12px}#widgets>p{margin:0}nav a{display:block;padding:4px}</style>
<main><h1>${title}</h1>${body}</main>`;
}

async function ensureBuilt() {
  const hash = createHash('sha256');
  for (const file of [...SOURCES, here('package-lock.json'), import.meta.filename]) hash.update(fs.readFileSync(file));
  const stamp = path.join(OUT, hash.digest('hex'));
  if (fs.existsSync(stamp)) return;
  fs.rmSync(OUT, { recursive: true, force: true });
  await build({
    entryPoints: [...ENTRIES.map((file, i) => ({ in: file, out: PAGES[i] })), { in: 'monaco-editor/editor/editor.worker.js', out: 'monaco-worker' }],
    absWorkingDir: here(), outdir: OUT, bundle: true, format: 'esm', minify: true, jsx: 'automatic', loader: { '.ttf': 'file' }, logLevel: 'error',
  });
  fs.copyFileSync(here('node_modules/msw/lib/mockServiceWorker.js'), path.join(OUT, 'mockServiceWorker.js'));
  fs.writeFileSync(path.join(OUT, 'index.html'), frame('Gallery', `<nav>${PAGES.map((name) => `<a href="/${name}">${name}</a>`).join('')}</nav>`));
  for (const name of PAGES) {
    const style = fs.existsSync(path.join(OUT, `${name}.css`)) ? `<link rel="stylesheet" href="/${name}.css">` : '';
    fs.writeFileSync(path.join(OUT, `${name}.html`), frame(name, `${style}<div id="widgets"></div><script type="module" src="/${name}.js"></script>`));
  }
  fs.writeFileSync(stamp, '');
}

/** @returns {Promise<{url: string, pages: string[], close: () => void}>} */
export async function serveGallery() {
  await ensureBuilt();
  const server = http.createServer((request, response) => {
    const name = path.basename(new URL(request.url ?? '', 'http://gallery').pathname) || 'index';
    const file = path.join(OUT, path.extname(name) ? name : `${name}.html`);
    if (!fs.existsSync(file)) response.writeHead(404).end();
    else response.writeHead(200, { 'content-type': TYPES.get(path.extname(file)) ?? 'application/octet-stream' }).end(fs.readFileSync(file));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = /** @type {import('node:net').AddressInfo} */ (server.address());
  return { url: `http://127.0.0.1:${port}/`, pages: PAGES, close: () => server.close().closeAllConnections() };
}

if (process.argv[1] === import.meta.filename) console.log((await serveGallery()).url);
