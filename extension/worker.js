// Shares one tab from a press of the button until the next, or until the tab leaves its origin.
import { BARRED, TAB, detach, originOf, perform, wordsFor } from './debugger.js';
import { connect } from './link.js';

/** The code with which the connection closes while the tab is still shared. */
const STILL_SHARED = 4000;

/** @type {import('./debugger.js').Share | undefined} */
let share;
/** @type {WebSocket | undefined} */
let socket;
let connecting = false;

const restored = chrome.storage.session.get('share').then((stored) => {
  share = /** @type {typeof share} */ (stored.share);
});

/** @param {number} tabId @param {string} text @param {string} title */
function badge(tabId, text, title) {
  Promise.all([chrome.action.setBadgeText({ tabId, text }), chrome.action.setTitle({ tabId, title })]).catch(() => {});
}

/** Runs in the page. It notes the element on which the pointer last rested, for `inspect`. */
function notePointer() {
  const name = Symbol.for('uidebug.pointer');
  if (name in globalThis) return;
  /** @type {{element?: EventTarget}} */
  const rested = {};
  let timer = 0;
  Object.defineProperty(globalThis, name, { value: rested });
  addEventListener('pointermove', (event) => {
    const [element] = event.composedPath();
    clearTimeout(timer);
    timer = setTimeout(() => (rested.element = element), 250);
  }, { capture: true, passive: true });
  addEventListener('pointerout', (event) => event.relatedTarget || clearTimeout(timer), { capture: true, passive: true });
}

/** A navigation takes the badge and the script away. @param {number} tabId */
function mark(tabId) {
  badge(tabId, 'ON', 'Shared with uidebug. Press to stop.');
  chrome.scripting.executeScript({ target: { tabId }, world: 'MAIN', func: notePointer }).catch(() => {});
}

/** @param {string} why */
async function stop(why) {
  if (!share) return;
  badge(share.tabId, '', '');
  socket?.close(1000, why);
  share = socket = undefined;
  await Promise.all([detach(), chrome.storage.session.remove('share')]);
}

/** @param {WebSocket | undefined} to @param {object} message */
function send(to, message) {
  if (to?.readyState === WebSocket.OPEN) to.send(JSON.stringify(message));
}

/** Connects, if a tab is shared. Any call of an extension's API also keeps this worker awake. */
async function keepConnected() {
  const mine = share;
  if (!mine) return;
  const { port, secret } = /** @type {{port: number, secret: string}} */ (await chrome.storage.local.get(['port', 'secret']));
  if (socket || connecting) return;
  connecting = true;
  try {
    const { socket: opened } = await connect({ port, secret }, (command, from) => {
      if (share !== mine) return;
      perform(mine, command, (event) => send(from, event)).then(
        (result) => send(from, { id: command.id, result: result ?? {} }),
        (error) => send(from, { id: command.id, error: { code: -32000, message: wordsFor(error) } }),
      );
    });
    if (share !== mine) return opened.close();
    socket = opened;
    mark(mine.tabId);
    opened.addEventListener('close', () => {
      if (socket !== opened) return;
      socket = undefined;
      detach();
    });
  } catch (error) {
    if (share === mine) badge(mine.tabId, 'ON', `Shared, and waiting: ${/** @type {Error} */ (error).message}`);
  } finally {
    connecting = false;
  }
}

chrome.action.onClicked.addListener(async ({ id: tabId = -1, url }) => {
  await restored;
  const again = share?.tabId === tabId;
  await stop(again ? 'its user pressed the button' : 'another tab was shared');
  if (again) return;
  if (!(await chrome.storage.local.get('secret')).secret) return chrome.runtime.openOptionsPage();
  if (!/^(https?|file):/.test(url ?? '')) return badge(tabId, '!', 'Only a web page can be shared.');
  share = { tabId, origin: originOf(url) };
  mark(tabId);
  await chrome.storage.session.set({ share });
  await keepConnected();
});

chrome.tabs.onUpdated.addListener(async (tabId, change, tab) => {
  await restored;
  if (tabId !== share?.tabId || !change.status) return;
  // Chrome shows an extension the address of only the origin on which its button was pressed.
  if (originOf(tab.url) === share.origin) mark(tabId);
  else await stop('it went to another origin');
});

chrome.tabs.onRemoved.addListener((tabId) => restored.then(() => (tabId === share?.tabId ? stop('it was closed') : undefined)));

chrome.debugger.onDetach.addListener(async ({ tabId }, reason) => {
  const mine = share;
  if (!mine || tabId !== mine.tabId) return;
  if (reason === 'canceled_by_user') return stop('its user cancelled the debugging');
  // Chrome gives the same reason for a tab that has gone as for one that it has barred us from.
  const tab = await chrome.tabs.get(tabId).catch(() => undefined);
  if (share !== mine) return;
  if (!tab) return stop('it was closed');
  if (originOf(tab.pendingUrl ?? tab.url) !== mine.origin) return stop('it went to another origin');
  // A run cannot go on past what it has missed, but the tab stays shared for the next.
  socket?.close(STILL_SHARED, BARRED);
});

chrome.debugger.onEvent.addListener(({ tabId, sessionId }, method, /** @type {any} */ params) => {
  if (!share || tabId !== share.tabId) return;
  // This comes before anything that the new page does.
  const frame = method === 'Page.frameNavigated' && !sessionId ? params.frame : undefined;
  if (frame && !frame.parentId && originOf(frame.unreachableUrl ?? frame.url) !== share.origin) stop('it went to another origin');
  else send(socket, { sessionId: sessionId ?? TAB, method, params });
});

restored.then(keepConnected);
setInterval(keepConnected, 1000);
