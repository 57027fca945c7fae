// Audits real apps, as their administrator where they have one. `make realapps` runs this with no route but loopback, since they call home.
import assert from 'node:assert/strict';
import { execFile, execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { test } from 'node:test';
import { uidebug } from '../harness.mjs';
import { APPS, PASSWORD, dump } from './apps.mjs';

/** The seconds that each audit gets. */
const TIMEOUT = process.env.AUDIT_SECONDS ?? '120';

/** A line for each row of each table, without what is set aside. */
function rows(app) {
  return Object.entries(dump(app.database)).filter(([table]) => app.aside[table] !== '*')
    .flatMap(([table, all]) => all.map((row) => `${table} ${JSON.stringify(row, (column, value) => (app.aside[table]?.includes?.(column) && column ? undefined : value))}`));
}

/** The writes in a part of an access log. */
const writesIn = (log) => [...log.matchAll(/"((?:POST|PUT|PATCH|DELETE) \S+) HTTP/g)].map((m) => m[1]).sort();
const listed = (writes = []) => writes.flatMap((w) => Array(w.count).fill(w.request)).sort();

for (const [name, start] of Object.entries(APPS)) {
  test(name, async (t) => {
    const dir = process.env.KEEP_IN ? path.join(process.env.KEEP_IN, name) : fs.mkdtempSync(path.join(os.tmpdir(), 'uidebug-real-'));
    const [cwd, own] = ['project', 'app'].map((part) => path.join(dir, part));
    for (const folder of [cwd, own]) fs.mkdirSync(folder, { recursive: true });
    const app = await start(t, own);
    const env = { ...process.env, UIDEBUG_HOME: path.join(dir, 'state') };
    t.after(() => {
      execFileSync(uidebug, ['engine', 'stop'], { env });
      if (!process.env.KEEP_IN) fs.rmSync(dir, { recursive: true, force: true, maxRetries: 5 });
    });
    fs.writeFileSync(path.join(cwd, '.ui-debugger-mcp.json'), JSON.stringify({ keepRuns: 20, targets: { web: { adapter: 'browser', url: app.url, auth: app.persona && { boss: app.persona } } } }));

    const audit = async (t, page, ...flags) => {
      const from = app.log && fs.statSync(app.log).size;
      const args = ['run', app.url + page, ...(app.persona ? ['--as', 'boss'] : []), '--timeout', TIMEOUT, '--json', ...flags];
      const output = await new Promise((done) => execFile(uidebug, args, { cwd, env, maxBuffer: 1 << 28 }, (_, out) => done(out)));
      const doc = JSON.parse(output);
      t.diagnostic(doc.summary);
      for (const f of [...doc.bugs, ...doc.visual]) if (f.severity !== 'low') t.diagnostic(`${f.severity} ${f.rule}${f.only ? `, only in ${f.only}` : ''}: ${f.detail ?? f.issue}`);
      // None of these apps is known to have a high fault. One that shows is a false alarm until its evidence says otherwise.
      assert.ok(doc.coverage.tested > 5 && doc.status === 'passed', doc.summary);
      assert.ok(!output.includes(PASSWORD));
      return { writes: doc.coverage.writes, received: app.log && writesIn(fs.readFileSync(app.log).subarray(from).toString()) };
    };

    if (!app.database) {
      for (const flags of [[], ['--writes']]) await t.test(`an audit ${flags} raises no alarm`, (t) => audit(t, app.starts[0], ...flags));
      return;
    }
    for (const page of app.starts) {
      await t.test(`a default audit from ${page} changes no table`, async (t) => {
        const before = rows(app);
        const { writes, received } = await audit(t, page);
        const after = rows(app);
        t.diagnostic(`${Object.keys(dump(app.database)).length} tables, ${after.length} rows`);
        assert.deepEqual({ gone: before.filter((row) => !after.includes(row)), new: after.filter((row) => !before.includes(row)) }, { gone: [], new: [] });
        assert.deepEqual([writes.sent, listed(writes.on_load)], [[], received]);
      });
    }
    await t.test('an audit in two browsers changes no table', async (t) => {
      const before = rows(app);
      const { writes, received } = await audit(t, app.starts[1], '--browser', 'firefox,chromium', '--timeout', String(3 * TIMEOUT));
      assert.deepEqual(rows(app), before);
      assert.deepEqual([writes.sent, listed(writes.on_load)], [[], received]);
    });
    await t.test('with --writes, the listed writes are those of the access log', async (t) => {
      const { writes, received } = await audit(t, app.starts[1], '--writes');
      assert.ok(received.length > 1);
      assert.deepEqual(listed(writes.sent), received);
      await audit(t, app.starts[0], '--timeout', '30'); // The persona can still sign in.
    });
  });
}
