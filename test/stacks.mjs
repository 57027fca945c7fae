// Runs an app of a framework from a copy of its files, with faults planted in it.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { root } from './harness.mjs';

/** Copies an app to beside its packages, and returns the copy. */
export function copy(t, app) {
  const parent = path.join(path.dirname(app), 'tmp');
  fs.mkdirSync(parent, { recursive: true });
  const dir = fs.mkdtempSync(path.join(parent, `${path.basename(app)}-`));
  fs.cpSync(app, dir, { recursive: true });
  // Hooks run in the order given, and the app's server writes here until a later one stops it.
  t.after(() => process.once('exit', () => fs.rmSync(dir, { recursive: true, force: true, maxRetries: 10 })));
  return dir;
}

/** Plants a fault, and returns the place that its finding should name. */
export function plant(dir, { file, from, to, at }) {
  const text = fs.readFileSync(path.join(dir, file), 'utf8');
  if (!text.includes(from)) throw new Error(`${file} has no ${from}`);
  fs.writeFileSync(path.join(dir, file), text.replace(from, () => to));
  return `${file}:${text.slice(0, text.indexOf(at ?? from)).split('\n').length}`;
}

export async function freePort() {
  const server = net.createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** What a copy's commands need: its packages' programs, a Node that is new enough, and no way to call home. */
export function environment(dir) {
  const packages = path.join(dir, '..', '..');
  const node = path.dirname(fs.realpathSync(path.join(root, 'bin', 'node22')));
  return {
    PATH: [path.join(packages, 'node_modules', '.bin'), node, process.env.PATH].join(':'), PACKAGES_IN: packages,
    NEXT_TELEMETRY_DISABLED: '1', NUXT_TELEMETRY_DISABLED: '1', NODE_USE_ENV_PROXY: '1', NODE_NO_WARNINGS: '1', HTTPS_PROXY: 'http://127.0.0.1:1',
  };
}

/** Runs a server's command, in which $PORT is its port, until stop is called. */
export async function serve(t, dir, command) {
  const port = await freePort();
  const child = spawn(command, { shell: true, cwd: dir, detached: true, env: { ...process.env, ...environment(dir), PORT: String(port) } });
  let log = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => { log += chunk; });
  const closed = once(child, 'close');
  const stop = async () => {
    if (child.exitCode === null && child.signalCode === null) process.kill(-child.pid, 'SIGKILL');
    await closed;
  };
  t.after(stop);
  const url = `http://localhost:${port}`;
  while (!await fetch(url, { redirect: 'manual' }).then(() => true, () => false)) {
    if (child.exitCode !== null) throw new Error(`${command} ended:\n${log}`);
    await sleep(100);
  }
  return { url, stop, log: () => log };
}

/** Says for each planted fault where it was found, and lists the findings that are of none. */
export function score(doc, faults, places) {
  const left = [...doc.bugs, ...doc.visual];
  const placeOf = (f) => `${f.source?.file}:${f.source?.line}`;
  const takeBy = (matches) => left.splice(...(left.some(matches) ? [left.findIndex(matches), 1] : [0, 0]))[0];
  const right = Object.entries(faults).map(([name, fault]) => takeBy((f) => fault.rules.test(f.rule) && (fault.anywhere || placeOf(f) === places[name])));
  return { missed: Object.keys(faults).filter((_, i) => !right[i]), others: left.map((f) => `${f.severity} ${f.rule}: ${f.detail ?? f.issue} @ ${f.source ? placeOf(f) : f.unmapped}`) };
}
