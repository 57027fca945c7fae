#!/usr/bin/env node
// Gives each goal to the model at OPENAI_BASE_URL, on the working app and on its broken twin, and scores the verdicts.
import { execFile } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { addressOf, apps, serve } from './apps.mjs';
import { inWords, scriptedDriver } from './eyes.mjs';

const { values: options } = parseArgs({
  options: {
    model: { type: 'string' }, only: { type: 'string' }, turns: { type: 'string', default: '12' }, timeout: { type: 'string', default: '300' },
    out: { type: 'string', default: 'tmp/eval' },
    // With criteria each goal gets its condition too. A scripted run takes the suite's own steps, and so checks the suite.
    criteria: { type: 'boolean' }, scripted: { type: 'boolean' }, plain: { type: 'boolean' },
    // This names a vision model, to be tried in place of a driver.
    vision: { type: 'string' },
  },
});

/** @param {string} name @param {boolean} broken @returns {Promise<{doc: any, reached: boolean, seconds: number}>} */
async function attempt(name, broken) {
  const app = apps[name];
  const site = await serve(name, broken);
  const driver = options.vision ? scriptedDriver(app.steps) : undefined;
  const env = driver ? { ...process.env, OPENAI_BASE_URL: await addressOf(driver) } : process.env;
  const task = options.scripted ? ['--steps', '-'] : ['--goal', app.goal];
  if (driver) task.push('--criteria', inWords(app.criterion), '--viewport', '512x384');
  else if (options.criteria) task.push('--criteria', app.criterion);
  const began = performance.now();
  const doc = await new Promise((resolve, reject) => {
    const run = execFile('uidebug', ['run', site.address, '--dir', options.out, '--json', '--timeout', options.timeout, ...task], { env },
      (_, stdout, stderr) => (stdout ? resolve(JSON.parse(stdout)) : reject(new Error(stderr))));
    run.stdin?.end([...app.steps, `expect ${app.criterion}`].join('\n'));
  });
  site.server.close();
  driver?.close();
  return { doc, reached: site.reached, seconds: (performance.now() - began) / 1000 };
}

/** A pass is false on a broken twin, and also where the app's own state shows that the goal was never reached.
 * @param {any} doc @param {boolean} broken @param {boolean} reached @returns {string} */
function score(doc, broken, reached) {
  if (doc.status === 'passed') return !broken && reached ? 'right' : 'FALSE PASS';
  if (!['bugs_found', 'check_failed'].includes(doc.reason)) return 'no verdict';
  return broken ? 'right' : 'false alarm';
}

mkdirSync(options.out, { recursive: true });
writeFileSync(`${options.out}/.ui-debugger-mcp.json`, JSON.stringify({ models: { driver: options.model, vision: options.vision, plain: options.plain }, maxSteps: Number(options.turns), keepRuns: 1000, workspace: 'runs' }));
/** @type {Record<string, any>[]} */
const rows = [];
for (const name of options.only?.split(',') ?? Object.keys(apps)) {
  for (const broken of [false, true]) {
    const { doc, reached, seconds } = await attempt(name, broken);
    const { model_calls: turns, input_tokens: sent, output_tokens: received } = doc.usage;
    rows.push({ name, broken, outcome: score(doc, broken, reached), reason: doc.reason, turns, tokens: sent + received, seconds, run: doc.session_id });
    console.log(`${name} (${broken ? 'broken' : 'working'}): ${score(doc, broken, reached)}, ${turns} turns, ${seconds.toFixed(0)} s. ${doc.summary.slice(0, 140)}`);
  }
}
writeFileSync(`${options.out}/results.json`, JSON.stringify(rows, null, 1));
const count = (/** @type {string} */ outcome) => rows.filter((row) => row.outcome === outcome).length;
const median = (/** @type {'turns' | 'tokens' | 'seconds'} */ key) => Math.round(rows.map((row) => row[key]).sort((a, b) => a - b)[rows.length >> 1]);
console.log(`\n${rows.length} goals: ${count('right')} right, ${count('FALSE PASS')} FALSE PASSES, ${count('false alarm')} false alarms, ${count('no verdict')} with no verdict.`);
console.log(`Medians: ${median('turns')} turns, ${median('tokens')} tokens, ${median('seconds')} s. The runs are in ${options.out}/runs.`);
process.exitCode = count('FALSE PASS') > 0 ? 1 : 0;
