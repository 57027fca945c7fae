// Runs in Firefox's own window, for what WebDriver BiDi has no command for. Chief of that is the gate: the protocol tells
// only of requests that have a window, and so not of a service worker's, a shared worker's, or one that outlives its page.

/** Runs in each process that has pages. It tells of each error as it is thrown, until it is told to stop. */
function overhearPages() {
  const { ChromeUtils, Cu, Services } = /** @type {any} */ (globalThis);
  if (Services.appinfo.processType === Services.appinfo.PROCESS_TYPE_DEFAULT) return;
  const apart = Cu.Sandbox(Services.scriptSecurityManager.getSystemPrincipal(), { freshCompartment: true });
  ChromeUtils.importESModule('resource://gre/modules/jsdebugger.sys.mjs').addDebuggerToGlobal(apart);
  const ear = new apart.Debugger();
  /** @type {unknown} */
  let last;
  ear.onExceptionUnwind = (/** @type {unknown} */ _, /** @type {any} */ thrown) => {
    if (thrown !== last) Services.cpmm.sendAsyncMessage('uidebug:thrown', String(thrown?.unsafeDereference?.() ?? thrown));
    last = thrown;
  };
  const heed = (/** @type {any} */ global) => void (global.class === 'Window' && ear.addDebuggee(global));
  ear.findAllGlobals().forEach(heed);
  ear.onNewGlobalObject = heed;
  Services.cpmm.addMessageListener('uidebug:enough', () => {
    ear.onExceptionUnwind = ear.onNewGlobalObject = undefined;
    ear.removeAllDebuggees();
  });
}

/** @param {(message: string) => void} channel @param {string} barred matches the hosts that are never reached @param {string} lobby
 * @param {number} maxDownload */
// eslint-disable-next-line no-unused-vars -- The adapter calls it.
function installHost(channel, barred, lobby, maxDownload) {
  const { Services, Cc, Ci, Cr, ChromeUtils, ChannelWrapper, CacheStorage, NetUtil, gBrowser } = /** @type {any} */ (globalThis);
  const tell = (/** @type {object} */ facts) => channel(JSON.stringify(facts));
  const on = (/** @type {string} */ topic, /** @type {(subject: any) => void} */ heard) => Services.obs.addObserver(heard, topic);
  const barredHost = barred && new RegExp(barred, 'i');
  const gate = { watching: false, shut: false, offline: false };
  /** The requests that wait at the gate, by the number with which the protocol's id for them begins. @type {Map<number, any>} */
  const waiting = new Map();
  /** The scripts of workers that have no window. @type {Set<string>} */
  const windowless = new Set();
  let hasSharedWorker = false;
  const policy = Ci.nsIContentPolicy;

  on('http-on-modify-request', (request) => {
    const { loadInfo: load, URI: { spec } } = request.QueryInterface(Ci.nsIHttpChannel);
    const isWindowless = [policy.TYPE_INTERNAL_SERVICE_WORKER, policy.TYPE_INTERNAL_SHARED_WORKER].includes(load.internalContentPolicyType) ||
      !load.browsingContextID && !load.associatedBrowsingContextID;
    hasSharedWorker ||= load.internalContentPolicyType === policy.TYPE_INTERNAL_SHARED_WORKER;
    if (load.externalContentPolicyType === policy.TYPE_SCRIPT) windowless[isWindowless ? 'add' : 'delete'](spec);
    if (request.URI.filePath === lobby) request.loadFlags |= Ci.nsIChannel.LOAD_BYPASS_SERVICE_WORKER;
    // What Firefox asks for on its own behalf would go to its maker.
    const isOwn = request.loadInfo.loadingPrincipal?.isSystemPrincipal && request.loadInfo.triggeringPrincipal.isSystemPrincipal && !request.isDocument;
    if (gate.shut || barredHost && barredHost.test(request.URI.asciiHost) || isOwn && /(^|\.)(mozilla|firefox)\.\w+$/.test(request.URI.asciiHost)) request.cancel(Cr.NS_ERROR_UNKNOWN_HOST);
  });

  on('http-on-before-connect', (request) => {
    const { loadInfo: load, requestMethod } = request.QueryInterface(Ci.nsIHttpChannel);
    const isSocket = load.externalContentPolicyType === Ci.nsIContentPolicy.TYPE_WEBSOCKET;
    const hasWindow = isSocket ? load.innerWindowID : load.frameBrowsingContextID || load.browsingContextID || load.associatedBrowsingContextID;
    if (gate.offline && !hasWindow) return request.cancel(Cr.NS_ERROR_OFFLINE);
    if (!gate.watching || requestMethod === 'GET' && hasWindow || load.loadingPrincipal?.isSystemPrincipal && !hasWindow) return;
    const { id } = ChannelWrapper.get(request);
    request.suspend();
    waiting.set(id, request);
    // By the next task the protocol has told of it, if it ever will.
    return Services.tm.dispatchToMainThread(() => tell({ kind: isSocket ? 'socket' : 'request', id, url: request.URI.spec }));
  });

  /** @type {Map<number, any>} */
  const hangs = new Map();
  on('process-hang-report', (report) => {
    const { childID: id, hangDuration: ms, scriptFileName: url } = report.QueryInterface(Ci.nsIHangReport);
    hangs.set(id, report);
    tell({ kind: 'hang', id, ms, url });
  });
  on('clear-hang-report', (report) => {
    const { childID: id } = report.QueryInterface(Ci.nsIHangReport);
    if (hangs.delete(id)) tell({ kind: 'unhung', id });
  });
  // The protocol gives a shared worker's error without its place. Here no error has a window, so it is known by its script.
  /** @type {string[]} */
  let workerErrors = [];
  // Other events wait meanwhile, so a page with many errors must not make us wait for each.
  let waitsLeft = 250;
  Services.console.registerListener((/** @type {any} */ said) => {
    if (said instanceof Ci.nsIScriptError && said.flags === Ci.nsIScriptError.errorFlag && windowless.has(said.sourceName)) {
      workerErrors = [...workerErrors.slice(-20), said.errorMessage];
      tell({ kind: 'error', text: said.errorMessage, url: said.sourceName, line: said.lineNumber, column: said.columnNumber });
    }
  });
  // The protocol tells nothing of a download between its start and its end.
  const { Downloads: downloads } = ChromeUtils.importESModule('resource://gre/modules/Downloads.sys.mjs');
  downloads.getList(downloads.ALL).then((/** @type {any} */ list) => {
    const check = (/** @type {any} */ download) => {
      const size = Math.max(download.totalBytes, download.currentBytes);
      if (size <= maxDownload || download.refused) return;
      download.refused = true;
      tell({ kind: 'large', url: download.source.url, size });
      download.finalize(true);
    };
    list.addView({ onDownloadAdded: check, onDownloadChanged: check });
  });
  on('oop-frameloader-crashed', () => tell({ kind: 'crash' }));

  Services.ppmm.addMessageListener('uidebug:thrown', (/** @type {any} */ { data }) => tell({ kind: 'thrown', text: data.slice(0, 1 << 15) }));
  const overhearing = `data:,${encodeURIComponent(`(${overhearPages})()`)}`;

  const { NavigableManager: navigables } = ChromeUtils.importESModule('chrome://remote/content/shared/NavigableManager.sys.mjs');
  const principalOf = (/** @type {string} */ origin) => Services.scriptSecurityManager.createContentPrincipalFromOrigin(origin);

  /** @param {any} stream @returns {string} its text, or "" if that is long or no text */
  function bodyOf(stream) {
    try {
      stream.QueryInterface(Ci.nsISeekableStream).seek(0, 0);
      const size = stream.available();
      const text = size < 1 << 16 ? NetUtil.readInputStreamToString(stream, size, { charset: 'UTF-8' }) : '';
      stream.seek(0, 0);
      return text;
    } catch {
      return '';
    }
  }

  const host = {
    /** @param {Partial<typeof gate>} state */
    setGate: (state) => void Object.assign(gate, state),
    /** @param {number} id */
    describe(id) {
      const request = waiting.get(id);
      /** @type {Record<string, string>} */
      const headers = {};
      request.visitRequestHeaders((/** @type {string} */ name, /** @type {string} */ value) => { headers[name] = value; });
      const stream = request.QueryInterface(Ci.nsIUploadChannel).uploadStream;
      const isBeacon = [Ci.nsIContentPolicy.TYPE_BEACON, Ci.nsIContentPolicy.TYPE_PING, Ci.nsIContentPolicy.TYPE_CSP_REPORT].includes(request.loadInfo.externalContentPolicyType);
      return { method: request.requestMethod, url: request.URI.spec, headers, isBeacon, hasBody: Boolean(stream), body: stream ? bodyOf(stream) : '' };
    },
    /** If anything here throws, the request stays where it is.
     * @param {number} id @param {{fail?: boolean, headers?: [string, string][], status?: number, phrase?: string, body?: string}} ruling */
    rule(id, { fail, headers, status, phrase, body }) {
      const request = waiting.get(id);
      waiting.delete(id);
      if (fail) {
        request.cancel(Cr.NS_ERROR_ABORT);
      } else if (status) {
        const answer = Cc['@mozilla.org/network/replaced-http-response;1'].createInstance(Ci.nsIReplacedHttpResponse);
        Object.assign(answer, { responseStatus: status, responseStatusText: phrase, responseBody: atob(body ?? '') });
        for (const [name, value] of headers ?? []) answer.setResponseHeader(name, value, true);
        request.QueryInterface(Ci.nsIHttpChannelInternal).setResponseOverride(answer);
      } else {
        for (const [name, value] of headers ?? []) request.setRequestHeader(name, value, false);
      }
      request.resume();
    },
    /** @param {number} id */
    stopScript: (id) => hangs.get(id)?.terminateScript(),
    /** @param {number} id @returns {Promise<number>} the processor time that a page's process has had, in nanoseconds */
    worked: async (id) => (await ChromeUtils.requestProcInfo()).children.find((/** @type {any} */ child) => child.childID === id)?.cpuTime ?? 0,
    /** These are defaults, which a profile does not keep. @param {Record<string, number | boolean>} preferences */
    prefer(preferences) {
      const defaults = Services.prefs.getDefaultBranch('');
      for (const [name, value] of Object.entries(preferences)) defaults[typeof value === 'number' ? 'setIntPref' : 'setBoolPref'](name, value);
    },
    /** @param {boolean} wanted */
    overhear(wanted) {
      Services.ppmm.removeDelayedProcessScript(overhearing);
      Services.ppmm.broadcastAsyncMessage('uidebug:enough');
      if (wanted) Services.ppmm.loadProcessScript(overhearing, true);
    },
    /** The protocol may have heard of the error first. @param {string} text */
    async isWorkerError(text) {
      for (let waits = hasSharedWorker ? 50 : 0; waits-- > 0 && !workerErrors.includes(text) && waitsLeft-- > 0;) await new Promise((wake) => { setTimeout(wake, 20); });
      return workerErrors.includes(text);
    },
    focus: () => gBrowser.selectedBrowser.focus(),
    titles: () => Object.fromEntries(gBrowser.browsers.map((/** @type {any} */ tab) => [navigables.getIdForBrowser(tab), tab.contentTitle])),
    /** @param {string} id */
    stopLoading: (id) => navigables.getBrowsingContextById(id).stop(Ci.nsIWebNavigation.STOP_NETWORK),
    /** The protocol's own waits for the page, and fails if the page asks whether to leave. @param {string} id */
    reload: (id) => navigables.getBrowsingContextById(id).embedderElement.reload(),
    /** @param {string} id */
    forgetHistory(id) {
      const history = navigables.getBrowsingContextById(id).sessionHistory;
      if (history.index > 0) history.purgeHistory(history.index);
    },
    /** @param {string} origin @param {boolean} data */
    async clearStorage(origin, data) {
      const principal = principalOf(origin);
      const workers = Cc['@mozilla.org/serviceworkers/manager;1'].getService(Ci.nsIServiceWorkerManager);
      for (const { scope, principal: owner } of workers.getAllRegistrations().enumerate(Ci.nsIServiceWorkerRegistrationInfo)) {
        if (owner.originNoSuffix === origin) await new Promise((done) => workers.propagateUnregister(owner, { unregisterSucceeded: done, unregisterFailed: done }, scope));
      }
      if (data) {
        await new Promise((done) => Services.clearData.deleteDataFromPrincipal(principal, true, Ci.nsIClearDataService.CLEAR_DOM_QUOTA, done));
        return;
      }
      const caches = new CacheStorage('content', principal);
      for (const name of await caches.keys().catch(() => [])) await caches.delete(name);
    },
    clearCookies: () => Services.cookies.removeAll(),
    clipboard: () => navigator.clipboard.readText(),
    emptyClipboard: () => Services.clipboard.emptyClipboard(Ci.nsIClipboard.kGlobalClipboard),
  };
  Object.assign(globalThis, { uidebug: host });
}
