#!/usr/bin/env node
// Runs `missing-name` and `low-contrast` beside axe-core, each example on a page of its own.
//
//   node axe.mjs        on the rules' own examples
//   node axe.mjs DIR    on the W3C's ACT examples, in a checkout of act-rules/act-rules.github.io
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import axe from 'axe-core';
import { makeContext, peers } from './peers.mjs';

/** @typedef {{name: string, rule: string, html: string, faulty: boolean}} Example */

/** For each of our rules, its like among the ACT rules and among axe-core's. */
const RULES = {
  'missing-name': {
    act: ['97a4e1', 'c487ae', 'e086e5', '23a2a8'],
    axe: ['area-alt', 'aria-command-name', 'aria-input-field-name', 'aria-toggle-field-name', 'button-name', 'image-alt', 'input-button-name',
      'input-image-alt', 'label', 'link-name', 'role-img-alt', 'select-name', 'summary-name', 'svg-img-alt'],
  },
  'low-contrast': { act: ['afw4f7'], axe: ['color-contrast'] },
};
const DOT = '<svg xmlns="http://www.w3.org/2000/svg" width="100" height="100"><circle cx="50" cy="50" r="50"/></svg>';

/** @param {string} rule @returns {Example[]} */
function ownExamples(rule) {
  const archive = fs.readFileSync(path.join(import.meta.dirname, '../internal/rules', `${rule.replace('-', '_')}.txtar`), 'utf8');
  return [...archive.matchAll(/^-- ((fires|quiet).*) --\n((?:(?!-- ).*\n)*)/gm)].map(([, title, kind, text]) => {
    const html = text.replace(/^(want: .*|alone)\n/gm, '');
    return { name: `${title}: ${html.slice(0, 70).trim()}`, rule, html, faulty: kind === 'fires' };
  });
}

/** @param {string} rule @param {string} checkout @returns {Example[]} */
function actExamples(rule, checkout) {
  const files = fs.readdirSync(path.join(checkout, '_rules')).filter((file) => RULES[rule].act.some((id) => file.endsWith(`${id}.md`)));
  return files.flatMap((file) => [...fs.readFileSync(path.join(checkout, '_rules', file), 'utf8').matchAll(/^#### ((\w+) Example \d+)[^]*?```\w+\n([^]*?)```/gm)]
    .map(([, title, kind, html]) => ({ name: `${file}: ${title}`, rule, html, faulty: kind === 'Failed' })));
}

const checkout = process.argv[2];
const examples = Object.keys(RULES).flatMap((rule) => (checkout ? actExamples(rule, checkout) : ownExamples(rule)));
const server = http.createServer((req, res) => {
  const { pathname } = new URL(req.url, 'http://localhost');
  const send = (type, body) => res.writeHead(200, { 'content-type': type }).end(body);
  const example = examples[Number(pathname.slice(1))];
  if (example) send('text/html; charset=utf-8', `<!doctype html><html lang=en><title>Example</title>${example.html}`);
  else if (pathname === '/axe.js') send('text/javascript', axe.source);
  else if (pathname === '/dot.svg') send('image/svg+xml', DOT);
  else if (checkout && pathname.startsWith('/test-assets/')) fs.readFile(path.join(checkout, pathname), (err, data) => res.writeHead(err ? 404 : 200).end(data));
  else res.writeHead(404).end();
});
await new Promise((ok) => server.listen(0, '127.0.0.1', ok));

const ctx = makeContext(), tool = await peers.uidebug.start(ctx);
const score = { uidebug: { found: 0, alarms: 0 }, 'axe-core': { found: 0, alarms: 0 } };
try {
  for (const [i, { name, rule, faulty }] of examples.entries()) {
    await tool.call('start_debug', { url: `http://127.0.0.1:${server.address().port}/${i}`, mode: 'manual' });
    const script = `fetch('/axe.js').then((r) => r.text()).then(eval).then(() => axe.run({ runOnly: ['${RULES[rule].axe.join("','")}'] })).then((r) => 'violations=' + r.violations.length)`;
    const [, violations] = (await tool.call('act', { steps: `eval "${script}"` })).match(/violations=(\d+)/);
    await tool.call('end_session');
    const { structuredContent: { visual = [] } } = await tool.client.callTool({ name: 'get_findings', arguments: {} });
    for (const [who, fired] of Object.entries({ uidebug: visual.some((f) => f.rule === rule), 'axe-core': violations !== '0' })) {
      if (fired) score[who][faulty ? 'found' : 'alarms']++;
      if (fired !== faulty) console.log(`${who} ${fired ? 'fires on' : 'misses'} ${name}`);
    }
  }
} finally {
  await tool.stop();
  server.close();
  ctx.cleanup();
}
const faults = examples.filter((e) => e.faulty).length;
for (const [who, { found, alarms }] of Object.entries(score)) console.log(`${who} finds ${found} of ${faults}, and fires on ${alarms} of ${examples.length - faults} sound pages`);
