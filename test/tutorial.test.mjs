// Follows docs/tutorial.md, and holds each command's output against what the page shows.
import assert from 'node:assert/strict';
import { execFile, execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { test } from 'node:test';
import { serve } from '../bench/corpus/serve.mjs';
import { root, uidebug } from './harness.mjs';

/** The fenced blocks of a page. @param {string} page */
const blocksOf = (page) => [...fs.readFileSync(path.join(root, page), 'utf8').matchAll(/^```(\w+)\n([^]*?)\n```/gm)].map(([, kind, text]) => ({ kind, text }));

/** What a page shows of some output, where an ellipsis stands for anything. @param {string} shown */
const pattern = (shown) => new RegExp(shown.replace(/[.*+?^${}()|[\]\\]/g, '\\$&').replace(/\n?…\n?/g, '[^]*'));

test('the tutorial and the README show what uidebug prints', async (t) => {
  const dir = fs.mkdtempSync(path.join(os.tmpdir(), 'uidebug-tutorial-')), cwd = path.join(dir, 'lamps');
  const env = { ...process.env, UIDEBUG_HOME: path.join(dir, 'state') };
  fs.cpSync(path.join(root, 'examples/lamps'), cwd, { recursive: true });
  execFileSync('sh', ['-c', 'git init -q && git add . && git -c user.name=test -c user.email=test@example.test commit -qm lamps'], { cwd });
  const site = await serve(cwd);
  t.after(async () => {
    await site.close();
    execFileSync(uidebug, ['engine', 'stop'], { env });
    fs.rmSync(dir, { recursive: true, force: true, maxRetries: 5 });
  });

  let transcript = '';
  for (const { kind, text } of blocksOf('docs/tutorial.md')) {
    const [first, ...rest] = text.split('\n'), script = path.join(cwd, 'lamps.js');
    if (kind === 'steps') fs.writeFileSync(path.join(cwd, 'total.steps'), text);
    if (kind === 'diff') fs.writeFileSync(script, fs.readFileSync(script, 'utf8').replace(first.slice(1), rest[0].slice(1)));
    if (kind !== 'console') continue;
    const command = `${first.replace('$ uidebug', '"$0"').replace('localhost:8000', site.url)} 2>&1`;
    const said = await new Promise((done) => execFile('sh', ['-c', command, uidebug], { cwd, env }, (_, out) => done(out)));
    assert.match(said, pattern(rest.join('\n')));
    transcript += `${first}\n${said}`;
  }
  const shown = blocksOf('README.md').filter(({ kind }) => kind === 'console');
  assert.equal(shown.length, 2);
  for (const { text } of shown) assert.match(transcript, pattern(text));
});
