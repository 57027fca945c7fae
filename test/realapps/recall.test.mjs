// Seeds faults into real apps, audits them, and prints how many were caught. Like audit.test.mjs, it needs a network with only loopback.
// Each app runs twice, seeded and not, and the two are audited side by side.
//   ONLY=gitea,django/users   picks apps or groups
//   CONFIRM=1                 audits nothing, and checks by its steps that each fault shows, and only when it is seeded
//   AUDIT_SECONDS, UIDEBUG_BIN, KEEP_IN (a folder for the runs; the unseeded ones in it are used again), RECALL_FLOOR
import assert from 'node:assert/strict';
import { execFile, execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { test } from 'node:test';
import { uidebug } from '../harness.mjs';
import { APPS } from './apps.mjs';
import { GROUPS } from './faults/index.mjs';
import { proxy } from './proxy.mjs';

const { ONLY, CONFIRM, KEEP_IN, AUDIT_SECONDS = '60' } = process.env;
const BINARY = path.resolve(process.env.UIDEBUG_BIN ?? uidebug);
/** The share of all faults that a whole run must catch. */
const FLOOR = 0.25;

const picked = (app, group) => !ONLY || ONLY.split(',').some((name) => name === app || name === `${app}/${group}`);
const findingsOf = (doc) => [...doc.bugs, ...doc.visual];
const textOf = (finding) => finding.detail ?? finding.issue;
const local = (text) => text.replace(/http:\/\/127\.0\.0\.1:\d+/g, '');
const subject = (f) => local([f.url, textOf(f), f.evidence, f.where, f.element?.name, f.element?.selector, ...(f.repro ?? [])].join('\n'));
const same = (a, b) => a.id === b.id || (a.rule === b.rule && local(a.url + textOf(a)) === local(b.url + textOf(b)));

/** A project in `cwd` for `app` behind a proxy with `faults`. */
async function project(t, app, faults, cwd, env) {
  const { url, hits, errors } = await proxy(t, app.url, faults);
  fs.mkdirSync(cwd, { recursive: true });
  fs.writeFileSync(path.join(cwd, '.ui-debugger-mcp.json'), JSON.stringify({ keepRuns: 20, targets: { web: { adapter: 'browser', url, auth: app.persona && { boss: app.persona } } } }));
  const run = (page, flags, input) => new Promise((resolve, reject) => {
    const args = ['run', url + page, ...(app.persona ? ['--as', 'boss'] : []), '--json', ...flags];
    execFile(BINARY, args, { cwd, env, maxBuffer: 1 << 28 }, (_, out, err) => (out ? resolve(out) : reject(new Error(err)))).stdin.end(input);
  }).then(JSON.parse);
  return {
    hits, errors,
    async audit(group) {
      const kept = path.join(cwd, 'audit.json');
      if (faults.length || !fs.existsSync(kept)) fs.writeFileSync(kept, JSON.stringify(await run(group.start, ['--timeout', AUDIT_SECONDS, ...(group.flags ?? [])])));
      return JSON.parse(fs.readFileSync(kept, 'utf8'));
    },
    async show(fault) {
      const doc = await run(fault.page, ['--steps', '-'], fault.shows.join('\n'));
      return { shown: doc.steps.filter((step) => step.ok && !step.skipped).length >= fault.shows.length && doc.steps.every((step) => step.ok), why: doc.summary };
    },
  };
}

async function confirm(t, { faults }, seeded, plain) {
  for (const fault of faults) {
    await t.test(fault.what, async (t) => {
      const [there, without] = await Promise.all([seeded.show(fault), plain.show(fault)]);
      assert.ok(seeded.hits.get(fault), `The rewrite never applied. ${there.why}`);
      assert.ok(there.shown, there.why);
      assert.ok(!without.shown, 'It also shows in the unseeded app');
      t.diagnostic(`Unseeded: ${without.why}`);
    });
  }
}

async function measure(t, name, group, seeded, plain) {
  const [doc, baseline] = await Promise.all([seeded.audit(group), plain.audit(group)]);
  t.diagnostic(doc.summary);
  for (const { coverage, summary } of [doc, baseline]) assert.ok(coverage?.tested > 0, summary);
  const fresh = findingsOf(doc).filter((f) => !findingsOf(baseline).some((known) => same(f, known)));
  const outcomes = group.faults.map((fault) => ({
    name, fault, met: seeded.hits.get(fault) > 0,
    finding: fresh.find((f) => fault.rules.includes(f.rule) && fault.match.test(subject(f))),
  }));
  results.push(...outcomes);
  for (const f of fresh) t.diagnostic(`${outcomes.some((o) => o.finding === f) ? 'caught' : 'other '} ${f.severity} ${f.rule} at ${local(f.url)}: ${textOf(f)}`);
  // An audit that never went there has missed the fault. A rewrite that its own steps do not set off no longer fits the app.
  for (const { fault } of outcomes.filter((o) => !o.met)) {
    const { why } = await seeded.show(fault);
    assert.ok(seeded.hits.get(fault), `The rewrite never applied: ${fault.what}. ${why}`);
  }
}

const results = [];
let port = 3310;
for (const [name, groups] of Object.entries(GROUPS)) {
  const chosen = Object.entries(groups).filter(([group]) => picked(name, group));
  if (!chosen.length) continue;
  test(`seeded ${name}`, async (t) => {
    const dir = KEEP_IN ? path.resolve(KEEP_IN, `seeded-${name}`) : fs.mkdtempSync(path.join(os.tmpdir(), 'uidebug-seeded-'));
    const env = { ...process.env, UIDEBUG_HOME: path.join(dir, 'state') };
    const started = await Promise.allSettled(['app-seeded', 'app-plain'].map(async (part) => {
      const own = path.join(dir, part);
      fs.rmSync(own, { recursive: true, force: true });
      fs.mkdirSync(own, { recursive: true });
      return APPS[name](t, own, port++);
    }));
    t.after(() => {
      execFileSync(BINARY, ['engine', 'stop'], { env });
      if (!KEEP_IN) fs.rmSync(dir, { recursive: true, force: true, maxRetries: 5 });
    });
    for (const { reason } of started) assert.ifError(reason);
    for (const [title, group] of chosen) {
      await t.test(title, async (t) => {
        for (const need of group.faults.flatMap((fault) => fault.needs ?? [])) assert.ok(need === 'persona' ? started[0].value.persona : group.flags?.includes(need), `It needs ${need}`);
        const seeded = await project(t, started[0].value, group.faults, path.join(dir, title), env);
        const plain = await project(t, started[1].value, [], path.join(dir, `${title}-plain`), env);
        await (CONFIRM ? confirm(t, group, seeded, plain) : measure(t, `${name}/${title}`, group, seeded, plain));
        assert.deepEqual(seeded.errors, []);
      });
    }
  });
}

test('recall', { skip: Boolean(CONFIRM) }, (t) => {
  assert.ok(results.length, 'No group was audited');
  const caught = (some) => some.filter((result) => result.finding).length;
  const row = (title, some) => t.diagnostic(`${title.padEnd(18)}${String(caught(some)).padStart(3)} of ${some.length}`);
  for (const rule of [...new Set(results.map(({ fault }) => fault.rules[0]))].sort()) row(rule, results.filter(({ fault }) => fault.rules[0] === rule));
  row('all', results);
  for (const { name, fault, met } of results.filter((result) => !result.finding)) {
    t.diagnostic(`missed in ${name}, ${fault.rules[0]} at ${fault.page}: ${fault.what}${met ? '' : ' (the audit never set it off)'}`);
  }
  const floor = Number(process.env.RECALL_FLOOR ?? (ONLY ? 0 : FLOOR));
  assert.ok(caught(results) >= floor * results.length, `Recall is below ${floor}`);
});
