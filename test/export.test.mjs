// Runs exported flows under real Playwright.
import assert from 'node:assert/strict';
import { execFile, execFileSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { test } from 'node:test';
import { start } from './apps.mjs';
import { connect, root, uidebug } from './harness.mjs';

const PAGE = `<!doctype html><html lang=en><meta charset=utf-8><title>Shop</title><link rel=icon href="data:,">
<ul><li><h3>Lamp</h3><button onclick="add(1)">Add to cart</button><li><h3>Vase "Ü" \`\${1}\`</h3><button onclick="add(12)">Add to cart</button><li><h3>Rug</h3></ul>
<p>Cart <b data-testid=count>0</b></p>
<label>Name <input></label> <label>Password <input type=password id=secret></label>
<label>Size <select><option>Small<option>Large</select></label> <label><input type=checkbox> Gift</label>
<button onclick="if (confirm('Sure?')) fetch('/api/order', { method: 'POST' }).then(() => { out.textContent = 'Ordered by ' + secret.value.length })">Pay</button>
<button>Pay later</button><p id=out></p><iframe title=Help srcdoc="<button onclick='textContent=&quot;Helped&quot;'>Help me</button>"></iframe>
<ol><li>$9<li>$45.50<li>$1,200</ol><button onclick="fetch('/api/stock').then((r) => r.text()).then((text) => { out.textContent = 'Stock: ' + text })">Stock</button>
<style>@media (prefers-color-scheme: light) { em { display: none } }</style><em>Night</em>
<script>function add(n) { document.querySelector('b').textContent = n }</script>`;

const FLOW = `open /shop
click "Add to cart" in "Vase \\"Ü\\" \`\${1}\`"
expect testid=count text "12"
fill "Name" "Ada */ '\\\\"
expect "Name" value "Ada */ '\\\\"
fill "Password" "abcde"
select "Size" "Large"
check "Gift"
expect checkbox "Gift" checked
click button "Pay"
dialog accept
expect request POST "/api/order" 200
expect text "Ordered by 5"
click "Help me"
expect text "Helped"
wait text "Helped" within 2m
expect button "Add to cart" count 2
expect button "Add to cart" in "Rug" hidden
expect css=ol>li sorted ascending
focus button "Pay later"
expect button "Pay later" focused
mock GET "/api/stock" 500 "none"
click "Stock"
expect notice
expect text "Stock: none"
expect request GET "/api/stock" count 1
mock clear
emulate dark
expect text "Night"
expect no text "Sold out"
expect url "/shop"
expect no errors`;

const CONTROLS = `<!doctype html><html lang=en><meta charset=utf-8><meta name=viewport content="width=device-width"><title>Controls</title><link rel=icon href="data:,">
<p id=out></p><p id=late></p><input aria-label=Draft>
<button onclick="say(new Date().getFullYear(), Intl.DateTimeFormat().resolvedOptions().timeZone, 1234.5.toLocaleString(), navigator.language, devicePixelRatio,
  matchMedia('(prefers-reduced-motion)').matches, event.pointerType, event.shiftKey)">Where</button>
<button onclick="navigator.geolocation.getCurrentPosition((at) => say('North', at.coords.latitude))">Place</button>
<button onclick="fetch('/api').then(() => say('got'), (e) => { console.error(e); say('no network') })">Load</button>
<button onclick="navigator.clipboard.writeText('invite-42')">Copy</button> <a href="data:,a" download=report.csv>Export</a> <a href=/shop>Away</a>
<script>const say = (...all) => { out.textContent = all.join(' ') }; setTimeout(() => late.append('Expired'), 3600e3); onbeforeunload = (e) => e.preventDefault()</script>`;

const CONTROLS_FLOW = `emulate timezone "Asia/Tokyo"
clock "2031-01-01T00:00"
emulate locale "de-DE"
emulate reduced-motion
click "Where"
expect text "2031 Asia/Tokyo 1.234,5 de-DE 3 true touch false"
click "Where" with Shift
expect text "mouse true"
clock +2h
expect text "Expired"
grant location
emulate location 48.1,11.6
click "Place"
expect text "North 48.1"
emulate offline
click "Load"
expect text "no network"
emulate slow
click "Load"
expect text "got"
emulate online
click "Copy"
expect clipboard "invite-42"
click "Export"
expect download "report.csv"
fill "Draft" "old"
press Mod+A
type "new"
click "Away"
dialog dismiss
reload
dialog dismiss
expect "Draft" value "new"
cookie theme "dark"
save state tmp/state.json
expect no errors`;

async function serve() {
  const server = http.createServer(({ url }, response) => response.setHeader('content-type', 'text/html').end(url === '/controls' ? CONTROLS : PAGE)).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return { url: `http://127.0.0.1:${server.address().port}/`, close: () => server.close() };
}

test('the flow of a run passes as a Playwright test, and fails where the run would', async (t) => {
  const { dir, url, write } = await start(t, { files: {}, serve });
  const { call } = await connect(t);
  const flowOf = async (run) => {
    await call('start_debug', run);
    const { status, summary, flow } = (await call('get_findings', { wait: 120_000 })).structuredContent;
    assert.equal(status, 'passed', summary);
    return flow;
  };
  const flow = await flowOf({ url, steps: FLOW });
  write('controls.spec.js', execFileSync(uidebug, ['export', await flowOf({ url: `${url}controls`, steps: CONTROLS_FLOW, device: 'iPhone 15' })]));

  write('wrong.steps', fs.readFileSync(flow, 'utf8').replace('text "12"', 'text "1"'));
  execFileSync(uidebug, ['export', flow, '--out', path.join(dir, 'flow.spec.js')]);
  write('wrong.spec.js', execFileSync(uidebug, ['export', path.join(dir, 'wrong.steps')]));
  const executablePath = process.env.UIDEBUG_CHROME || execFileSync('sh', ['-c', 'command -v chromium chromium-browser google-chrome || command -v google-chrome']).toString().split('\n')[0];
  write('playwright.config.js', `module.exports = ${JSON.stringify({ workers: 1, reporter: 'json', use: { launchOptions: { executablePath } } })}`);
  const output = await new Promise((done) => {
    execFile(path.join(root, 'node_modules', '.bin', 'playwright'), ['test'], { cwd: dir, env: { ...process.env, PASSWORD: 'abcde' } }, (_, stdout) => done(stdout));
  });
  assert.deepEqual(JSON.parse(output).suites.map((suite) => [suite.title, suite.specs[0].ok]), [['controls.spec.js', true], ['flow.spec.js', true], ['wrong.spec.js', false]], output);
  assert.equal(JSON.parse(fs.readFileSync(path.join(dir, 'tmp/state.json'))).cookies[0].value, 'dark');
  assert.match(output, /\\"text\\":\\"1\\"/);
});
