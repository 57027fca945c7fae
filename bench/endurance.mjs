#!/usr/bin/env node
// Takes 5,000 actions in one manual run, and shows whether latency or memory grows.
import { makeContext, p50, peers, rssMiB, servePages } from './peers.mjs';

const ACTIONS = 5000, BLOCK = 1000;
const site = await servePages(), ctx = makeContext();
const tool = await peers.uidebug.start(ctx);
try {
  await tool.open(`${site.base}/counter`);
  const button = tool.ref(await tool.snapshot(), 'Increment'), times = [];
  for (let n = 1; n <= ACTIONS; n++) {
    const started = performance.now();
    const reply = await tool.clickState(button);
    times.push(performance.now() - started);
    if (!reply.includes(`Count is ${n}.`)) throw new Error(`click ${n}: ${reply}`);
    if (n % BLOCK === 0) console.log(`to action ${n}: p50 ${p50(times.splice(0)).toFixed(0)} ms, server RSS ${rssMiB(tool.pid())} MiB`);
  }
  await tool.call('end_session');
  console.log(await tool.call('get_findings', { fields: ['summary'] }).then((text) => text.split('\n')[0]));
} finally {
  await tool.stop();
  site.close();
  ctx.cleanup();
}
