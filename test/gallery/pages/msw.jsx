// The server knows nothing of /api: the service worker is this page's back end.
import { http, HttpResponse } from 'msw';
import { setupWorker } from 'msw/browser';
import { useEffect, useState } from 'react';
import { useFormStatus } from 'react-dom';
import { show } from './page.jsx';

const notes = ['Water the plants'];

await setupWorker(
  http.get('/api/notes', () => HttpResponse.json(notes)),
  http.post('/api/notes', async ({ request }) => HttpResponse.json(notes.push(await request.text()), { status: 201 })),
).start({ quiet: true, onUnhandledRequest: 'bypass' });

function Add() {
  return <button disabled={useFormStatus().pending} style={{ height: 32 }}>Add</button>;
}

show(function Widgets({ tell }) {
  const [shown, setShown] = useState(/** @type {string[]} */ ([]));
  const load = async () => setShown(await (await fetch('/api/notes')).json());
  useEffect(() => { load(); }, []);
  /** @param {FormData} form */
  async function add(form) {
    const answer = await fetch('/api/notes', { method: 'POST', body: form.get('note') }).catch(() => undefined);
    tell('The note', answer?.ok ? 'kept' : 'lost, since saving failed');
    await load();
  }
  return <>
    <form action={add}><label>Note <input name="note" required style={{ height: 28 }} /></label> <Add /></form>
    <ul>{shown.map((note, i) => <li key={i}>{note}</li>)}</ul>
  </>;
});
