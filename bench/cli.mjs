// What the corpus and the cases share: running the command line, and reading its findings.
import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';

/**
 * @typedef {object} Finding
 * @property {string} id
 * @property {string} rule
 * @property {string} severity
 * @property {string} [detail]
 * @property {string} [issue]
 * @property {string} [where]
 * @property {string} [url]
 * @property {{name?: string, selector?: string}} [element]
 * @property {{file: string, line?: number}} [source]
 */
/** @typedef {{status?: string, reason?: string, coverage?: object, bugs?: Finding[], visual?: Finding[], results?: {id: string, verdict: string}[]}} Printed */
/** @typedef {{exit: number | string, json: Printed, output: string, errOut: string}} Ran */

const program = process.env.UIDEBUG_BIN ?? fileURLToPath(new URL('../bin/uidebug', import.meta.url));

/**
 * Runs a command with --json and no model. A refusal or a crash prints no JSON, and gives an empty `json`.
 * @param {string} cwd @param {string[]} args @param {Record<string, string>} [extra] @returns {Promise<Ran>}
 */
export function uidebug(cwd, args, extra) {
  const env = { ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^(OPENAI|OPENROUTER|ANTHROPIC|GEMINI)_/.test(name))), ...extra };
  return new Promise((done, fail) => {
    execFile(program, [...args, '--json'], { cwd, env, timeout: 330_000, maxBuffer: 64 << 20 }, (err, out, errOut) => {
      if (err?.code === 'ENOENT') return fail(new Error(`there is no ${program}; run \`make build\`, or set UIDEBUG_BIN`));
      done({ exit: err ? err.code ?? 'killed' : 0, json: out.startsWith('{') ? JSON.parse(out) : {}, output: out + errOut, errOut });
    }).stdin?.end();
  });
}

/** @param {Printed} run */
export const findingsOf = (run) => [...(run.bugs ?? []), ...(run.visual ?? [])];
