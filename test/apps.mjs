// Small apps with planted faults, on real dev servers. A line that a finding should lead to ends in a mark, AT:rule.
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { svelte } from '@sveltejs/vite-plugin-svelte';
import react from '@vitejs/plugin-react';
import vue from '@vitejs/plugin-vue';
import { build, createServer, preview } from 'vite';
import webpack from 'webpack';
import WebpackDevServer from 'webpack-dev-server';
import { root } from './harness.mjs';

const page = (script) => `<!doctype html>
<html lang="en"><head><title>Shop</title><link rel="icon" href="data:,"></head>
<body>
  <div id="app"></div>
  <input id="coupon"> <!-- AT:missing-name#coupon -->
  ${script}
</body></html>`;

const logic = `import axios from 'axios';

export function total(cart) {
  const lines = cart.lines;
  return lines.length; // AT:uncaught-error
}

export async function save() {
  const body = { note: 'x' };
  await axios.put('/api/nothing', body).catch(() => {}); // AT:failed-request
}

export function warn() {
  console.error('the stock is stale'); // AT:console-error
}
`;

const plainStyle = `body { font: 16px sans-serif; }

.note {
  margin: 8px;
  color: #ccc; /* AT:low-contrast */
}
`;

const scss = `$narrow: 60px;

.card {
  padding: 4px;

  &__title {
    overflow: hidden;
    white-space: nowrap;
    width: $narrow; // AT:clipped-text
  }
}
`;

const jsx = `import { save, total, warn } from './logic.js';
import './plain.css';
import './card.scss';

function later() {} // AT:dead-control:Later

export default function App() {
  const price = undefined;
  return (
    <main>
      <p className="note">Free delivery</p>
      <div className="card"><h2 className="card__title">A long product title</h2></div>
      <p className="price">Price: {price * 2} €</p> {/* AT:bad-value */}
      <img alt="Lamp" src="data:image/png;base64,AAAA" /> {/* AT:broken-image */}
      <p><button onClick={() => total({})}>Total</button></p>
      <p><button onClick={save}>Save</button></p>
      <p><button onClick={warn}>Stock</button></p>
      <p><button onClick={later}>Later</button></p>
      <p>
        <button className="share">Share</button> {/* AT:dead-control:Share */}
      </p>
    </main>
  );
}
`;

const template = (click, value) => `
  <main>
    <p class="note">Free delivery</p>
    <div class="card"><h2 class="card__title">A long product title</h2></div>
    <p class="price">Price: ${value} €</p> <!-- AT:bad-value -->
    <img alt="Lamp" src="data:image/png;base64,AAAA"> <!-- AT:broken-image -->
    <p><button ${click('() => total({})')}>Total</button></p>
    <p><button ${click('save')}>Save</button></p>
    <p><button ${click('warn')}>Stock</button></p>
    <p><button ${click('later')}>Later</button></p>
    <p>
      <button class="share">Share</button> <!-- AT:dead-control:Share -->
    </p>
    <div class="wide">Opening hours</div>
  </main>
`;

const componentScript = `
import { save, total, warn } from './logic.js';
import './plain.css';
import './card.scss';

const price = undefined;
function later() {} // AT:dead-control:Later
`;

const componentStyle = `
.wide {
  background: #eee;
  width: 1600px; /* AT:overflow */
}
`;

const shared = { 'src/logic.js': logic, 'src/plain.css': plainStyle, 'src/card.scss': scss };
const viteApp = (main, files) => ({ ...shared, 'index.html': page(`<script type="module" src="/src/${main}"></script>`), ...files });
const reactApp = viteApp('main.jsx', {
  'src/App.jsx': jsx,
  'src/main.jsx': `import { createRoot } from 'react-dom/client';\nimport App from './App.jsx';\ncreateRoot(document.getElementById('app')).render(<App />);\n`,
});

export async function onVite(dir, options) {
  const vite = await createServer({ root: dir, cacheDir: path.join(dir, 'node_modules', '.vite'), logLevel: 'silent', server: { host: '127.0.0.1' }, ...options });
  await vite.listen();
  return { url: vite.resolvedUrls.local[0], close: () => vite.close() };
}

export async function onWebpack(dir) {
  const compiler = webpack({
    mode: 'development', context: dir, entry: './src/main.js', devtool: 'eval-source-map', stats: 'none', infrastructureLogging: { level: 'none' },
    module: { rules: [{ test: /\.css$/, use: ['style-loader', 'css-loader'] }] },
  });
  const server = new WebpackDevServer({ host: '127.0.0.1', port: 0, static: { directory: dir, watch: false } }, compiler);
  await server.start();
  if (!server.server.listening) await once(server.server, 'listening');
  return { url: `http://127.0.0.1:${server.server.address().port}/`, close: () => server.stop() };
}

export const APPS = {
  'React 18': {
    files: reactApp,
    serve: (dir) => onVite(dir, { plugins: [react()], resolve: { alias: { react: 'react18', 'react-dom': 'react-dom18' } } }),
  },
  'React 19': { files: reactApp, serve: (dir) => onVite(dir, { plugins: [react()] }) },
  Vue: {
    files: viteApp('main.js', {
      'src/App.vue': `<script setup>${componentScript}</script>\n\n<template>${template((code) => `@click="${code}"`, '{{ price * 2 }}')}</template>\n\n<style scoped>${componentStyle}</style>\n`,
      'src/main.js': `import { createApp } from 'vue';\nimport App from './App.vue';\ncreateApp(App).mount('#app');\n`,
    }),
    serve: (dir) => onVite(dir, { plugins: [vue()] }),
  },
  Svelte: {
    files: viteApp('main.js', {
      'src/App.svelte': `<script>${componentScript}</script>\n${template((code) => `onclick={${code}}`, '{price * 2}')}\n<style>${componentStyle}</style>\n`,
      'src/main.js': `import { mount } from 'svelte';\nimport App from './App.svelte';\nmount(App, { target: document.getElementById('app') });\n`,
    }),
    serve: (dir) => onVite(dir, { plugins: [svelte({ configFile: false })] }),
  },
  webpack: {
    files: {
      'index.html': page('<script src="/main.js"></script>'), 'src/logic.js': logic, 'src/plain.css': plainStyle,
      'src/main.js': `import { save, total, warn } from './logic.js';
import './plain.css';

function later() {} // AT:dead-control:Later
const price = undefined;

document.getElementById('app').innerHTML = \`
  <p class="note">Free delivery</p>
  <p class="price">Price: \${price * 2} €</p> <!-- AT:bad-value -->
  <img alt="Lamp" src="data:image/png;base64,AAAA"> <!-- AT:broken-image -->
  <p><button id="total">Total</button> <button id="save">Save</button> <button id="warn">Stock</button> <button id="later">Later</button></p>
  <p><button class="share">Share</button></p> <!-- AT:dead-control:Share -->
\`;
for (const [id, handler] of Object.entries({ total: () => total({}), save, warn, later })) document.getElementById(id).addEventListener('click', handler);
`,
    },
    serve: onWebpack,
  },
  'a minified build': {
    files: reactApp,
    // Vite writes no map for the styles or the page of a build, so only the checkout can place those.
    needsCheckout: ['low-contrast', 'clipped-text', 'missing-name'],
    async serve(dir) {
      const mode = process.env.NODE_ENV;
      process.env.NODE_ENV = 'production';
      await build({ root: dir, logLevel: 'silent', plugins: [react()], build: { sourcemap: true } });
      process.env.NODE_ENV = mode ?? 'development';
      const server = await preview({ root: dir, logLevel: 'silent', preview: { host: '127.0.0.1' } });
      return { url: server.resolvedUrls.local[0], close: () => server.close() };
    },
  },
};

/** Writes an app below the repository, where it finds its packages, and serves it until the test ends. */
export async function start(t, { files, serve }) {
  fs.mkdirSync(path.join(root, 'tmp'), { recursive: true });
  const dir = fs.mkdtempSync(path.join(root, 'tmp', 'app'));
  const write = (name, text) => {
    fs.mkdirSync(path.dirname(path.join(dir, name)), { recursive: true });
    fs.writeFileSync(path.join(dir, name), text);
  };
  for (const [name, text] of Object.entries({ 'package.json': '{"name": "shop"}', ...files })) write(name, text);
  const server = await serve(dir);
  t.after(async () => {
    await server.close();
    fs.rmSync(dir, { recursive: true, force: true, maxRetries: 5 });
  });
  return { dir, url: server.url, write };
}
