// Holds each real app against itself at another address, again and again: no run may report a change or a new finding.
// The first run is an audit, and the others open a page or two. Like audit.test.mjs, it needs a network with only loopback.
//   ONLY=gitea,django, ROUNDS (20), AUDIT_SECONDS (0 for no audit), KEEP_IN (a folder for the runs)
import assert from 'node:assert/strict';
import { execFile, execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { test } from 'node:test';
import { uidebug } from '../harness.mjs';
import { APPS } from './apps.mjs';
import { proxy } from './proxy.mjs';

const { ONLY, KEEP_IN, ROUNDS = '20', AUDIT_SECONDS = '240' } = process.env;
const PAGES = 2;

for (const [name, start] of Object.entries(APPS).filter(([name]) => !ONLY || ONLY.split(',').includes(name))) {
  test(`${name} does not differ from itself`, async (t) => {
    const dir = KEEP_IN ? path.join(KEEP_IN, name) : fs.mkdtempSync(path.join(os.tmpdir(), 'uidebug-noise-'));
    const [cwd, own] = ['project', 'app'].map((part) => path.join(dir, part));
    for (const folder of [cwd, own]) fs.mkdirSync(folder, { recursive: true });
    const app = await start(t, own);
    const [head, base] = [await proxy(t, app.url, []), await proxy(t, app.url, [])];
    const env = { ...process.env, UIDEBUG_HOME: path.join(dir, 'state') };
    t.after(() => {
      execFileSync(uidebug, ['engine', 'stop'], { env });
      if (!KEEP_IN) fs.rmSync(dir, { recursive: true, force: true, maxRetries: 5 });
    });
    fs.writeFileSync(path.join(cwd, '.ui-debugger-mcp.json'), JSON.stringify({ keepRuns: 25, targets: { web: { adapter: 'browser', url: head.url, auth: app.persona && { boss: app.persona } } } }));

    const noisy = [];
    const review = async (flags, steps) => {
      const args = ['run', head.url + app.starts[0], '--base', base.url, ...(app.persona ? ['--as', 'boss'] : []), '--json', ...flags];
      const began = performance.now();
      const doc = JSON.parse(await new Promise((done) => execFile(uidebug, args, { cwd, env, maxBuffer: 1 << 28 }, (_, out) => done(out)).stdin.end(steps)));
      const noise = [...(doc.changes ?? []).map((c) => `${c.url}: ${c.summary}`), ...[...doc.bugs, ...doc.visual].filter((f) => !f.known).map((f) => `new ${f.rule}: ${f.detail ?? f.issue}`)];
      console.log(`${name}: ${doc.base?.screens} screens in ${Math.round((performance.now() - began) / 1000)} s`, ...doc.base?.notes ?? [], ...noise.map((line) => `\n  ${line}`));
      if (noise.length > 0 || !doc.base?.screens) noisy.push(doc.summary);
    };
    if (Number(AUDIT_SECONDS)) await review(['--timeout', AUDIT_SECONDS]);
    const steps = app.starts.slice(1, PAGES).map((page) => `open ${JSON.stringify(page)}`);
    for (let round = 0; round < Number(ROUNDS); round++) await review(['--steps', '-'], [...steps, 'wait 1ms'].join('\n'));
    assert.deepEqual(noisy, []);
  });
}
