#!/usr/bin/env node
// Runs the binary of the one platform package that npm has installed beside this one.
import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { constants } from 'node:os';

/** @param {string} why @returns {never} */
function refuse(why) {
  console.error(`uidebug: ${why}`);
  process.exit(2);
}

function binary() {
  /** @type {{name: string, optionalDependencies: Record<string, string>}} */
  const { name, optionalDependencies } = JSON.parse(readFileSync(new URL('package.json', import.meta.url), 'utf8'));
  const platform = `${process.platform}-${process.arch}`;
  if (!(`${name}-${platform}` in optionalDependencies)) {
    refuse(`there is no build for ${platform}. It runs on Linux and macOS, and on Windows inside WSL`);
  }
  try {
    return createRequire(import.meta.url).resolve(`${name}-${platform}/uidebug`);
  } catch {
    return refuse(`the package ${name}-${platform} is not installed. Install ${name} again, without --omit=optional`);
  }
}

const child = spawn(binary(), process.argv.slice(2), { stdio: 'inherit' });
// We outlive the child, which still has a report to write when it is interrupted.
for (const signal of /** @type {const} */ (['SIGINT', 'SIGTERM', 'SIGHUP'])) process.on(signal, () => child.kill(signal));
child.on('error', (err) => refuse(`cannot start it: ${err.message}`));
child.on('exit', (status, signal) => process.exit(signal ? 128 + constants.signals[signal] : status));
