// Drives a Next.js app with planted faults on its dev server, with Turbopack. `make stacks` audits it, and the other stacks.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { connect, root } from './harness.mjs';
import { FAULTS } from './next/faults.mjs';
import { copy, plant, serve } from './stacks.mjs';

test('Next.js', async (t) => {
  const dir = copy(t, path.join(root, 'test', 'next', 'helpdesk'));
  const places = Object.fromEntries(Object.entries(FAULTS).map(([name, fault]) => [name, plant(dir, fault)]));
  const { url } = await serve(t, dir, 'next dev');
  for (const page of ['', 'tickets', 'board', 'reports', 'team', 'settings']) await fetch(`${url}/${page}`, { headers: { cookie: 'session=1' } });
  const { call } = await connect(t, {}, dir);
  const text = async (tool, args) => (await call(tool, args)).content[0].text;
  const act = (steps) => text('act', { steps });
  const findings = (reply) => [...reply.matchAll(/^finding: (\w+ [\w-]+): (.*?)(?: @ (\S+?:\d+)\S*)?(?: \([^)]*\))? \[/gm)].map((m) => m.slice(1));
  const stored = async (rule) => {
    const { bugs, visual } = (await call('get_findings')).structuredContent;
    return [...bugs, ...visual].find((f) => f.rule === rule);
  };
  await call('start_debug', { url: `${url}/login`, mode: 'manual' });

  await t.test('a step has the findings of its own screen, and nothing of the dev server', async () => {
    const reply = await act('fill "Email" "kim@example.test"\nfill "Password" "damson-pier-7714"\nclick button "Sign in"');
    assert.deepEqual(findings(reply).map(([rule, , at]) => [rule, at]), [
      ['high bad-value', places['the server renders NaN']], ['medium low-contrast', places['a utility class is too pale']],
    ]);
    assert.doesNotMatch(reply + await text('observe', { kind: 'network', filter: 'all' }), /socket:|\bWS\b|__nextjs|Dev Tools/);
  });

  await t.test('a shared button is placed at its use, and then at its definition', async () => {
    await act('click "Opening hours"');
    const { source, excerpt } = await stored('dead-control');
    assert.deepEqual([`${source.file}:${source.line}`, source.definition.file], [places['a shared button is dead'], 'components/button.jsx']);
    assert.match(excerpt, /^> \d+ \| +<Button>Opening hours/m);
  });

  await t.test('on a slow machine a step ends once its page is there, and an error still has its line', async (slow) => {
    await act('cdp Emulation.setCPUThrottlingRate {"rate":8}');
    slow.after(() => act('cdp Emulation.setCPUThrottlingRate {"rate":1}'));
    assert.deepEqual(findings(await act('click "Preview export"'))[0].slice(2), [places['a click handler throws']]);
    assert.match((await stored('uncaught-error')).evidence, /^at app\/\(desk\)\/tools\.jsx:\d+.*\nat preview \(app.*\nand \d+ frames of libraries$/s);
    // A step waits for 5 s at most. On a machine that is slower still, it must say that the page is yet to come.
    const go = async (name) => {
      let replies = '';
      for (let step = `click link "${name}"`; ; step = `wait heading "${name}" visible`) {
        const reply = await act(step);
        replies += reply;
        if (!/^still pending: /m.test(reply)) return replies;
      }
    };
    assert.match(await go('Tickets'), /heading "Tickets"/);
    assert.match(await go('Board'), /banner "\(as before\)"\n- main.*heading "Board/s);
  });

  await t.test('a change says where a thing went', async () => {
    assert.match(await act('click "Finish" nth=1'), /~ listitem "Order cables" \(moved to .*"Done"\)/);
  });

  await t.test('inspect sees the header over a modal menu', async () => {
    await act('click button "View"');
    const { diagnosis, blocker } = (await call('inspect', { target: 'menuitem "Compact"' })).structuredContent;
    assert.deepEqual([diagnosis.cause, blocker.source.file], ['FOREIGN_OCCLUSION', 'app/(desk)/layout.jsx']);
    await act('press Escape');
  });

  await t.test('an error on the server is one finding, in plain words, at the server\'s line', async () => {
    assert.deepEqual(findings(await act('click link "Reports"')), [
      ['high uncaught-error', "Uncaught TypeError: Cannot read properties of undefined (reading 'name')", places['a server component throws as it streams']],
    ]);
    const reply = await act('open /settings\nclick "Raise the limit"');
    assert.deepEqual(findings(reply), [
      ['high failed-request', "POST /settings answered 500: Cannot read properties of undefined (reading 'daily')", places['a server action throws']],
    ]);
    assert.doesNotMatch(reply, /\$@1|Issue|Dev Tools/);
    assert.match(await act('expect css=nextjs-portal count 0\neval "document.querySelector(\'nextjs-portal\').checkVisibility()"'), /false/);
  });

  await t.test('a hydration error names what differs, and its tag', async () => {
    assert.deepEqual(findings(await act('open /team'))[0], [
      'high uncaught-error', 'Uncaught Error: hydration failed, as <p> in <Shift> has "4" on the server and "5" in the browser', places['hydration fails'],
    ]);
  });

  await t.test('a syntax error is one build-error, until a hot update mends it', async () => {
    const file = path.join(dir, 'app/(desk)/tickets/page.jsx');
    const sound = fs.readFileSync(file, 'utf8');
    await act('open /tickets');
    const place = plant(dir, { file: 'app/(desk)/tickets/page.jsx', from: '<tbody>', to: '<tbody =>' });
    const heard = async (words) => {
      const deadline = Date.now() + 120_000;
      while (!words.test(await text('observe', { kind: 'hmr' })) && Date.now() < deadline) await sleep(100);
      assert.match(await text('observe', { kind: 'hmr' }), words);
    };
    await heard(/^Next.js with Turbopack: connected.*build error at/s);
    assert.deepEqual(findings(await act('reload')).map(([rule, , at]) => [rule, at]), [['high build-error', place]]);
    fs.writeFileSync(file, sound.replace('>Tickets<', '>All tickets<'));
    await heard(/no build errors/);
    await act('wait heading "All tickets" visible');
  });
});
