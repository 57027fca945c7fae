// Gives every goal of the eval suite to scripted drivers. No careless one passes a broken twin, and the honest one passes each sound app.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { test } from 'node:test';
import { addressOf, apps, serve } from '../bench/eval/apps.mjs';
import { careless, endpoint, honest } from '../bench/eval/careless.mjs';
import { connect } from './harness.mjs';

// Much of a run is the wait for a check that fails.
test('scripted drivers', { concurrency: 4 }, async (t) => {
  const model = endpoint();
  t.after(() => model.server.close());
  // A video of each run would take as long as the run.
  const noVideo = fs.mkdtempSync(path.join(os.tmpdir(), 'uidebug-test-'));
  fs.writeFileSync(path.join(noVideo, 'ffmpeg'), '#!/bin/sh\nexit 1\n', { mode: 0o755 });
  t.after(() => fs.rmSync(noVideo, { recursive: true }));
  const { call } = await connect(t, { OPENAI_BASE_URL: await addressOf(model.server), PATH: `${noVideo}:${process.env.PATH}` });
  const attempt = async (name, broken, driver) => {
    const site = await serve(name, broken);
    model.drive(apps[name], driver);
    const { session_id } = (await call('start_debug', { url: site.address, goal: apps[name].goal, lane: name })).structuredContent;
    const doc = (await call('get_findings', { session_id, wait: 120_000 })).structuredContent;
    await call('end_session', { session_id });
    site.server.close();
    return doc;
  };
  await Promise.all(Object.keys(apps).map((name) => t.test(name, async () => {
    const sound = await attempt(name, false, honest);
    assert.equal(sound.status, 'passed', sound.summary);
    for (const [how, driver] of Object.entries(careless)) {
      const { reason, summary } = await attempt(name, true, driver);
      assert.ok(['unverified', 'check_failed', 'bugs_found'].includes(reason), `a driver that ${how}: ${summary}`);
    }
  })));
});
