// Pairs the extension with the uidebug that showed a code.
import { connect } from './link.js';

const form = document.forms[0];
const status = /** @type {Element} */ (document.querySelector('[role=status]'));
const PAIRED = "Paired. In your app's tab, press uidebug's button or Alt+Shift+U to share it.";

chrome.storage.local.get('secret').then(({ secret }) => (status.textContent = secret ? PAIRED : 'Not paired.'));

form.addEventListener('submit', async (event) => {
  event.preventDefault();
  const port = Number(form.port.value);
  try {
    const { secret } = await connect({ port, secret: form.code.value.toUpperCase().replace(/[^A-Z2-7]/g, ''), pairing: true });
    await chrome.storage.local.set({ port, secret });
    form.code.value = '';
    status.textContent = PAIRED;
  } catch (error) {
    status.textContent = `Not paired: ${/** @type {Error} */ (error).message}`;
  }
});

// The worker starts again without the secret, and with no tab shared.
form.addEventListener('reset', () => chrome.storage.local.clear().then(() => chrome.runtime.reload()));
