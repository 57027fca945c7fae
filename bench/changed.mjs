#!/usr/bin/env node
// Times an audit of a React app of 30 routes on Vite's dev server: of the whole app, and of a change to one component.
import { execFile, execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import react from '@vitejs/plugin-react';
import { createServer } from 'vite';

const ROOT = path.dirname(import.meta.dirname);
const NAMES = ('Accounts Alerts Assets Billing Branches Budgets Campaigns Carriers Contacts Contracts Coupons Depots Drivers Events Invoices ' +
  'Leads Members Offers Orders Parcels Partners Projects Quotes Refunds Reviews Shifts Suppliers Tasks Tickets Vehicles').split(' ');

const page = (/** @type {string} */ name, /** @type {boolean} */ withBadge) => `import { useState } from 'react';
${withBadge ? "import { Rating } from '../parts/Rating.jsx';" : ''}
export function ${name}() {
  const [rows, setRows] = useState(['Ada', 'Grace', 'Linus']);
  const [open, setOpen] = useState(false);
  const [query, setQuery] = useState('');
  return <section><h1>${name}</h1>
    <input type="search" aria-label="Find" value={query} onChange={(e) => setQuery(e.target.value)} />
    <button onClick={() => setRows([...rows, 'Row ' + rows.length])}>Add a row</button>
    <button aria-expanded={open} onClick={() => setOpen(!open)}>Details</button>{open && <p>All about ${name}</p>}
    <ul>{rows.filter((row) => row.toLowerCase().includes(query.toLowerCase())).map((row) => <li key={row}>{row}</li>)}</ul>
    ${withBadge ? '<Rating />' : ''}
  </section>;
}`;
const rating = (/** @type {string} */ raise) => `import { useState } from 'react';
export function Rating() {
  const [stars, setStars] = useState({ count: 0 });
  function rate() {
    ${raise}
  }
  return <p><button onClick={rate}>Rate</button> {stars.count} stars</p>;
}`;
const files = {
  'index.html': '<!doctype html><html lang="en"><title>Office</title><meta name="viewport" content="width=device-width"><link rel="icon" href="data:,"><div id="root"></div><script type="module" src="/src/main.jsx"></script>',
  'src/main.jsx': `import { useState } from 'react';
import { createRoot } from 'react-dom/client';
${NAMES.map((name) => `import { ${name} } from './pages/${name}.jsx';`).join('\n')}
const routes = [
${NAMES.map((name) => `  { path: '/${name.toLowerCase()}', Page: ${name} },`).join('\n')}
];
function App() {
  const [at, setAt] = useState(location.pathname);
  const go = (e, to) => { e.preventDefault(); history.pushState(null, '', to); setAt(to); };
  const Page = routes.find((route) => route.path === at)?.Page;
  return <><nav>{routes.map(({ path }) => <span key={path}><a href={path} onClick={(e) => go(e, path)}>{path.slice(1)}</a> </span>)}</nav><main>{Page ? <Page /> : <h1>Office</h1>}</main></>;
}
createRoot(document.getElementById('root')).render(<App />);`,
  'src/parts/Rating.jsx': rating('setStars({ count: stars.count + 1 });'),
  '.gitignore': 'tmp\nstate\nnode_modules\n',
  '.ui-debugger-mcp.json': '{"targets": {"web": {"adapter": "browser", "audit": {"maxPages": 31}}}}',
  ...Object.fromEntries(NAMES.map((name) => [`src/pages/${name}.jsx`, page(name, name === 'Suppliers')])),
};

// In the checkout, the app finds React.
fs.mkdirSync(path.join(ROOT, 'tmp'), { recursive: true });
const cwd = fs.mkdtempSync(path.join(ROOT, 'tmp', 'office-'));
for (const [name, text] of Object.entries(files)) {
  fs.mkdirSync(path.dirname(path.join(cwd, name)), { recursive: true });
  fs.writeFileSync(path.join(cwd, name), text);
}
for (const args of ['init -q', 'add .', '-c user.name=bench -c user.email=bench@example.test commit -qm Start']) execFileSync('git', args.split(' '), { cwd });
fs.writeFileSync(path.join(cwd, 'src/parts/Rating.jsx'), rating('setStars({ count: stars.total.count + 1 });'));

const vite = await createServer({ root: cwd, cacheDir: 'node_modules/.vite', logLevel: 'error', plugins: [react()], server: { host: '127.0.0.1', watch: null } });
const binary = process.env.UIDEBUG_BIN ?? path.join(ROOT, 'bin/uidebug'), env = { ...process.env, UIDEBUG_HOME: path.join(cwd, 'state') };
try {
  await vite.listen();
  for (const [label, ...flags] of [['to warm up', '--changed', 'HEAD'], ['the change', '--changed', 'HEAD'], ['the whole app']]) {
    const began = performance.now();
    const doc = JSON.parse(await new Promise((done) => execFile(binary, ['run', vite.resolvedUrls?.local[0] ?? '', '--json', ...flags], { cwd, env, maxBuffer: 1 << 28 }, (_, out) => done(out))));
    console.log(`${label}: ${((performance.now() - began) / 1000).toFixed(1)} s, ${doc.steps.length} steps. ${doc.summary}`, doc.bugs[0]?.source ?? '');
  }
} finally {
  await vite.close();
  execFileSync(binary, ['engine', 'stop'], { env });
  if (!process.env.KEEP) fs.rmSync(cwd, { recursive: true, force: true, maxRetries: 5 });
}
