// Tries a vision model alone. A scripted driver takes the suite's own steps, and leaves the criterion to the picture.
import http from 'node:http';

/** @param {string} condition @returns {string} the same as a sentence, which code cannot check */
export function inWords(condition) {
  const text = /".*"/.exec(condition)?.[0];
  if (condition.endsWith('checked')) return `The box ${text} is ticked.`;
  return condition.startsWith('no ') ? `The page does not show ${text}.` : `The page shows ${text}.`;
}

/** An endpoint that answers as the driver, and passes pictures on to the real one. @param {string[]} steps @returns {http.Server} */
export function scriptedDriver(steps) {
  const calls = [{ name: 'act', arguments: JSON.stringify({ steps: steps.join('\n') }) }];
  const report = { name: 'report', arguments: JSON.stringify({ status: 'passed', summary: 'Done.', checks: [{ criterion: 1, step: 0 }] }) };
  return http.createServer(async (request, response) => {
    if (request.method === 'GET') return response.writeHead(404).end();
    const body = Buffer.concat(await request.toArray()).toString();
    const headers = { 'Content-Type': 'application/json', Authorization: request.headers.authorization ?? '' };
    response.setHeader('Content-Type', 'application/json');
    if (body.includes('"image_url"')) {
      const real = await fetch(`${process.env.OPENAI_BASE_URL}/chat/completions`, { method: 'POST', headers, body });
      response.writeHead(real.status).end(await real.text());
    } else {
      response.end(JSON.stringify({ choices: [{ message: { role: 'assistant', tool_calls: [{ type: 'function', function: calls.shift() ?? report }] } }] }));
    }
  }).listen(0, '127.0.0.1');
}
