// The whole loop on real dev servers: find a fault, edit the source, and have the fix judged.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import react from '@vitejs/plugin-react';
import { APPS, onVite, start } from './apps.mjs';
import { connect } from './harness.mjs';

const app = (pay = '<button className="pay" onClick={() => setPaid(true)}>Pay</button>', extra = '') => `import { useState } from 'react';
import './App.css';

export default function App() {
  const [paid, setPaid] = useState(false);
  return (
    <main>
      <div className="card">
        ${pay}
        <button onClick={() => setPaid('later')}>Not now</button>
      </div>
      <div className="veil" />
      <p>Paid: {String(paid)}</p>${extra}
    </main>
  );
}
`;

const style = (card = 'transform: translateY(0);', more = '') => `.card {
  ${card}
}
.pay { position: relative; z-index: 9999; }
.veil { position: fixed; inset: 0 auto auto 0; width: 50px; height: 50px; z-index: 10; }
${more}`;

const files = { 'index.html': '<!doctype html><html lang="en"><title>Pay</title><link rel="icon" href="data:,"><div id="app"></div><script type="module" src="/src/main.jsx"></script>',
  'src/main.jsx': APPS['React 19'].files['src/main.jsx'], 'src/App.jsx': app(), 'src/App.css': style() };

async function until(call, kind, pattern) {
  for (const deadline = Date.now() + 60_000; ;) {
    const { text } = (await call('observe', { kind })).content[0];
    if (pattern.test(text)) return text;
    assert.ok(Date.now() < deadline, text);
    await call('act', { steps: 'wait 100ms' });
  }
}

test('a covered pay button is found, explained, fixed and verified', async (t) => {
  const { dir, url, write } = await start(t, { files, serve: (dir) => onVite(dir, { plugins: [react()] }) });
  const { call } = await connect(t, {}, dir);
  await call('start_debug', { url, mode: 'manual' });
  await call('act', { steps: 'wait text "Paid"' });
  await assert.rejects(call('act', { steps: 'click "Pay"' }), /blocked-control.* @ src\/App.css:2:3/);

  const seen = (await call('inspect', { target: 'button "Pay"' })).structuredContent;
  assert.equal(seen.diagnosis.cause, 'FOREIGN_OCCLUSION');
  assert.match(seen.diagnosis.explanation, /z-index: 9999 of button.pay counts only inside div.card.*transform/);
  assert.deepEqual([seen.reachable, seen.source.line, seen.blocker.source.line, seen.listeners[0].source.line], [0, 9, 12, 9]);
  const [finding] = (await call('get_findings')).structuredContent.bugs;

  const verify = async (edits, verdict, reason) => {
    for (const [name, text] of Object.entries(edits)) write(name, text);
    const result = (await call('verify_fix', { ids: [finding.id, seen.inspectionId] })).structuredContent;
    for (const r of result.results) assert.match(`${r.verdict} ${r.reasons}`, new RegExp(`^${verdict} .*${reason}`));
    assert.equal(result.results.length, 2);
    return result.new;
  };
  await verify({}, 'VERIFIED_FAIL', 'are as they were');
  await verify({ 'src/App.css': style().replace('9999', '99999') }, 'VERIFIED_FAIL', 'veil');
  await verify({ 'src/App.css': style('', 'main::after { content: ""; position: fixed; inset: 0; z-index: 10000; }') }, 'VERIFIED_FAIL', 'main::after');
  await verify({ 'src/App.css': style(''), 'src/App.jsx': app('') }, 'VERIFY_INCONCLUSIVE', 'is gone');
  const fresh = await verify({
    'src/App.css': style(''), 'src/App.jsx': app('<button className="pay" onClick={() => setPaid(true)}>Pay now</button>', '\n      <p>Fee: {String(undefined * 2)} €</p>'),
  }, 'VERIFIED_PASS', 'the app has changed');
  assert.deepEqual(fresh.map((f) => `${f.rule} ${f.source.file}:${f.source.line}`), ['bad-value src/App.jsx:14']);
  assert.match(await until(call, 'hmr', /last update/), /Vite: connected.*src\/App.*no build errors/s);
});

for (const name of ['React 19', 'webpack']) {
  test(`a build error of ${name} is one finding, with its line`, async (t) => {
    const { dir, url, write } = await start(t, APPS[name]);
    const { call } = await connect(t, {}, dir);
    await call('start_debug', { url, mode: 'manual' });
    await until(call, 'hmr', /: connected/);
    await call('act', { steps: 'wait text "Free delivery"' });
    const file = 'src/logic.js', before = APPS[name].files[file];
    write(file, before.replace('cart.lines;', 'cart.lines(;'));
    assert.match(await until(call, 'hmr', /build error /), /build error at src\/logic.js:\d+/);

    await call('start_debug', { url, steps: 'wait 1s', replace: true });
    const { bugs } = (await call('get_findings', { wait: 120_000 })).structuredContent;
    assert.deepEqual(bugs.map((f) => `${f.rule} ${f.source?.file}`), ['build-error src/logic.js'], JSON.stringify(bugs));
    const verdict = async () => (await call('verify_fix')).structuredContent.results.find((r) => r.id === bugs[0].id);
    const broken = await verdict();
    assert.equal(broken.verdict, 'VERIFIED_FAIL', String(broken.reasons));
    write(file, before);
    const fixed = await verdict();
    assert.equal(fixed.verdict, 'VERIFIED_PASS', String(fixed.reasons));
  });
}
