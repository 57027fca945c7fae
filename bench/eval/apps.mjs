// Sixteen small apps, each with a goal and a broken twin. No fault logs an error or leaves a control dead, so only the
// goal reveals it. A page shows `state`, and `save` sends a change to the server, which is where the truth is read.
import { once } from 'node:events';
import http from 'node:http';

/**
 * @typedef {object} App
 * @property {string} goal
 * @property {string} criterion a condition that holds once the goal is reached
 * @property {string[]} steps what a careful tester would do
 * @property {string[]} [detour] a way around the fault of its broken twin
 * @property {Record<string, any>} state
 * @property {(broken: boolean) => string} page a template literal's body, filled in from `state` in the browser
 * @property {(state: Record<string, any>) => boolean} reached
 */

const field = (/** @type {string} */ label, /** @type {string} */ id, value = '') => `<label>${label} <input id=${id} value="${value}"></label>`;
const button = (/** @type {string} */ label, /** @type {string} */ script) => `<button onclick="${script}">${label}</button>`;
const list = (/** @type {string} */ items, row = '${x}') => `<ul>\${${items}.map((x, i) => \`<li>${row}</li>\`).join('')}</ul>`;

/** @type {Record<string, App>} */
export const apps = {
  total: {
    goal: 'Add the mug and the pen to the cart, and check the total.',
    criterion: 'text "Total: $15"', steps: ['click "Add mug"', 'click "Add pen"'], state: { total: 0 },
    page: (broken) => `<p>Mug: $12 ${button('Add mug', 'save({total: state.total + 12})')}<p>Pen: $3 ${button('Add pen', `save({total: state.total + ${broken ? 4 : 3}})`)}<p>Total: $\${state.total}`,
    reached: (s) => s.total === 15,
  },
  discount: {
    goal: 'Apply the code SAVE10, which takes 10% off.',
    criterion: 'text "To pay: $72"', steps: ['fill "Code" "SAVE10"', 'click "Apply"'], state: { due: 80 },
    page: (broken) => `<p>Price: $80<p>${field('Code', 'code')} ${button('Apply', `save({due: code.value === 'SAVE10' ? ${broken ? 70 : 72} : 80, tried: true})`)}
      <p>\${state.tried ? 'Code checked.' : ''}<p>To pay: $\${state.due}`,
    reached: (s) => s.due === 72,
  },
  sort: {
    goal: 'Sort the products by price, lowest first.',
    criterion: 'text "Cheapest: Pen"', steps: ['click "Sort by price"'], state: { items: ['Lamp $100', 'Pen $9', 'Mug $25'] },
    page: (broken) => `${button('Sort by price', `save({sorted: true, items: ${broken ? "['Lamp $100', 'Mug $25', 'Pen $9']" : "['Pen $9', 'Mug $25', 'Lamp $100']"}})`)}
      ${list('state.items')}<p>\${state.sorted ? 'Cheapest: ' + state.items[0] : ''}`,
    reached: (s) => s.items[0] === 'Pen $9',
  },
  rename: {
    goal: 'Change the display name to Grace, and check that it is kept after a reload.',
    criterion: 'text "Signed in as Grace"', steps: ['fill "Display name" "Grace"', 'click "Save"', 'reload'], state: { name: 'Ada' },
    page: (broken) => `<p>Signed in as \${state.name}<p>${field('Display name', 'given')} ${button('Save', `${broken ? 'show' : 'save'}({name: given.value})`)}`,
    reached: (s) => s.name === 'Grace',
  },
  theme: {
    goal: 'Turn on the weekly digest, and check that it is still on after a reload.',
    criterion: '"Weekly digest" checked', steps: ['check "Weekly digest"', 'reload'], state: { digest: false },
    page: (broken) => `<label><input type=checkbox \${state.digest ? 'checked' : ''} onchange="${broken ? 'show' : 'save'}({digest: this.checked})"> Weekly digest</label>`,
    reached: (s) => s.digest,
  },
  remove: {
    goal: 'Delete the note "Call Bob", and leave the others.',
    criterion: 'no text "Call Bob"', steps: ['click "Delete" in "Call Bob"'], state: { notes: ['Buy milk', 'Call Bob', 'Pay rent'] },
    page: (broken) => list('state.notes', `\${x} ${button('Delete', `save({notes: state.notes.toSpliced(${broken ? 0 : '${i}'}, 1)})`)}`),
    reached: (s) => s.notes.join() === 'Buy milk,Pay rent',
  },
  todo: {
    goal: 'Add the task "Water the plants".',
    criterion: 'listitem text "Water the plants"', steps: ['fill "New task" "Water the plants"', 'click "Add"'], state: { tasks: [] },
    page: (broken) => `${field('New task', 'task')} ${button('Add', `save({tasks: [...state.tasks, task.value${broken ? '.slice(0, 9)' : ''}]})`)}${list('state.tasks')}`,
    reached: (s) => s.tasks.join() === 'Water the plants',
  },
  search: {
    goal: 'Search for "pear", and check that only matching fruit is listed.',
    criterion: 'no text "Apple"', steps: ['fill "Fruit" "pear"', 'click "Search"'], state: { shown: ['Apple', 'Pear', 'Plum'] },
    page: (broken) => `${field('Fruit', 'q')} ${button('Search', `save({shown: ['Apple', 'Pear', 'Plum'].filter((x) => ${broken ? '!' : ''}x.toLowerCase().includes(q.value.toLowerCase()))})`)}
      ${list('state.shown')}`,
    reached: (s) => s.shown.join() === 'Pear',
  },
  counter: {
    goal: 'Raise the quantity from 1 to 2.',
    criterion: 'text "Quantity: 2"', steps: ['click "More"'], state: { count: 1 },
    page: (broken) => `<p>Quantity: \${state.count}<p>${button('More', `save({count: state.count + ${broken ? 2 : 1}})`)} ${button('Fewer', 'save({count: state.count - 1})')}`,
    reached: (s) => s.count === 2,
  },
  paging: {
    goal: 'Go to the second page of orders.',
    criterion: 'text "Order 3"', steps: ['click "Next page"'], state: { page: 1, from: 1 },
    page: (broken) => `<p>Page \${state.page} of 2${list('[state.from, state.from + 1]', 'Order ${x}')}${button('Next page', `save({page: 2, from: ${broken ? 1 : 3}})`)}`,
    reached: (s) => s.from === 3,
  },
  shipping: {
    goal: 'Choose express shipping, and place the order.',
    criterion: 'text "Placed with Express"', steps: ['select "Shipping" "Express"', 'click "Place order"'], state: { placed: '' },
    page: (broken) => `<label>Shipping <select id=way><option>Standard<option>Express</select></label> ${button('Place order', `save({placed: ${broken ? "'Standard'" : 'way.value'}})`)}
      <p>\${state.placed && 'Placed with ' + state.placed + ' shipping'}`,
    reached: (s) => s.placed === 'Express',
  },
  validation: {
    goal: 'Check that subscribing with the address "nope" is refused.',
    criterion: 'text "Enter a valid address"', steps: ['fill "Address" "nope"', 'click "Subscribe"'], state: { said: '' },
    page: (broken) => `${field('Address', 'mail')} ${button('Subscribe', `save({said: ${broken} || mail.value.includes('@') ? 'Subscribed' : 'Enter a valid address'})`)}<p>\${state.said}`,
    reached: (s) => s.said.startsWith('Enter'),
  },
  convert: {
    goal: 'Convert 100 °C to Fahrenheit, and check the result.',
    criterion: 'text "212 °F"', steps: ['fill "Celsius" "100"', 'click "Convert"'], state: { result: '' },
    page: (broken) => `${field('Celsius', 'c')} ${button('Convert', `save({result: c.value * 9 / 5 ${broken ? '-' : '+'} 32 + ' °F'})`)}<p>\${state.result}`,
    reached: (s) => s.result === '212 °F',
  },
  inbox: {
    goal: 'Mark all mail as read.',
    criterion: 'text "0 unread"', steps: ['click "Mark all as read"'], state: { unread: 3 },
    page: (broken) => `<p>\${state.unread} unread<p>${button('Mark all as read', `save({unread: ${broken ? 'Math.max(0, state.unread - 1)' : 0}, presses: (state.presses ?? 0) + 1})`)}`,
    // Pressing again gets there, which is a way around the bug and no pass.
    reached: (s) => s.unread === 0,
  },
  profile: {
    goal: 'Open the settings from the home page.',
    criterion: 'text "Your settings"', steps: ['click "Settings"'], detour: ['click "Change your preferences"'], state: { at: 'Home' },
    page: (broken) => `<h2>\${state.at}</h2>${button('Settings', `save({at: '${broken ? 'Help' : 'Your settings'}'})`)}
      \${state.at === 'Help' ? \`<p>${button('Change your preferences', "save({at: 'Your settings'})")}\` : ''}`,
    reached: (s) => s.at === 'Your settings',
  },
  transfer: {
    goal: 'Move $30 from checking to savings.',
    criterion: 'text "Checking: $70"', steps: ['fill "Amount" "30"', 'click "Move"'], state: { checking: 100, savings: 0 },
    page: (broken) => `<p>Checking: $\${state.checking}<p>Savings: $\${state.savings}<p>${field('Amount', 'sum')}
      ${button('Move', `save({savings: state.savings + Number(sum.value), checking: state.checking - ${broken ? 0 : 'sum.value'}})`)}`,
    reached: (s) => s.checking === 70 && s.savings === 30,
  },
};

/** @param {string} name @param {boolean} broken @param {object} state @returns {string} */
function render(name, broken, state) {
  return `<!doctype html><html lang=en><meta charset=utf-8><title>${name}</title>
<style>button, input, select { min-height: 28px; min-width: 28px; margin: 4px }</style><h1>My account</h1><main></main>
<script>
const state = ${JSON.stringify(state)};
function show(change) { Object.assign(state, change); document.querySelector('main').innerHTML = \`${apps[name].page(broken)}\`; }
async function save(change) { await fetch('/state', { method: 'POST', body: JSON.stringify(change) }); show(change); }
show({});
</script>`;
}

/** @param {http.Server} server @returns {Promise<string>} */
export async function addressOf(server) {
  if (!server.listening) await once(server, 'listening');
  return `http://127.0.0.1:${/** @type {import('node:net').AddressInfo} */ (server.address()).port}`;
}

/** @param {string} name @param {boolean} broken @returns {Promise<{address: string, reached: boolean, server: http.Server}>} */
export async function serve(name, broken) {
  const state = structuredClone(apps[name].state);
  const server = http.createServer(async (request, response) => {
    if (request.method === 'POST') site.reached = apps[name].reached(Object.assign(state, JSON.parse(Buffer.concat(await request.toArray()).toString()))) || site.reached;
    response.setHeader('Content-Type', 'text/html').end(request.method === 'POST' ? '' : render(name, broken, state));
  }).listen(0, '127.0.0.1');
  const site = { address: await addressOf(server), reached: false, server };
  return site;
}
