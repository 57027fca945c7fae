#!/usr/bin/env node
// Audits a site of 25 pages and one of 250, and prints the time and the peak memory of uidebug's own process. Linux only.
import { execFile, execFileSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import os from 'node:os';
import path from 'node:path';

const binary = process.env.UIDEBUG_BIN ?? path.join(path.dirname(import.meta.dirname), 'bin/uidebug');
// Addresses that differ only in their numbers would be taken for one page.
const nameOf = (/** @type {number} */ n) => [...String(n)].map((digit) => 'bcdfghjklm'[Number(digit)] + 'o').join('');

/** Each page has a button, and leads to up to four more. @param {number} n @param {number} pages @returns {string} */
function page(n, pages) {
  const links = [1, 2, 3, 4].map((i) => 4 * n + i).filter((next) => next < pages).map((next) => `<li><a href="/${nameOf(next)}">Room ${nameOf(next)}</a>`);
  return `<!doctype html><html lang="en"><title>Room</title><meta name="viewport" content="width=device-width"><link rel="icon" href="data:,">
<style>li{margin:12px}</style><main><h1>Room ${nameOf(n)}</h1><ul>${links.join('')}</ul><button onclick="this.after(' Lit')">Light ${nameOf(n)}</button></main>`;
}

for (const pages of [25, 250]) {
  const site = new Map(Array.from({ length: pages }, (_, n) => [`/${nameOf(n)}`, page(n, pages)]));
  const server = http.createServer(({ url = '' }, res) => res.writeHead(site.has(url) ? 200 : 404, { 'content-type': 'text/html' }).end(site.get(url)));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const cwd = fs.mkdtempSync(path.join(os.tmpdir(), 'uidebug-growth-')), env = { ...process.env, UIDEBUG_HOME: path.join(cwd, 'state') };
  fs.writeFileSync(path.join(cwd, '.ui-debugger-mcp.json'), '{"targets": {"web": {"adapter": "browser", "audit": {"maxPages": 1000, "maxActions": 10000}}}}');
  const url = `http://127.0.0.1:${/** @type {import('node:net').AddressInfo} */ (server.address()).port}/${nameOf(0)}`;
  const began = performance.now();
  let peak = 0;
  const out = await new Promise((done) => {
    const child = execFile(binary, ['run', url, '--json', '--timeout', '1800'], { cwd, env, maxBuffer: 1 << 28 }, (_, printed) => done(printed));
    const watch = setInterval(() => (peak = Number(fs.readFileSync(`/proc/${child.pid}/status`, 'utf8').match(/VmHWM:\s+(\d+)/)?.[1] ?? peak)), 200);
    child.on('exit', () => clearInterval(watch));
  });
  console.log(`${pages} pages: ${((performance.now() - began) / 1000).toFixed(1)} s, ${Math.round(peak / 1024)} MiB. ${JSON.parse(out).summary}`);
  server.close();
  execFileSync(binary, ['engine', 'stop'], { env });
  fs.rmSync(cwd, { recursive: true, force: true, maxRetries: 5 });
}
