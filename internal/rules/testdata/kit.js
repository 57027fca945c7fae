// What the oracles' example pages share.
const LAMPS = [['Arc lamp', 120, 'Floor'], ['Clip light', 9, 'Desk'], ['Globe', 45, 'Desk'], ['Tripod', 80, 'Floor'], ['Banker', 1000, 'Desk'], ['Wall spot', 15, 'Wall'], ['Paper moon', 60, 'Wall']]
  .map(([name, price, kind], id) => ({ id, name, price, kind }));
const fill = (html) => { document.getElementById('l').innerHTML = html.join(''); };
const send = (method, path, body) => fetch(path, { method, body: body && JSON.stringify(body) });

Object.assign(window, {
  LAMPS, fill, send,
  items: (lamps) => fill(lamps.map((p) => `<li><b>${p.name}</b> <span>$${p.price}</span> <i>${p.kind}</i>`)),
  cards: (lamps) => fill(lamps.map((p) => `<div class=card><h3>${p.name}</h3><p>${p.price.toLocaleString('de', { minimumFractionDigits: 2 })} €</p></div>`)),
  table: (rows) => fill(rows.map((row) => `<tr><td>${row.join('<td>')}`)),
  notes: async (path, row = (note) => note.text) => fill((await (await fetch(path)).json()).map((note) => `<li style="padding:4px" data-id=${note.id}>${row(note)}`)),
  /** Writes a form with one field, t, and calls save with its text. */
  form(save, words = 'Add') {
    document.write(`<form id=f><label>Note <input id=t required></label> <button id=go>${words}</button></form><p id=s></p><ul id=l></ul>`);
    const [f, t, go] = ['f', 't', 'go'].map((id) => document.getElementById(id));
    f.onsubmit = async (event) => {
      event.preventDefault();
      go.disabled = !window.eager;
      await save(t.value);
      go.disabled = false;
    };
  },
});
