/** @typedef {{id: string, name: string, about: string, price: number, image: string}} Product */

/** @type {Product[]} */
const cart = [];
let percentOff = 0;

/** @param {string} selector @returns {HTMLElement} */
const $ = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));

/** @param {string} tag @param {object} properties @param {(Node | string)[]} children @returns {HTMLElement} */
function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** @param {string} path @param {unknown} body @returns {Promise<Response>} */
function post(path, body) {
  return fetch(path, { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) });
}

function showCart() {
  const sum = cart.reduce((total, product) => total + product.price, 0);
  $('[data-testid=cart-count]').textContent = String(cart.length);
  $('[data-testid=total]').textContent = `$${(sum * (1 - percentOff / 100)).toFixed(2)}`;
  $('#lines').replaceChildren(...cart.map((product) => make('li', {}, make('span', {}, product.name), make('span', {}, `$${product.price}`))));
}

/** @param {Product} product */
async function addToCart(product) {
  if (product.price < 40) return;
  await post('/api/cart', { id: product.id });
  cart.push(product);
  showCart();
}

/** @param {SubmitEvent} event @returns {Record<string, unknown>} */
function fieldsOf(event) {
  event.preventDefault();
  return Object.fromEntries(new FormData(/** @type {HTMLFormElement} */ (event.target)));
}

/** @param {SubmitEvent} event */
async function applyCoupon(event) {
  const answer = await (await post('/api/coupon', fieldsOf(event))).json();
  percentOff = answer.discount.percent;
  showCart();
}

/** @param {SubmitEvent} event */
async function placeOrder(event) {
  await post('/api/orders', { ...fieldsOf(event), items: cart.map((product) => product.id) });
  $('#status').textContent = 'Thank you! Your order is on its way.';
}

$('#coupon').addEventListener('submit', applyCoupon);
$('#order').addEventListener('submit', placeOrder);
fetch('/api/me');
/** @type {Product[]} */
const products = await (await fetch('/api/products')).json();
$('#products').append(...products.map((product) => make('li', {},
  make('img', { src: product.image, alt: product.name }),
  make('h3', {}, product.name),
  make('p', {}, product.about),
  make('strong', {}, `$${product.price}`),
  make('button', { onclick: () => addToCart(product) }, 'Add to cart'))));

export {};
