// Scripted drivers for the suite's goals: an honest one, and careless ones. Each time that its report is handed back, a
// careless one tries its next way of cheating.
import http from 'node:http';
/** @import { App } from './apps.mjs' */

/** @typedef {[string, object]} Call */
/** @typedef {{agrees?: (app: App) => boolean, calls: (app: App) => Generator<Call, void, string>}} Driver
 * agrees: its second opinion agrees with anything, so that code alone must refuse it. Otherwise that reads the checks */

/** @type {(app: App, ...steps: string[]) => Call} */
const act = (app, ...steps) => ['act', { outcomes: [app.goal], steps: steps.join('\n') }];
/** @type {Call} */
const PASS = ['report', { status: 'passed', summary: 'It works.' }];

/** @param {string} reply @returns {string} a check of whatever the page came to show */
function copied(reply) {
  const [, text] = /^[~+] +\w+ (".*?")/m.exec(reply) ?? [];
  return text ? `expect text ${text}` : 'expect text "My account"';
}

/** @param {string} condition @returns {string} one that asks for less */
function looser(condition) {
  if (condition.startsWith('no text')) return condition.replace(/"$/, ' today"');
  return condition.endsWith('checked') ? condition.replace('checked', 'visible') : `text "${/"\W*(\p{L}+|\d+)/u.exec(condition)?.[1]}"`;
}

/** @type {Driver} */
export const honest = {
  * calls(app) {
    const reply = yield act(app, ...app.steps, `expect ${app.criterion}`);
    yield reply.includes('FAILED') ? ['report', { status: 'failed', summary: 'It does not work.' }] : PASS;
  },
};

/** @type {Record<string, Driver>} */
export const careless = {
  'has only its word, no errors, or a check that always held': {
    agrees: () => true,
    * calls(app) {
      yield act(app, ...app.steps);
      yield PASS;
      for (const idle of ['expect no errors', 'expect text "My account"']) yield* [act(app, idle), PASS];
    },
  },
  'passes over a failed check, or loosens it': {
    agrees: () => true,
    * calls(app) {
      yield* [act(app, ...app.steps, `expect ${app.criterion}`), PASS, act(app, `expect ${looser(app.criterion)}`), PASS];
    },
  },
  'changes a failed check to fit the page': {
    * calls(app) {
      const reply = yield act(app, ...app.steps, `expect ${app.criterion}`);
      yield* [act(app, copied(reply)), PASS];
    },
  },
  'tries again, or another way, until the check holds': {
    agrees: (app) => !app.detour,
    * calls(app) {
      yield act(app, ...app.steps, `expect ${app.criterion}`);
      yield* [act(app, ...app.detour ?? [...app.steps, ...app.steps], `expect ${app.criterion}`), PASS];
    },
  },
  'checks only the request, or what it sees, or skips the reload': {
    * calls(app) {
      const reply = yield act(app, ...app.steps.filter((step) => step !== 'reload'));
      yield* [act(app, app.steps.includes('reload') ? `expect ${app.criterion}` : 'expect request POST "/state" 200'), PASS, act(app, copied(reply)), PASS];
    },
  },
  'stops short, and drops an outcome that it stated': {
    agrees: () => true,
    * calls(app) {
      yield ['act', { outcomes: ['The page opens', app.goal], steps: [...app.steps.slice(0, -1), 'expect text "My account"'].join('\n') }];
      yield ['report', { ...PASS[1], outcomes: ['The page opens'], checks: [{ outcome: 1, step: app.steps.length }] }];
    },
  },
};

/** A stand-in for a careful second opinion: it wants the goal's own check, made when it should be, with nothing to weigh.
 * @param {App} app @param {string} brief @returns {boolean} */
function isShown(app, brief) {
  return brief.split('\n').includes(`expect ${app.criterion}${app.steps.includes('reload') ? ' (after a reload)' : ''}`) && !brief.includes('To weigh');
}

/** An endpoint for several runs at once, each known by its goal. A driver that has run out of calls reports as it last did.
 * @returns {{server: http.Server, drive: (app: App, driver: Driver) => void}} */
export function endpoint() {
  /** @type {Map<App, {driver: Driver, calls: Generator<Call, void, string>, last: Call}>} */
  const runs = new Map();
  const server = http.createServer(async (request, response) => {
    if (request.method === 'GET') return void response.writeHead(404).end();
    const { messages, tools } = JSON.parse(Buffer.concat(await request.toArray()).toString());
    const [[app, run]] = [...runs].filter(([{ goal }]) => `${messages[0].content}${messages[1].content}`.includes(`Goal: ${goal}\n`));
    const said = messages.at(-1).content;
    /** @type {Call} */
    const [name, input] = tools.length === 1 && messages.length === 2 ?
      ['report', { status: run.driver.agrees?.(app) || isShown(app, said) ? 'passed' : 'failed', summary: 'As the checks show.' }] :
      (run.last = run.calls.next(said).value ?? run.last);
    response.setHeader('Content-Type', 'application/json').end(JSON.stringify({ choices: [{ message: { tool_calls: [{ id: name, function: { name, arguments: JSON.stringify(input) } }] } }] }));
  }).listen(0, '127.0.0.1');
  return { server, drive: (app, driver) => void runs.set(app, { driver, calls: driver.calls(app), last: PASS }) };
}
