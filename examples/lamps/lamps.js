// The app of docs/tutorial.md. Its two bugs are deliberate.
const lamps = [
  { name: 'Arc', price: '120' },
  { name: 'Banker', price: '100' },
  { name: 'Clip', price: '9' },
  { name: 'Globe', price: '45' },
  { name: 'Tripod', price: '80' },
];
let total = 0;

/** @param {string} selector */
const $ = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));

function show() {
  $('tbody').innerHTML = lamps.map(({ name, price }) => `<tr><td>${name}<td>$${price}<td><button value="${price}">Add</button>`).join('');
}

$('#by-price').addEventListener('click', () => {
  lamps.sort((a, b) => a.price.localeCompare(b.price));
  show();
});

$('tbody').addEventListener('click', ({ target }) => {
  if (!(target instanceof HTMLButtonElement)) return;
  total = Number(target.value);
  $('[data-testid=total]').textContent = `$${total}`;
});

show();

export {};
