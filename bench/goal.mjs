#!/usr/bin/env node
// Times a goal on the ten-field form, from start_debug to the verdict with its video. The model is scripted, and answers at once.
import { once } from 'node:events';
import http from 'node:http';
import { FIELDS, makeContext, p50, peers, servePages } from './peers.mjs';

const RUNS = 7;
const turns = [
  ['act', { steps: [...FIELDS.map((f) => `fill "${f.name}" "${f.value}"`), 'click "Submit"', `expect text "Saved ${FIELDS.length} fields"`].join('\n') }],
  ['report', { status: 'passed', summary: 'Saved.' }],
  ['report', { status: 'passed', summary: 'The second opinion agrees.' }],
];
const bodies = [];
const model = http.createServer(async (request, response) => {
  if (request.method === 'GET') return response.writeHead(404).end();
  const [name, input] = turns[bodies.length % turns.length];
  bodies.push(Buffer.concat(await request.toArray()));
  response.end(JSON.stringify({ choices: [{ message: { tool_calls: [{ id: name, function: { name, arguments: JSON.stringify(input) } }] } }] }));
}).listen(0, '127.0.0.1');
await once(model, 'listening');

const site = await servePages(), ctx = makeContext();
ctx.env.OPENAI_BASE_URL = `http://127.0.0.1:${model.address().port}/v1`;
const handshakes = [], times = [];
let tool;
try {
  for (let i = 0; i < 5; i++) {
    await tool?.stop();
    const started = performance.now();
    tool = await peers.uidebug.start(ctx);
    handshakes.push(performance.now() - started);
  }
  // The first run warms the engine, and is not counted.
  for (let i = 0; i <= RUNS; i++) {
    const started = performance.now();
    await tool.call('start_debug', { url: `${site.base}/form`, goal: 'Fill in the form and submit it' });
    const findings = JSON.parse((await tool.call('get_findings', { wait: 60_000 })).split('\n')[0]);
    if (findings.status !== 'passed' || !findings.evidence) throw new Error(findings.summary);
    if (i > 0) times.push(performance.now() - started);
    await tool.call('end_session');
  }
} finally {
  await tool?.stop();
  model.close();
  site.close();
  ctx.cleanup();
}
const first = JSON.parse(bodies[0]);
console.log(`process start to MCP handshake, p50: ${p50(handshakes).toFixed(0)} ms`);
console.log(`goal to verdict with video, p50 of ${RUNS}: ${p50(times).toFixed(0)} ms`);
console.log(`sent to the model in one run: ${Buffer.concat(bodies.slice(0, turns.length)).length} bytes`);
console.log(`fixed prompt and tool schemas: ${Buffer.byteLength(JSON.stringify([first.messages[0], first.tools]))} bytes`);
