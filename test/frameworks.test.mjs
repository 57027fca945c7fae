// Drives create-vite's own starters on a real dev server. Each gets one more component, with controlled inputs.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { createServer } from 'vite';
import { connect, root } from './harness.mjs';

const FORMS = {
  react: {
    main: 'main.jsx',
    file: 'Form.jsx',
    source: `import { useState } from 'react'
      export default function Form() {
        const [name, setName] = useState('old'), [size, setSize] = useState('S'), [gift, setGift] = useState(false), [day, setDay] = useState('')
        return <div><input aria-label="Name" value={name} onChange={(e) => setName(e.target.value.toUpperCase())} />
          <select aria-label="Size" value={size} onChange={(e) => setSize(e.target.value)}><option>S</option><option>L</option></select>
          <input aria-label="Gift" type="checkbox" checked={gift} onChange={(e) => setGift(e.target.checked)} />
          <input aria-label="Day" type="date" value={day} onChange={(e) => setDay(e.target.value)} />
          <div onClick={() => setName('RESET')}>Start over</div><p>State {name} {size} {String(gift)} {day}</p></div>
      }`,
    mount: 'createRoot(holder).render(<Form />)',
  },
  vue: {
    main: 'main.js',
    file: 'Form.vue',
    source: `<script setup>import { ref } from 'vue'; const name = ref('old'), size = ref('S'), gift = ref(false), day = ref('')</script>
      <template><input aria-label="Name" :value="name" @input="name = $event.target.value.toUpperCase()">
        <select aria-label="Size" v-model="size"><option>S</option><option>L</option></select>
        <input aria-label="Gift" type="checkbox" v-model="gift"><input aria-label="Day" type="date" v-model="day">
        <div @click="name = 'RESET'">Start over</div><p>State {{ name }} {{ size }} {{ gift }} {{ day }}</p></template>`,
    mount: 'createApp(Form).mount(holder)',
  },
  svelte: {
    main: 'main.js',
    file: 'Form.svelte',
    source: `<script>let name = $state('old'), size = $state('S'), gift = $state(false), day = $state('')</script>
      <input aria-label="Name" bind:value={() => name, (v) => name = v.toUpperCase()}>
      <select aria-label="Size" bind:value={size}><option>S</option><option>L</option></select>
      <input aria-label="Gift" type="checkbox" bind:checked={gift}><input aria-label="Day" type="date" bind:value={day}>
      <div onclick={() => name = 'RESET'}>Start over</div><p>State {name} {size} {gift} {day}</p>`,
    mount: 'mount(Form, { target: holder })',
  },
};

for (const [framework, form] of Object.entries(FORMS)) {
  test(`the ${framework} starter can be driven`, async (t) => {
    // Below the repository, so that the starter finds its packages in node_modules.
    fs.mkdirSync(path.join(root, 'tmp'), { recursive: true });
    const app = fs.mkdtempSync(path.join(root, 'tmp', framework));
    fs.cpSync(path.join(root, 'node_modules', 'create-vite', `template-${framework}`), app, { recursive: true });
    fs.writeFileSync(path.join(app, 'src', form.file), form.source);
    fs.appendFileSync(path.join(app, 'src', form.main),
      `\nimport Form from './${form.file}'\nconst holder = document.body.appendChild(document.createElement('div'))\n${form.mount}\n`);
    const vite = await createServer({ root: app, logLevel: 'error', server: { host: '127.0.0.1' } });
    await vite.listen();
    t.after(async () => {
      await vite.close();
      fs.rmSync(app, { recursive: true, force: true });
    });

    const { call } = await connect(t);
    const act = async (steps) => (await call('act', { steps })).content[0].text;
    await call('start_debug', { url: vite.resolvedUrls.local[0], mode: 'manual' });
    await act('wait button "count is 0" visible');
    assert.match(await act('click "count is"\nclick "count is"'), /count is 2/);
    assert.match(await act('fill "Name" "Ada Lovelace"\nselect "Size" "L"\ncheck "Gift"\nfill "Day" "2026-03-09"'), /State ADA LOVELACE L true 2026-03-09/);
    assert.match(await act('click clickable "Start over"'), /State RESET/);
    assert.match((await call('observe', { kind: 'network' })).content[0].text, /static assets not shown/);
    await call('end_session');
    const { status, bugs } = (await call('get_findings')).structuredContent;
    assert.deepEqual({ status, bugs }, { status: 'passed', bugs: [] });
  });
}
