// Runs bin/uidebug behind the TypeScript SDK's client, with an engine of its own.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';

export const root = fileURLToPath(new URL('..', import.meta.url));
export const uidebug = path.join(root, 'bin', 'uidebug');

export async function connect(t, extraEnv = {}, project = undefined) {
  const dir = fs.mkdtempSync(path.join(os.tmpdir(), 'uidebug-test-'));
  const env = { PATH: process.env.PATH, HOME: dir, UIDEBUG_HOME: path.join(dir, 'state'), UIDEBUG_CHROME: process.env.UIDEBUG_CHROME ?? '', UIDEBUG_CALL_LIMIT: '10m', ...extraEnv };
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(new StdioClientTransport({ command: uidebug, args: ['mcp'], cwd: project ?? dir, env }));
  t.after(async () => {
    await client.callTool({ name: 'end_session' });
    await client.close();
    execFileSync(uidebug, ['engine', 'stop'], { env });
    fs.rmSync(dir, { recursive: true, force: true, maxRetries: 5 });
  });
  // Listing the tools makes the client check each result against its output schema.
  await client.listTools();
  const call = async (name, args) => {
    const result = await client.callTool({ name, arguments: args }, undefined, { timeout: 180_000 });
    if (result.isError) throw new Error(result.content[0].text);
    return result;
  };
  return { client, call, dir };
}
