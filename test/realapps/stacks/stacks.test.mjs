// Audits apps of our own on real frameworks, sound and with planted faults. `make stacks` runs this with no route but loopback.
import assert from 'node:assert/strict';
import { execFile, execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { root, uidebug } from '../../harness.mjs';
import { FAULTS } from '../../next/faults.mjs';
import { copy, environment, freePort, plant, score } from '../../stacks.mjs';
import { STACKS } from './faults.mjs';

const KIM = { path: '/login', fields: { email: 'kim@example.test', password: 'damson-pier-7714' }, submit: 'Sign in' };
const helpdesk = { app: path.join(root, 'test', 'next', 'helpdesk'), faults: FAULTS, persona: KIM };

/** `may` matches the faults that may be missed. */
const TRIALS = {
  'next dev': { ...helpdesk, command: 'next dev' },
  'next dev --webpack': { ...helpdesk, command: 'next dev --webpack' },
  // A production build of React does not say which element failed to hydrate.
  'next build': { ...helpdesk, command: 'MAPS=1 next build && next start', may: /hydration/ },
  'next build --webpack': { ...helpdesk, command: 'MAPS=1 next build --webpack && next start', may: /hydration/ },
};
for (const [name, { faults, ...commands }] of Object.entries(STACKS)) {
  for (const [kind, command] of Object.entries(commands)) TRIALS[`${name} ${kind}`] = { app: path.join(import.meta.dirname, name), faults, command };
}

/** Returns a function that audits a copy, whose server each run starts anew. */
function auditor(t, dir, { command, persona }) {
  const env = { ...process.env, ...environment(dir), UIDEBUG_HOME: path.join(dir, '.state') };
  fs.writeFileSync(path.join(dir, '.ui-debugger-mcp.json'), JSON.stringify({ targets: { web: { adapter: 'browser', start: command, auth: persona && { kim: persona } } } }));
  return async () => {
    const args = ['run', 'web', ...(persona ? ['--as', 'kim'] : []), '--writes', '--wait-for', '180', '--timeout', '480', '--json'];
    const options = { cwd: dir, env: { ...env, PORT: String(await freePort()) }, maxBuffer: 1 << 26 };
    const doc = JSON.parse(await new Promise((done) => execFile(uidebug, args, options, (_, out) => done(out))));
    execFileSync(uidebug, ['engine', 'stop'], { env });
    t.diagnostic(doc.summary);
    return doc;
  };
}

for (const [name, trial] of Object.entries(TRIALS)) {
  test(`${name}: faults are found at their lines`, async (t) => {
    const dir = copy(t, trial.app);
    const places = Object.fromEntries(Object.entries(trial.faults).map(([fault, how]) => [fault, plant(dir, how)]));
    const { missed, others } = score(await auditor(t, dir, trial)(), trial.faults, places);
    for (const line of [...missed.map((fault) => `missed: ${fault}`), ...others]) t.diagnostic(line);
    assert.deepEqual(missed.filter((fault) => !trial.may?.test(fault)), []);
  });

  test(`${name}: the sound app raises no alarm`, async (t) => {
    const audit = auditor(t, copy(t, trial.app), trial);
    const screens = [];
    for (let runs = name === 'next dev' ? 5 : 1; runs > 0; runs--) {
      const doc = await audit();
      assert.deepEqual([doc.status, score(doc, {}, {}).others.filter((line) => !line.startsWith('low'))], ['passed', []]);
      screens.push(doc.coverage.map.map((place) => new URL(place.url, doc.url).pathname).sort().join(' '));
    }
    assert.equal(new Set(screens).size, 1, screens.join('\n'));
  });
}
