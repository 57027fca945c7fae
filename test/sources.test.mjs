// Audits apps with planted faults on real dev servers, with their checkout and without, and checks each finding's line.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { APPS, start } from './apps.mjs';
import { connect } from './harness.mjs';

function planted(files) {
  return Object.entries(files).flatMap(([file, text]) => text.split('\n').flatMap((line, i) => {
    const [, rule, name] = /AT:([\w-]+)(?::(\w+))?/.exec(line) ?? [];
    return rule ? [{ rule, name, place: `${file}:${i + 1}` }] : [];
  }));
}

for (const [name, app] of Object.entries(APPS)) {
  test(`faults in ${name} lead to their lines`, async (t) => {
    const { dir, url } = await start(t, app);
    for (const project of [dir, undefined]) {
      await t.test(project ? 'with the checkout' : 'without it', async (t) => {
        const { call } = await connect(t, {}, project);
        // A dev server bundles its dependencies, and may reload, on the first visit.
        await call('start_debug', { url, mode: 'manual' });
        await call('act', { steps: 'wait text "Free delivery"' });
        assert.match((await call('observe', { kind: 'source' })).content[0].text, /button "Share" \[ref=e\d+\] @ src\/\w+\.\w+:\d+:\d+/);
        await call('start_debug', { url, replace: true, writes: true });
        const { bugs, visual } = (await call('get_findings', { wait: 120_000 })).structuredContent;
        const found = [...bugs, ...visual];
        const faults = planted(app.files);
        const got = faults.map(({ rule, name }) => {
          const f = found.find((f) => f.rule === rule && (!name || f.element.name === name));
          t.diagnostic(`${rule}: ${f?.source?.certainty ?? f?.unmapped}`);
          return `${rule} ${f?.source?.file}:${f?.source?.line}`;
        });
        const placed = (_, i) => project || !app.needsCheckout?.includes(faults[i].rule);
        assert.deepEqual(got.filter(placed), faults.map(({ rule, place }) => `${rule} ${place}`).filter(placed));
        for (const f of found.filter((f) => !project && app.needsCheckout?.includes(f.rule))) assert.notEqual(f.source?.certainty, 'exact');
        assert.equal(found.length, faults.length, JSON.stringify(found.map((f) => f.detail ?? f.issue)));
      });
    }
  });
}
