// What follows gives locators and conditions the meaning that they have in uidebug's steps.

/** @typedef {import('@playwright/test').Locator} Locator */
/** @typedef {import('@playwright/test').Page} Page */
/** @typedef {{role?: any, name?: string, css?: string, testId?: string, nth?: number, in?: Query}} Query */
/** @typedef {{kind: string, target?: Query, not?: boolean, text?: string, method?: string, number?: number}} Condition */

/** @param {Page} first @param {import('@playwright/test').Expect} expect @param {string | undefined} base
 * @param {boolean} touch */
export async function drive(first, expect, base, touch) {
  /** @type {string[]} */
  const errors = [];
  /** @type {import('@playwright/test').Response[]} */
  let responses = [];
  /** @type {{accept: boolean, text: string} | undefined} */
  let answer;
  /** @type {import('@playwright/test').Request[]} */
  let requests = [];
  /** @type {{method: string, path: string, status?: number, body?: string, fail?: boolean, delay?: number}[]} */
  let mocks = [];
  /** @type {string[]} the lines of the page as the last action found it */
  let prior = [];
  let asked = false;
  /** @type {import('@playwright/test').Download[]} */
  let downloads = [];
  let stayed = false;
  let offline = false;
  let keysHeld = false;
  /** @type {((page: Page) => Promise<unknown>)[]} what each window is told of its surroundings, in order */
  const settings = [];
  /** @type {Record<string, any>} the device, locale and time zone that steps have changed */
  let identity = {};
  /** @type {Map<Page, Promise<import('@playwright/test').CDPSession>>} */
  const sessions = new Map();
  const context = first.context();
  context.on('request', (request) => requests.push(request));
  /** @type {Page[]} */
  const windows = [];
  const adopt = async (/** @type {Page} */ page) => {
    windows.push(page);
    page.on('download', (download) => downloads.push(download));
    for (const setting of settings) await setting(page).catch(() => {}); // It may have closed again.
  };
  await adopt(first);
  context.on('page', adopt);
  context.on('weberror', (thrown) => errors.push(String(thrown.error())));
  context.on('console', (line) => line.type() === 'error' && !offline && line.args().length > 0 && errors.push(line.text()));
  context.on('response', (response) => responses.push(response) && response.status() >= 500 && !isMocked(response.request()) && errors.push(`${response.url()} ${response.status()}`));
  context.on('requestfailed', (request) => !offline && !/ERR_ABORTED|ERR_INTERNET_DISCONNECTED/.test(request.failure()?.errorText ?? '') && /fetch|xhr/.test(request.resourceType()) && !isMocked(request) && errors.push(`${request.url()} failed`));
  context.on('dialog', async (dialog) => {
    [asked, stayed] = [true, dialog.type() === 'beforeunload' && answer?.accept === false];
    await (answer?.accept ?? /alert|beforeunload/.test(dialog.type()) ? dialog.accept(answer?.text || dialog.defaultValue()) : dialog.dismiss());
    answer = undefined;
  });

  /** The ways to read a query, the strictest first.
   * @param {Locator} scope @param {Query} query @param {boolean} field @returns {Locator[]} */
  function readings(scope, { role, name, css, testId }, field) {
    if (css) return [scope.locator(css)];
    if (testId) return [scope.locator(['data-testid', 'data-test-id', 'data-test', 'data-cy'].map((mark) => `[${mark}=${JSON.stringify(testId)}]`).join())];
    const roles = { textbox: ['textbox', 'searchbox', 'spinbutton'], checkbox: ['checkbox', 'switch'], dialog: ['dialog', 'alertdialog'] }[String(role)] ?? [role];
    const byRole = (/** @type {any[]} */ some, /** @type {boolean} */ exact) => some.map((one) => scope.getByRole(one, { name, exact })).reduce((a, b) => a.or(b));
    return [true, false].flatMap((exact) => {
      if (!name) return [byRole(roles, exact)];
      const labelled = [scope.getByLabel(name, { exact }), scope.getByPlaceholder(name, { exact })];
      if (role && role !== 'clickable') return [byRole(roles, exact), ...(field ? labelled : [])];
      return field ? labelled : [byRole(['button', 'link', 'tab', 'menuitem', 'option', 'checkbox', 'radio', 'img'], exact), ...labelled, scope.getByText(name, { exact })];
    });
  }

  /** Runs in the page.
   * @param {Element[]} matches @param {any} from
   * @returns {boolean} whether each match lies in a neighbour of the anchor's column, card or row that has a title of its own */
  function areInPeers(matches, { anchor, up }) {
    /** @type {(el: any, levels: number) => any} */
    const above = (el, levels) => (levels && el ? above(el.parentElement, levels - 1) : el);
    const alike = (/** @type {Element} */ a, /** @type {Element} */ b) => a.localName === b.localName && a.classList[0] === b.classList[0];
    const own = above(anchor, up - 1);
    return !own.matches('td, th') && matches.every((match) => [...own.parentElement.children].some((peer) => peer !== own && alike(peer, own) && peer.contains(match) &&
      [...peer.querySelectorAll(anchor.localName)].some((title) => alike(title, anchor) && above(title, up - 1) === peer && !title.contains(match) &&
        !(title.matches('a, button') && title.localName === match.localName))));
  }

  /** @param {Query} query @param {boolean} [field] @returns {Promise<Locator | undefined>} all that it matches now */
  async function match(query, field = false) {
    const anchors = query.in && await (await match(query.in))?.all();
    // A container is never left: an OK behind a dialog is not in it.
    const climb = /dialog|row$|list|table|grid$|form|group|region|article|navigation|main|menu$|tabpanel|toolbar/.test(query.in?.role ?? '') ? 1 : 12;
    /** @type {{scope: Locator, anchor?: Locator, up: number}[]} */
    const scopes = query.in ? [...Array(climb).keys()].flatMap((up) => (anchors ?? []).map((anchor) => ({ scope: anchor.locator(`xpath=.${'/..'.repeat(up)}`), anchor, up })))
      : ui.page.frames().map((frame) => ({ scope: frame.locator(':root'), up: 0 }));
    /** @type {Set<Locator | undefined>} the anchors whose own row has been left */
    const fenced = new Set();
    for (const { scope, anchor, up } of scopes) {
      for (const reading of fenced.has(anchor) ? [] : readings(scope, query, field)) {
        const shown = reading.filter({ visible: true });
        if (await shown.count() < (query.nth ?? 1)) continue;
        if (anchor && up > 1 && await shown.evaluateAll(areInPeers, { anchor: await anchor.elementHandle(), up })) {
          fenced.add(anchor);
          break;
        }
        return query.nth ? shown.nth(query.nth - 1) : shown;
      }
    }
    return undefined;
  }

  /** @param {string} text @param {string} part @returns {boolean} whether part is in text, and not as a piece of a longer number */
  function has(text, part) {
    const pattern = part.trim().replace(/[.*+?^${}()|[\]\\]/g, '\\$&').replace(/\s+/g, '\\s*');
    const start = /^[$€£]?\d/.test(part) ? String.raw`(?<!(^|[^\w-])[-−][$€£]?)(?!(?<=\d[.,]?)\d)` : '';
    return new RegExp(start + pattern + (/\d$/.test(part) ? String.raw`(?!\d|[.,](0?[1-9]|00\d))` : ''), 'i').test(text);
  }

  /** @param {string} address @param {string} part @returns {boolean} whether it matches; a path is not looked for in the query */
  function urlHas(address, part) {
    const { pathname, hash } = new URL(address);
    if (part === '/') return pathname === '/' && !/^#\/./.test(hash);
    return has(/^\/[^?#]*$/.test(part) ? `${decodeURI(pathname)} ${hash.split('?')[0]}` : `${address} ${decodeURI(address)}`, part);
  }

  /** @param {string} address @param {string} path @returns {number} 2 if the path is all of the address's, 1 if a part, and else 0 */
  function fit(address, path) {
    const { pathname } = new URL(address);
    const whole = !/^\/[^?]*$/.test(path) || `${pathname}/`.includes(path.replace(/\/?$/, '/'));
    return address === path || pathname === path ? 2 : Number(whole && urlHas(address, path));
  }

  /** @template {{url(): string}} T @param {T[]} sent @param {string} path @returns {T[]} those that it means */
  function meant(sent, path) {
    const best = Math.max(1, ...sent.map((r) => fit(r.url(), path)));
    return sent.filter((r) => fit(r.url(), path) === best);
  }

  /** @param {import('@playwright/test').Request} request @returns {typeof mocks} those for it, the one that counts last */
  function mocksFor(request) {
    const fits = (/** @type {typeof mocks[0]} */ mock) => Number(mock.method === request.method() && /fetch|xhr|ping/.test(request.resourceType())) * fit(request.url(), mock.path);
    return mocks.filter(fits).sort((a, b) => fits(a) - fits(b));
  }

  /** @param {import('@playwright/test').Request} request @returns {boolean} */
  function isMocked(request) {
    return mocksFor(request).some((mock) => !mock.delay);
  }

  /** @param {import('@playwright/test').Route} route */
  async function answerAsMocked(route) {
    const all = mocksFor(route.request());
    const mock = all.findLast((one) => !one.delay);
    await new Promise((done) => setTimeout(done, all.findLast((one) => one.delay)?.delay ?? 0));
    if (!mock) return route.fallback();
    return mock.fail ? route.abort() : route.fulfill({ status: mock.status, body: mock.body, contentType: /^\s*[[{]/.test(mock.body ?? '') ? 'application/json' : 'text/plain' });
  }

  /** @param {import('@playwright/test').Route} route */
  async function answerLate(route) {
    await new Promise((done) => setTimeout(done, 500));
    return route.fallback();
  }

  /** @param {typeof settings[0]} setting */
  async function inEveryWindow(setting) {
    settings.push(setting);
    for (const page of context.pages()) await setting(page);
  }

  /** What a session has set lasts as long as it does. @param {Page} page @param {any} method @param {object} params */
  async function tellChromium(page, method, params) {
    if (!sessions.has(page)) sessions.set(page, context.newCDPSession(page));
    return (await sessions.get(page))?.send(method, params);
  }

  /** A page of its own is pasted into, which needs no permission. @returns {Promise<string>} */
  async function clipboard() {
    const pad = await /** @type {import('@playwright/test').Browser} */ (context.browser()).newPage();
    try {
      await pad.setContent('<textarea></textarea>');
      await pad.locator('textarea').press('ControlOrMeta+V');
      return await pad.locator('textarea').inputValue();
    } finally {
      await pad.close();
    }
  }

  /** Dates are read as JavaScript reads them, and numbers with either decimal mark.
   * @param {string[]} texts @param {number} sign @returns {boolean} */
  function isSorted(texts, sign) {
    const valued = texts.filter((text) => /\d/.test(text));
    const inOrder = (/** @type {number[]} */ values) => values.every((value, i) => !Number.isNaN(value) && (i === 0 || sign * (value - values[i - 1]) >= 0));
    const collator = new Intl.Collator(undefined, { numeric: true });
    const asWords = texts.every((text, i) => i === 0 || sign * collator.compare(text, texts[i - 1]) >= 0);
    if (3 * valued.length < 2 * texts.length || valued.length < 2) return texts.length > 1 && asWords;
    if (valued.every((text) => /\d{4}|\d\/\d+\/\d/.test(text) && /\d\D+\d+\D+\d|\p{L}{3}/u.test(text) && !/\p{Sc}/u.test(text))) {
      return [valued, valued.map((text) => text.replace(/^(\d\d?)[./](\d\d?)[./]/, '$2/$1/'))].some((all) => inOrder(all.map(Date.parse)));
    }
    const numerals = valued.map((text) => text.replace('−', '-').match(/-?\p{Sc}?\d[\d.,' \u00a0\u202f]*/gu)?.at(-1) ?? '');
    const read = (/** @type {string} */ mark) => numerals.map((text) => (new RegExp(`\\${mark === '.' ? ',' : '.'}(?!\\d{2,3}[.,]|\\d{3})`).test(text) ? NaN
      : Number(text.replace(new RegExp(`[^\\d\\${mark}-]`, 'g'), '').replace(',', '.'))));
    return inOrder(read('.')) || inOrder(read(',')) || asWords && new Set(valued.map((text) => text.replace(/\P{L}/gu, ''))).size > 2;
  }

  /** @returns {Promise<string[]>} */
  async function lines() {
    return (await ui.page.locator('body').innerText()).split('\n').filter((line) => line.trim());
  }

  /** @param {Locator} scope @returns {Promise<string>} its text, names and values */
  async function shownIn(scope) {
    const parts = await scope.evaluateAll((all) => all.flatMap((el) => [/** @type {HTMLElement} */ (el).innerText,
      ...[el, ...el.querySelectorAll('input, textarea, [aria-label], img')].filter((a) => a.checkVisibility() && !a.matches('[type=password]'))
        .map((a) => `${a.getAttribute('aria-label') ?? a.getAttribute('alt') ?? ''} ${/** @type {HTMLInputElement} */ (a).value ?? ''}`)]));
    return parts.join('\n');
  }

  /** @param {Condition} condition @returns {Promise<boolean>} */
  async function holds({ kind, target, not, text = '', method, number }) {
    const found = target && (await match(target, kind === 'value') ?? await match(target));
    if (kind === 'hidden' || kind === 'count') return (await found?.count() ?? 0) === (number ?? 0);
    if (target && !found) return false;
    switch (kind) {
      case 'url': return urlHas(ui.page.url(), text);
      case 'title': return has(await ui.page.title(), text);
      case 'clipboard': return has(await clipboard(), text);
      case 'download': return (await Promise.all(downloads.map(async (file) => !await file.failure() && has(file.suggestedFilename(), text)))).includes(true);
      case 'no errors': return errors.length === 0;
      case 'request': return meant(responses.filter((r) => r.request().method() === method), text).some((r) => r.status() === number);
      case 'sent': return meant(requests.filter((r) => r.method() === method), text).length === number;
      case 'sorted': return isSorted(await found?.allInnerTexts() ?? [], text === 'descending' ? -1 : 1);
      case 'notice': return asked || (await lines()).some((line) => !prior.includes(line));
      case 'focused': return Boolean(await found?.evaluate((el) => el.matches(':focus')));
      case 'value': return await found?.inputValue() === text || (await found?.locator('option:checked').allInnerTexts() ?? []).includes(text);
      case 'enabled': case 'disabled': return await found?.isEnabled() === (kind === 'enabled');
      case 'checked': case 'unchecked': return await found?.isChecked() === (kind === 'checked');
      case 'visible': return true;
      default: {
        const texts = await Promise.all((found ? [found] : ui.page.frames().map((frame) => frame.locator('body'))).map(shownIn));
        return has(texts.join('\n'), text) !== Boolean(not);
      }
    }
  }

  const ui = {
    page: first,
    open: (/** @type {string} */ address) => ui.page.goto(new URL(address, base).href),
    /** @param {() => Promise<unknown>} action @param {boolean} [noted] whether a notice is expected of it */
    async act(action, noted) {
      [prior, asked, stayed, downloads] = [noted ? await lines() : [], false, false, []];
      ui.forget();
      // A move that was called off never ends, or fails.
      const calledOff = new Promise((done) => ui.page.once('dialog', () => stayed && done(undefined)));
      return Promise.race([action().catch((error) => stayed || Promise.reject(error)), calledOff]);
    },
    /** On a touch screen a plain click is a tap. @param {Locator} element */
    click: (element) => (touch && !keysHeld ? element.tap() : element.click()),
    /** @param {string[]} keys @param {() => Promise<unknown>} action */
    async holding(keys, action) {
      for (const key of keys) await ui.page.keyboard.down(key);
      keysHeld = true;
      await action();
      keysHeld = false;
      for (const key of keys.toReversed()) await ui.page.keyboard.up(key);
    },
    /** @param {Parameters<Page['emulateMedia']>[0]} features */
    media: (features) => inEveryWindow((page) => page.emulateMedia(features)),
    /** @param {string} state */
    async network(state) {
      offline = state === 'offline';
      await context.unroute('**/*', answerLate);
      if (state === 'slow') await context.route('**/*', answerLate);
      await context.setOffline(offline);
    },
    /** @param {Record<string, any>} options some of those of test.use */
    async become(options) {
      identity = { userAgent: await ui.page.evaluate(() => navigator.userAgent), ...identity, ...options };
      const { viewport, deviceScaleFactor, isMobile: mobile, locale, timezoneId } = options;
      const told = { userAgent: identity.userAgent, acceptLanguage: identity.locale };
      await inEveryWindow(async (page) => {
        if (!timezoneId) await tellChromium(page, 'Emulation.setUserAgentOverride', told);
        if (viewport) {
          await page.setViewportSize(viewport);
          await tellChromium(page, 'Emulation.setDeviceMetricsOverride', { ...viewport, deviceScaleFactor, mobile });
          await tellChromium(page, 'Emulation.setTouchEmulationEnabled', { enabled: mobile, maxTouchPoints: 5 });
        }
        // Windows of one process share these, and only the first may set them.
        const shared = (/** @type {unknown} */ error) => page !== first || Promise.reject(error);
        if (locale) await tellChromium(page, 'Emulation.setLocaleOverride', { locale }).catch(shared);
        if (timezoneId) await tellChromium(page, 'Emulation.setTimezoneOverride', { timezoneId }).catch(shared);
      });
    },
    /** The file holds a login, so it is its user's alone, and replaces only another such. @param {string} file */
    async saveState(file) {
      const [fs, path] = ['fs', 'path'].map((name) => /** @type {any} */ (globalThis).process.getBuiltinModule(name));
      if (path.relative('.', file).startsWith('..')) throw new Error(`${file} is outside the project's folder`);
      if (fs.existsSync(file) && Object.keys(JSON.parse(fs.readFileSync(file, 'utf8'))).sort().join() !== 'cookies,origins') throw new Error(`${file} is no saved state`);
      const state = JSON.stringify(await context.storageState(), null, 2);
      fs.mkdirSync(path.dirname(file), { recursive: true });
      fs.rmSync(file, { force: true });
      fs.writeFileSync(file, state, { mode: 0o600 });
    },
    forget() {
      [responses, requests] = [[], []];
    },
    async signOut() {
      await context.clearCookies();
      await ui.page.evaluate(() => [localStorage, sessionStorage].forEach((storage) => storage.clear()));
    },
    /** @param {typeof mocks[0]} [mock] without one, all are dropped */
    async mock(mock) {
      mocks = mock ? [...mocks, mock] : [];
      await context.unroute('**/*', answerAsMocked);
      if (mock) await context.route('**/*', answerAsMocked);
    },
    secret: (/** @type {string} */ name) => {
      const value = /** @type {any} */ (globalThis).process.env[name];
      if (!value) throw new Error(`set the variable ${name}`);
      return value;
    },
    /** @param {Query} query @param {boolean} [field] @returns {Promise<Locator>} */
    async find(query, field) {
      /** @type {any} */
      let found;
      await expect(async () => expect(found = await match(query, field), `an element ${JSON.stringify(query)}`).toBeTruthy()).toPass({ timeout: 5000 });
      return found;
    },
    /** @param {Condition} condition @param {number} [timeout] */
    async expect(condition, timeout = 5000) {
      // What is not there yet proves nothing while the page is still busy.
      if (condition.not || /hidden|no errors|sent/.test(condition.kind) || condition.number === 0) await ui.page.waitForTimeout(500);
      await expect(async () => expect(await holds(condition), `${JSON.stringify(condition)} ${errors.join()}`).toBe(true)).toPass({ timeout });
    },
    /** @param {Query} query @param {string} option */
    async select(query, option) {
      const list = await ui.find(query, true);
      if (await list.evaluate((el) => el.localName === 'select')) return list.selectOption(option);
      await list.click();
      return (await ui.find({ name: option })).click();
    },
    /** @param {Query} query @param {string} path */
    async upload(query, path) {
      const [chooser] = await Promise.all([ui.page.waitForEvent('filechooser'), (await ui.find(query)).click()]);
      await chooser.setFiles(path);
    },
    /** @param {Query | undefined} query @param {string} direction */
    async scroll(query, direction) {
      if (query) await (await ui.find(query)).hover();
      const by = { up: -500, left: -500, down: 500, right: 500, top: -1e6, bottom: 1e6 }[direction] ?? 0;
      await (/left|right/.test(direction) ? ui.page.mouse.wheel(by, 0) : ui.page.mouse.wheel(0, by));
    },
    /** @param {number} number @param {string} title */
    async window(number, title) {
      await expect(async () => {
        const titles = await Promise.all(windows.map(async (page) => (page.isClosed() ? '' : `${await page.title()} ${page.url()}`)));
        const page = windows[number ? number - 1 : titles.findIndex((text) => has(text, title))];
        expect(page, `the window ${number || title}`).toBeTruthy();
        ui.page = page;
      }).toPass({ timeout: 5000 });
    },
    answerNext(/** @type {boolean} */ accept, /** @type {string} */ text) {
      answer = { accept, text };
    },
    answered: () => expect.poll(() => answer, 'a dialog').toBeUndefined(),
  };
  return ui;
}
