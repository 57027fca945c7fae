// The DevTools protocol for one tab. Chrome would let this extension debug any, so the limit is kept here.

/** @typedef {{tabId: number, origin: string}} Share */
/** @typedef {{id?: number, sessionId?: string, method: string, params?: any}} Command */

/** The session of the tab itself. Its frames and workers have Chrome's own. */
export const TAB = 'tab';

/** The domains that are about a page. The others, such as Target and Storage, reach the whole browser. */
const DOMAINS = /^(Accessibility|Animation|CSS|DOM|DOMDebugger|DOMSnapshot|Debugger|Emulation|Fetch|Input|Log|Overlay|Page|Performance|Profiler|Runtime)\./;
const OF_OTHER_SITES = /^Page\.(getCookies|deleteCookie|setDownloadBehavior|setBypassCSP)$/;
const ALSO = /^(Target\.setAutoAttach|Network\.(enable|getResponseBody|getRequestPostData|setBypassServiceWorker|setCacheDisabled|emulateNetworkConditions))$/;

/** It is also sent as the reason for closing a socket, which may have 123 bytes. */
export const BARRED = "Chrome bars debugging while another extension, such as a password manager, has a frame in the tab; turn that off here";

/** @param {Error} error @returns {string} */
export function wordsFor({ message }) {
  return message.includes('URL of different extension') ? BARRED : message;
}

/** @param {string | undefined} url @returns {string} */
export function originOf(url) {
  return url && URL.canParse(url) ? `${new URL(url).protocol}//${new URL(url).host}` : '';
}

/** @param {Share} share @param {Command} command @returns {boolean} */
function isAllowed(share, { method, params }) {
  if (method === 'Network.getCookies') return !params?.urls;
  if (method === 'Network.setCookie') return originOf(params?.url) === share.origin && !params.domain;
  return (DOMAINS.test(method) && !OF_OTHER_SITES.test(method)) || ALSO.test(method);
}

/** The tab that the debugger is on. @type {number | undefined} */
let attached;

export async function detach() {
  const tabId = attached;
  attached = undefined;
  if (tabId !== undefined) await chrome.debugger.detach({ tabId }).catch(() => {});
}

/**
 * Answers what is asked of the browser as if it had only the shared tab.
 * @param {Share} share @param {string} method @param {(event: Command) => void} emit @returns {Promise<object>}
 */
async function asBrowser({ tabId, origin }, method, emit) {
  if (method === 'Target.detachFromTarget') return detach().then(() => ({}));
  const target = (await chrome.debugger.getTargets()).find((t) => t.tabId === tabId);
  if (!target || originOf(target.url) !== origin) throw new Error('the tab has left the origin that was shared');
  const targetInfo = { targetId: target.id, type: 'page', title: target.title, url: target.url };
  if (method === 'Target.getTargets') return { targetInfos: [targetInfo] };
  if (method !== 'Target.setAutoAttach') throw new Error(`${method} reaches beyond the shared tab`);
  if (attached === undefined) {
    await chrome.debugger.attach({ tabId }, '1.3');
    attached = tabId;
    emit({ method: 'Target.attachedToTarget', params: { sessionId: TAB, targetInfo, waitingForDebugger: false } });
  }
  return {};
}

/** Commands to the browser are done one at a time. @type {Promise<unknown>} */
let turn = Promise.resolve();

/** @param {Share} share @param {Command} command @param {(event: Command) => void} emit @returns {Promise<object | undefined>} */
export async function perform(share, command, emit) {
  const { sessionId, method, params } = command;
  if (!sessionId) {
    const done = turn.then(() => asBrowser(share, method, emit));
    turn = done.catch(() => {});
    return done;
  }
  if (!isAllowed(share, command)) throw new Error(`${method} reaches beyond the shared tab`);
  return chrome.debugger.sendCommand({ tabId: share.tabId, ...(sessionId !== TAB && { sessionId }) }, method, params ?? {});
}
