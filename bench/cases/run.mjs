#!/usr/bin/env node
// Runs cases: small apps, each with what uidebug must make of it.
//
//   node bench/cases/run.mjs [FILE.mjs...] [--only NAME,NAME] [--browser firefox]
//
// With no file it runs every one in this folder. A file's default export maps each case's name to a Case. What the
// cases want is model-labelled.
import fs from 'node:fs';
import http from 'node:http';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import { findingsOf, uidebug } from '../cli.mjs';

/** @typedef {Record<string, string>} Texts */
/** @typedef {{status?: number, json?: unknown, html?: string, text?: string, headers?: Texts, delay?: number}} Reply */
/**
 * @typedef {object} Case
 * @property {Texts} [files] What is served, by path. An .html file gets a doctype, a title and a plain style.
 * @property {(request: object, state: object) => Reply | false | undefined} [api] Answers first, or gives nothing. The request
 *   has method, path, query, headers, body and origin. The state is the case's own object.
 * @property {object} [config] Keys of the browser target.
 * @property {Texts} [project] Other files of the project.
 * @property {Texts} [env]
 * @property {string[]} [args]
 * @property {string} [steps]
 * @property {string} [path] Where the run begins.
 * @property {Texts} [edit] Files to change after the run. `uidebug verify` then runs.
 * @property {Want} want
 */
/**
 * @typedef {object} Want
 * @property {number | number[]} [exit]
 * @property {RegExp[]} [finds] Each is met by some "severity rule: words @ file:line".
 * @property {RegExp[]} [never] No finding meets these.
 * @property {boolean} [clean] No finding is above low.
 * @property {RegExp[]} [sent] Each is met by some "METHOD path body" that reached the server.
 * @property {RegExp[]} [unsent] No request meets these.
 * @property {RegExp} [says] It is met by findings.json.
 * @property {string[]} [hidden] These are in no output and no stored file.
 * @property {RegExp} [verdict] Each result of the verification meets it.
 * @property {(result: object) => boolean} [holds]
 */

const { values: options, positionals } = parseArgs({ allowPositionals: true, options: { only: { type: 'string' }, browser: { type: 'string' } } });

const HEAD = '<!doctype html><html lang="en"><meta charset="utf-8"><title>App</title><style>body{font:16px/1.5 sans-serif;margin:24px}' +
  'button,input,select,textarea{font:inherit;min-height:32px;min-width:32px;margin:4px}a{display:inline-block;padding:6px}label{display:block}</style>';
/** @type {Texts} */
const TYPES = { '.html': 'text/html; charset=utf-8', '.js': 'text/javascript', '.css': 'text/css', '.svg': 'image/svg+xml', '.json': 'application/json' };

/** @param {Case} app */
async function serve(app) {
  const site = { files: { ...app.files }, received: /** @type {string[]} */ ([]), state: {}, origin: '' };
  const server = http.createServer(async (req, res) => {
    let body = '';
    for await (const chunk of req) body += chunk;
    const url = new URL(req.url ?? '/', site.origin);
    site.received.push(`${req.method} ${req.url} ${body}`.trim());
    const name = url.pathname.slice(1) || 'index.html';
    const request = { method: req.method, path: url.pathname, query: url.searchParams, headers: req.headers, body, origin: site.origin };
    let reply = app.api?.(request, site.state) || undefined;
    if (!reply && name in site.files) {
      const type = TYPES[path.extname(name)] ?? 'text/plain';
      reply = name.endsWith('.html') ? { html: site.files[name] } : { text: site.files[name], headers: { 'content-type': type } };
    }
    reply ??= { status: name === 'favicon.ico' ? 204 : 404, text: '' };
    const [type, text] = 'json' in reply ? [TYPES['.json'], JSON.stringify(reply.json)]
      : 'html' in reply ? [TYPES['.html'], HEAD + reply.html] : ['text/plain', reply.text ?? ''];
    const send = () => res.writeHead(reply.status ?? 200, { 'content-type': type, 'cache-control': 'no-store', ...reply.headers }).end(text);
    setTimeout(send, reply.delay ?? 0).unref();
  });
  await new Promise((ok) => server.listen(0, '127.0.0.1', () => ok(null)));
  site.origin = `http://127.0.0.1:${/** @type {import('node:net').AddressInfo} */ (server.address()).port}`;
  return { ...site, close: () => { server.close(); server.closeAllConnections(); } };
}

/** @param {import('../cli.mjs').Finding} f */
const lineOf = (f) => `${f.severity} ${f.rule}: ${[f.detail, f.issue, f.where, f.element?.name].filter(Boolean).join(' | ')}` +
  (f.source ? ` @ ${f.source.file}:${f.source.line}` : '');

/** All that a run left in the project. @param {string} dir @param {Texts} given */
function stored(dir, given) {
  const names = fs.readdirSync(dir, { recursive: true, encoding: 'utf8' }).filter((name) => !(name in given) && fs.statSync(path.join(dir, name)).isFile());
  return names.map((name) => fs.readFileSync(path.join(dir, name), 'latin1')).join('\n');
}

/** Runs one case, and returns what falls short. @param {Case} app */
async function tryCase(app) {
  const dir = fs.mkdtempSync(path.join(os.tmpdir(), 'case-'));
  const site = await serve(app);
  try {
    const url = site.origin + (app.path ?? '/');
    const given = { ...app.project };
    if (app.config) given['.ui-debugger-mcp.json'] = JSON.stringify({ targets: { web: { adapter: 'browser', url, ...app.config } } });
    if (app.steps) given['case.steps'] = app.steps;
    for (const [name, text] of Object.entries(given)) fs.writeFileSync(path.join(dir, name), text);
    const args = ['run', app.config ? 'web' : url, ...(app.steps ? ['--steps', 'case.steps'] : []), '--timeout', '90',
      ...(options.browser ? ['--browser', options.browser] : []), ...(app.args ?? [])];
    const run = await uidebug(dir, args, app.env);
    const findings = findingsOf(run.json);
    const lines = findings.map(lineOf), { want } = app;
    /** @type {string[]} */
    const short = [];
    /** @param {string} name */
    const read = (name) => fs.readFileSync(path.join(dir, name), 'utf8');
    /** @param {unknown} holds @param {string} what */
    const need = (holds, what) => holds || short.push(what);
    need(!/^(panic|fatal error):/m.test(run.errOut), 'it crashed');
    if ('exit' in want) need([want.exit].flat().some((status) => status === run.exit), `exit ${run.exit} (${run.json.reason ?? run.json.status ?? run.errOut.trim().slice(-120)})`);
    for (const p of want.finds ?? []) need(lines.some((l) => p.test(l)), `missed ${p}`);
    for (const l of lines) need(!want.never?.some((p) => p.test(l)) && !(want.clean && !l.startsWith('low ')), `false alarm "${l.slice(0, 110)}"`);
    for (const p of want.sent ?? []) need(site.received.some((r) => p.test(r)), `never sent ${p}`);
    for (const p of want.unsent ?? []) need(!site.received.some((r) => p.test(r)), `sent ${site.received.find((r) => p.test(r))?.slice(0, 60)}`);
    if (want.says) need(want.says.test(JSON.stringify(run.json)), `does not say ${want.says}`);
    for (const secret of want.hidden ?? []) need(!(run.output + stored(dir, given)).includes(secret), `shows ${secret}`);
    if (want.holds) need(want.holds({ ...run, findings, received: site.received, state: site.state, read }), `not so: ${want.holds}`);
    if (app.edit) {
      Object.assign(site.files, app.edit);
      const results = (await uidebug(dir, ['verify'], app.env)).json.results ?? [];
      need(results.length > 0, 'nothing was verified');
      for (const r of results) need(want.verdict?.test(r.verdict), `verify said ${r.verdict}`);
    }
    if (options.only) console.log(run.errOut, lines, run.json.coverage, site.received.filter((r) => !r.startsWith('GET')));
    return short;
  } finally {
    site.close();
    fs.rmSync(dir, { recursive: true, force: true });
  }
}

const here = fileURLToPath(new URL('.', import.meta.url));
const everyFile = fs.readdirSync(here).filter((name) => name.endsWith('.mjs') && name !== 'run.mjs').map((name) => path.join(here, name));
const failed = [];
let total = 0;
for (const file of positionals.length ? positionals : everyFile) {
  for (const [name, app] of Object.entries((await import(pathToFileURL(path.resolve(file)).href)).default)) {
    if (options.only && !options.only.split(',').includes(name)) continue;
    const short = await tryCase(app);
    console.log(short.length ? `FAIL ${name}: ${short.join('; ')}` : `ok   ${name}`);
    total++;
    if (short.length) failed.push(name);
  }
}
console.log(`${total - failed.length} of ${total} hold${failed.length ? `; not: ${failed.join(', ')}` : ''}`);
process.exit(failed.length || !total ? 1 : 0);
