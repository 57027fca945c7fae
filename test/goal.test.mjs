import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import http from 'node:http';
import { test } from 'node:test';
import { connect, uidebug } from './harness.mjs';

test('the TypeScript client runs a goal on the demo shop, and gets findings and a replay', async (t) => {
  const shop = spawn(uidebug, ['demo', '--serve']);
  t.after(() => shop.kill());
  const url = String(await once(shop.stdout, 'data')).match(/http:\S+/)[0];

  const calls = [
    ['act', { steps: 'click "Add to cart" in "Linen Throw"\nfill "Name" "Ada"\nfill "Email" "ada@example.test"\nclick "Place order"\nexpect text "Thank you"' }],
    ['report', { status: 'passed', summary: 'The shop thanked me.' }],
  ];
  const model = http.createServer((request, response) => {
    if (request.method === 'GET') return response.writeHead(404).end();
    const [name, input] = calls.length > 1 ? calls.shift() : calls[0];
    request.resume().on('end', () => response.end(JSON.stringify({
      choices: [{ message: { role: 'assistant', tool_calls: [{ id: name, type: 'function', function: { name, arguments: JSON.stringify(input) } }] } }],
    })));
  }).listen(0, '127.0.0.1');
  t.after(() => model.close());
  await once(model, 'listening');

  const { client, call } = await connect(t, { OPENAI_BASE_URL: `http://127.0.0.1:${model.address().port}/v1` });
  assert.deepEqual((await call('describe')).structuredContent.targets, []);
  const { session_id } = (await call('start_debug', { url, goal: 'Order the Linen Throw' })).structuredContent;
  const result = await call('get_findings', { session_id, wait: 120_000 });
  const { status, reason, bugs } = result.structuredContent;
  assert.deepEqual([status, reason], ['failed', 'bugs_found']);
  assert.deepEqual(bugs.map((bug) => bug.rule), ['failed-request', 'broken-image']);
  assert.match(bugs[0].detail, /shipping_zone/);

  const replay = result.content.find((item) => item.type === 'resource_link' && item.mimeType === 'video/mp4');
  const { contents } = await client.readResource({ uri: replay.uri });
  assert.ok(Buffer.from(contents[0].blob, 'base64').includes('avc1'));
});
