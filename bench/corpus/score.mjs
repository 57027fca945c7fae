#!/usr/bin/env node
// Scores `uidebug run` on apps with planted faults, and with --verify also `uidebug verify`.
//
//   node bench/corpus/score.mjs [--only APP] [--verify] [--browser firefox]
//
// Each app has a `broken` and a `fixed` twin, and a model-labelled key. A fault is found when one finding has its
// rule (or a fair other name) and names it. A finding on a repaired twin is a false alarm. The twins were not made sound
// for the rules in UNKEYED, so those are listed for you to judge. Both twins are served on the same port.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { findingsOf, uidebug } from '../cli.mjs';
import { serve } from './serve.mjs';

/** @typedef {import('../cli.mjs').Finding} Finding */
/** @typedef {{rule: string, also: string[], needles: string[], what: string}} Fault */

const APPS = fileURLToPath(new URL('apps', import.meta.url));
const UNKEYED = ['invalid-accepted', 'double-submit', 'false-success', 'silent-failure', 'no-keyboard', 'lost-write'];
const { only, verify, browser } = parseArgs({ options: { only: { type: 'string' }, verify: { type: 'boolean' }, browser: { type: 'string' } } }).values;
const total = { faults: 0, found: 0, extra: 0, falseAlarms: 0, verified: 0, falsePasses: 0, seconds: /** @type {number[]} */ ([]) };

/** @param {Finding} f */
const wordsOf = (f) => [f.detail, f.issue, f.where, f.url, f.element?.name, f.element?.selector].filter(Boolean).join(' | ');
/** @param {Finding} f @param {Fault} fault */
const reports = (f, fault) => [fault.rule, ...fault.also].includes(f.rule) && fault.needles.some((n) => wordsOf(f).includes(n));

/** @param {string} cwd @param {string[]} args */
async function printed(cwd, ...args) {
  const { json, errOut } = await uidebug(cwd, args);
  if (!Object.keys(json).length) throw new Error(`uidebug ${args[0]} printed no JSON: ${errOut.trim().slice(-200)}`);
  return json;
}

/** @param {string} dir */
async function scoreApp(dir) {
  /** @type {{faults: Fault[], viewport?: string}} */
  const key = JSON.parse(fs.readFileSync(path.join(dir, 'key.json'), 'utf8'));
  const cwd = fs.mkdtempSync(path.join(os.tmpdir(), 'score-'));
  /** @param {string} what @param {string} text */
  const say = (what, text) => console.log(`${path.basename(dir)}: ${what}: ${text.slice(0, 160)}`);
  let site = await serve(path.join(dir, 'broken'));
  const web = { adapter: 'browser', browser, url: site.url, audit: { writes: true } }; // These apps keep no data.
  fs.writeFileSync(path.join(cwd, '.ui-debugger-mcp.json'), JSON.stringify({ targets: { web } }));
  const audit = () => printed(cwd, 'run', 'web', ...(key.viewport ? ['--viewport', key.viewport] : []));
  const verdicts = async () => (verify && (await printed(cwd, 'verify', '--from', 'found.json')).results) || [];
  try {
    const started = performance.now();
    const run = await audit();
    total.seconds.push((performance.now() - started) / 1000);
    fs.writeFileSync(path.join(cwd, 'found.json'), JSON.stringify(run));
    const before = await verdicts();

    await site.close();
    site = await serve(path.join(dir, 'fixed'), Number(new URL(site.url).port));
    const after = await verdicts();
    const clean = await audit();
    if (clean.status !== 'passed' && !findingsOf(clean).length) throw new Error(`no verdict on ${path.basename(dir)}: ${clean.reason}`);

    const unclaimed = new Set(findingsOf(run));
    for (const fault of key.faults) {
      total.faults++;
      const matching = findingsOf(run).filter((f) => reports(f, fault));
      if (!matching.length) { say('missed', `${fault.rule}: ${fault.what}`); continue; }
      total.found++;
      for (const f of matching) unclaimed.delete(f);
      if (!verify) continue;
      const [broken, fixed] = [before, after].map((results) => results.find((r) => r.id === matching[0].id)?.verdict);
      if (broken === 'VERIFIED_PASS') total.falsePasses++;
      if (broken === 'VERIFIED_FAIL' && fixed === 'VERIFIED_PASS') total.verified++;
      else say('verify', `${fault.rule}: ${broken} while broken, ${fixed} once fixed`);
    }
    for (const f of unclaimed) { total.extra++; say('not in the key', `${f.rule}: ${wordsOf(f)}`); }
    for (const f of findingsOf(clean)) {
      const keyed = !UNKEYED.includes(f.rule);
      total.falseAlarms += Number(keyed);
      say(keyed ? 'false alarm' : 'to judge', `${f.rule}: ${wordsOf(f)}`);
    }
  } finally {
    await site.close();
    fs.rmSync(cwd, { recursive: true, force: true });
  }
}

const apps = fs.readdirSync(APPS);
if (only && !apps.includes(only)) throw new Error(`there is no app ${only}; there are ${apps.join(', ')}`);
for (const name of only ? [only] : apps) await scoreApp(path.join(APPS, name));
const median = total.seconds.sort((a, b) => a - b)[total.seconds.length >> 1];
const checked = verify ? `; verified ${total.verified} of ${total.found}, ${total.falsePasses} false passes` : '';
console.log(`found ${total.found} of ${total.faults}, ${total.extra} not in the key, ${total.falseAlarms} false alarms, median ${median.toFixed(1)} s an app${checked}`);
process.exitCode = Number(total.found < total.faults || total.falseAlarms > 0 || Boolean(verify && total.verified < total.found));
