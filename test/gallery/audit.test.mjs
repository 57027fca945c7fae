// Audits each page of the gallery. Its widgets are sound, so a high finding is a false alarm. The rest are printed.
import assert from 'node:assert/strict';
import { execFile, execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { after, test } from 'node:test';
import { uidebug } from '../harness.mjs';
import { serveGallery } from './gallery.mjs';

const gallery = await serveGallery();
const cwd = fs.mkdtempSync(path.join(os.tmpdir(), 'uidebug-gallery-'));
const env = { ...process.env, UIDEBUG_HOME: path.join(cwd, 'state') };
after(() => {
  gallery.close();
  execFileSync(uidebug, ['engine', 'stop'], { env });
  fs.rmSync(cwd, { recursive: true, force: true, maxRetries: 5 });
});

for (const page of gallery.pages) {
  test(page, async (t) => {
    const args = ['run', gallery.url + page, '--timeout', process.env.AUDIT_SECONDS ?? '90', '--json'];
    const run = JSON.parse(await new Promise((done) => execFile(uidebug, args, { cwd, env, maxBuffer: 1 << 28 }, (_, out) => done(out))));
    const lines = [...run.bugs, ...run.visual].map((f) => `${f.severity} ${f.rule}: ${f.detail ?? f.issue} ${f.where ?? ''}`);
    for (const line of [`${run.status} after ${run.steps.length} steps`, ...lines]) t.diagnostic(line);
    assert.ok(run.steps.some((step) => step.ok && /^(click|fill) /.test(step.step)), 'no control was tried');
    assert.deepEqual(lines.filter((line) => line.startsWith('high')), []);
  });
}
