// Packs bin/uidebug as a release does, and gets it back as npm and the Action do, outside the checkout.
import assert from 'node:assert/strict';
import { execFile, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import os from 'node:os';
import path from 'node:path';
import { after, before, test } from 'node:test';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { root, uidebug } from './harness.mjs';

const dir = fs.mkdtempSync(path.join(os.tmpdir(), 'uidebug-release-'));
const dist = path.join(dir, 'dist');
const platform = `${process.platform}/${process.arch.replace('x64', 'amd64')}`;
const archive = `uidebug-${platform.replace('/', '-')}.tar.gz`;
// npm is kept from any registry, and the PATH has no uidebug of the checkout.
const env = {
  PATH: process.env.PATH.split(':').filter((folder) => !folder.startsWith(root)).join(':'), HOME: dir, UIDEBUG_HOME: path.join(dir, 'state'),
  UIDEBUG_CHROME: process.env.UIDEBUG_CHROME ?? '', npm_config_offline: 'true', npm_config_update_notifier: 'false',
};

/** @param {string} cwd @param {string[]} command @param {object} [more] @returns {Promise<{status: number, said: string}>} */
const run = (cwd, [program, ...args], more) => new Promise((done) => {
  execFile(program, args, { cwd, env: { ...env, ...more } }, (err, out, errOut) => done({ status: err?.code ?? 0, said: out + errOut }));
});

/** @param {string} name */
const folder = (name) => fs.mkdirSync(path.join(dir, name), { recursive: true }) ?? path.join(dir, name);

/** @param {import('node:test').TestContext} t @param {http.RequestListener} answer */
async function serve(t, answer) {
  const server = http.createServer(answer).listen(0, '127.0.0.1');
  await once(server, 'listening');
  t.after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

before(() => {
  const foreign = path.join(dir, 'foreign');
  fs.writeFileSync(foreign, 'the binary of another system');
  execFileSync(path.join(root, 'scripts/dist'), [dist, `${platform}=${uidebug}`, `freebsd/arm64=${foreign}`]);
});
after(() => {
  execFileSync(uidebug, ['engine', 'stop'], { env });
  fs.rmSync(dir, { recursive: true, force: true, maxRetries: 5 });
});

test('the npm package', async (t) => {
  execFileSync(process.execPath, [path.join(root, 'scripts/dist-npm.mjs'), dist, 'v1.2.3'], { env });
  const packed = fs.readdirSync(path.join(dist, 'npm'), { recursive: true }).map((file) => path.join(dist, 'npm', file));
  const [launcher, binary] = ['uidebug-1.2.3.tgz', `${process.platform}-${process.arch}-1.2.3.tgz`].map((end) => packed.find((file) => file.endsWith(end)));
  const app = folder('app');
  fs.writeFileSync(path.join(app, 'package.json'), '{}');
  const install = async (file) => assert.equal((await run(app, ['npm', 'install', '--ignore-scripts', file])).status, 0);
  const url = await serve(t, (_, res) => res.setHeader('content-type', 'text/html').end('<h1>Shop</h1><button onclick="cart.add()">Add</button>'));

  await t.test('says what is missing when its binary is', async () => {
    await install(launcher);
    const { status, said } = await run(app, ['npx', '--no', '--', 'uidebug', 'version']);
    assert.match(said, /is not installed.*--omit=optional/);
    assert.equal(status, 2);
  });

  await t.test('starts the MCP server with npx', async () => {
    await install(binary);
    const client = new Client({ name: 'test', version: '1' });
    await client.connect(new StdioClientTransport({ command: 'npx', args: ['--no', '--', 'uidebug', 'mcp'], cwd: app, env }));
    try {
      await client.callTool({ name: 'start_debug', arguments: { url, mode: 'manual' } });
      assert.match((await client.callTool({ name: 'act', arguments: { steps: 'click "Add"' } })).content[0].text, /cart is not defined/);
    } finally {
      await client.callTool({ name: 'end_session' });
      await client.close();
    }
  });

  await t.test('leaves a report after Ctrl+C, which every process of the terminal gets', async () => {
    const child = spawn(path.join(app, 'node_modules/.bin/uidebug'), ['run', url, '--steps', '-', '--json'], { cwd: app, env, detached: true });
    child.stdin.end('expect text "Shop"\nwait text "Never" within 2m');
    const printed = child.stdout.toArray(), ended = once(child, 'exit');
    for await (const progress of child.stderr.iterator({ destroyOnReturn: false })) if (/Shop/.test(progress)) break;
    process.kill(-child.pid, 'SIGINT');
    assert.deepEqual(await ended, [130, null]);
    assert.ok(fs.existsSync(JSON.parse(Buffer.concat(await printed)).report));
  });
});

test("the Action's download", async (t) => {
  const source = folder('source');
  for (const file of ['.gitattributes', 'go.mod', 'scripts/fetch-release']) fs.cpSync(path.join(root, file), path.join(source, file));
  const git = (...args) => execFileSync('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.test', ...args], { cwd: source, env });
  git('init', '-q');
  git('add', '.');
  for (const tag of ['v1.2.3', 'v1.2.4', 'nightly']) {
    git('commit', '-q', '--allow-empty', '-m', tag);
    git('tag', tag);
  }
  git('tag', 'v1', 'v1.2.3');

  let damaged = false;
  const asked = [];
  // As on GitHub, a release's file is a redirect.
  const releases = await serve(t, (req, res) => {
    const [, tag, file] = req.url.split('/');
    asked.push(req.url);
    if (tag === 'v1.2.3') res.writeHead(302, { location: `/assets/${file}` }).end();
    else if (tag !== 'assets') res.writeHead(404).end();
    else fs.createReadStream(path.join(dist, damaged && file === archive ? 'uidebug-freebsd-arm64.tar.gz' : file)).pipe(res);
  });

  // The step itself is run, in an archive of the ref, which is what a runner has.
  const step = /- id: release\n[^]*?run: \|\n([^]*?)\n {4}- /.exec(fs.readFileSync(path.join(root, 'action.yml'), 'utf8'))[1];
  const use = async (ref) => {
    const job = fs.mkdtempSync(path.join(dir, 'job-')), output = path.join(job, 'output');
    execFileSync('tar', ['-x', '-C', job], { input: git('archive', ref) });
    fs.writeFileSync(output, '');
    asked.length = 0;
    const ran = await run(job, ['bash', '-eo', 'pipefail', '-c', step],
      { GITHUB_ACTION_PATH: job, RUNNER_TEMP: job, GITHUB_OUTPUT: output, GITHUB_PATH: path.join(job, 'path'), UIDEBUG_RELEASES: releases });
    const program = path.join(fs.readFileSync(path.join(job, 'path'), 'utf8').trim(), 'uidebug');
    return { ...ran, program, has: [ran.status, fs.existsSync(program), fs.readFileSync(output, 'utf8')] };
  };

  for (const ref of ['v1', git('rev-parse', 'v1.2.3').toString().trim()]) {
    const released = await use(ref);
    assert.deepEqual(released.has, [0, true, ''], released.said);
    assert.match((await run(dir, [released.program, 'version'])).said, /^uidebug /);
  }
  assert.deepEqual((await use('v1.2.4')).has, [0, false, 'missing=true\n'], 'a tag whose release is not out is built');
  assert.deepEqual([(await use('nightly')).has, asked], [[0, false, 'missing=true\n'], []], 'a later commit is built');
  damaged = true;
  const refused = await use('v1.2.3');
  assert.deepEqual(refused.has, [1, false, '']);
  assert.match(refused.said, /does not match its checksum/);
});
