import { form, holds, looks, rows, style, swap } from './rewrites.mjs';

const [USERS, REDIRECTS, SITES] = ['/admin/auth/user/', '/admin/redirects/redirect/', '/admin/sites/site/'];
const BASE_CSS = /^GET \/static\/admin\/css\/base\.css/;

const users = [{
  what: 'Sorting users by email address runs against its arrow',
  rules: ['wrong-order'], page: USERS, needs: ['persona'], match: /^\/admin\/auth\/user\/.*email/is,
  rewrite: rows(/^GET \/admin\/auth\/user\/\?(.*&)?o=-?2/, (all) => all.reverse()),
  shows: ['click "Email address"', 'expect css=th.column-email.ascending visible', 'expect css="tbody tr:last-child .field-email" text "boss@example.test"'],
}, {
  what: 'The staff filter has Yes and No the wrong way round',
  rules: ['wrong-filter'], page: USERS, needs: ['persona'], match: /^\/admin\/auth\/user\/.*(staff|"Yes"|"No")/is,
  rewrite: swap(/^GET \/admin\/auth\/user\/(\?|$)/, /(By staff status.*?)>Yes(.*?)>No/s, '$1>No$2>Yes'),
  shows: ['click link "Yes" nth=1', 'expect css=".field-is_staff img[alt=False]" count 12'],
}, {
  what: 'The theme button calls a function that was renamed',
  rules: ['uncaught-error'], page: USERS, match: /applyTheme/,
  rewrite: swap(/^GET \/static\/admin\/js\/theme\.js/, /setTheme(?=\("(dark|light)"\))/g, 'applyTheme'),
  shows: ['eval "onerror = (text) => { window.thrown = text }"', 'click css=.theme-toggle', holds("window.thrown?.includes('applyTheme')")],
}, {
  what: 'The button that folds the sidebar listens for the wrong event',
  rules: ['dead-control'], page: USERS, needs: ['persona'], match: /toggle.nav/i,
  rewrite: swap(/^GET \/static\/admin\/js\/nav_sidebar\.js/, "addEventListener('click'", "addEventListener('onclick'"),
  shows: ['click css=#toggle-nav-sidebar', 'expect css=#main.shifted count 1'],
}, {
  what: 'The title of each page is pale grey on white',
  rules: ['low-contrast'], page: USERS, match: /\bh1\b|Select \w+ to change|#d4d4d4/,
  rewrite: swap(BASE_CSS, /^h1 \{/m, '$& color: #d4d4d4 !important;'),
  shows: [looks('#content h1', "css.color === 'rgb(212, 212, 212)'")],
}];

const redirects = [{
  what: 'Each page of redirects after the first begins one row late',
  rules: ['wrong-paging'], page: REDIRECTS, needs: ['persona'], match: /^\/admin\/redirects\/redirect\//,
  rewrite: rows(/^GET \/admin\/redirects\/redirect\/\?(.*&)?p=[2-9]/, (all) => all.slice(1)),
  shows: ['expect no text "/jobs/"', 'click button "2"', 'expect text "/legal/"', 'expect no text "/jobs/"'],
}, {
  what: 'The link of each redirect opens the next one',
  rules: ['wrong-record'], page: REDIRECTS, needs: ['persona'], match: /^\/admin\/redirects\/redirect\//,
  rewrite: swap(/^GET \/admin\/redirects\/redirect\/(\?|$)/, /(?<=redirect\/)\d+(?=\/change\/)/g, (id) => id % 12 + 1),
  shows: ['click link "/blog/"', 'expect css=#id_old_path value "/careers/"'],
}, {
  what: 'The history of a redirect answers 500',
  rules: ['failed-request', 'broken-link'], page: `${REDIRECTS}1/change/`, needs: ['persona'], match: /redirect\/\d+\/history/,
  rewrite: { on: /^GET \/admin\/redirects\/redirect\/\d+\/history\//, response(res) { if (res.status === 200) Object.assign(res, { status: 500, body: '<h1>Server Error (500)</h1>' }); } },
  shows: ['click link "History"', `expect request GET "${REDIRECTS}1/history/" 500`],
}, {
  what: 'The box of the breadcrumbs is too low for their text',
  rules: ['clipped-text'], page: REDIRECTS, needs: ['persona'], match: /breadcrumbs|Home/i,
  rewrite: style(BASE_CSS, 'div.breadcrumbs', 'height: 9px; padding-bottom: 0; overflow: hidden'),
  shows: [looks('.breadcrumbs', 'e.scrollHeight > e.clientHeight + 4')],
}, {
  what: 'The padding of the title lies over the button that adds a redirect, and takes its clicks',
  rules: ['blocked-control'], page: REDIRECTS, needs: ['persona'], match: /Add redirect|addlink/i,
  rewrite: swap(/^GET \/admin\/redirects\/redirect\/(\?|$)/, '<h1>', '<h1 style="position: relative; z-index: 2; padding-bottom: 60px; margin-bottom: -40px">'),
  shows: [looks('.object-tools .addlink', '!e.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2))')],
}];

const sites = [{
  what: 'An edit of a site is acknowledged and dropped',
  rules: ['lost-write', 'false-success'], page: `${SITES}1/change/`, needs: ['persona', '--writes'], match: /^\/admin\/sites\/site\//,
  rewrite: form(/^POST \/admin\/sites\/site\/\d+\/change\//, async (fields, get) => {
    const page = await get();
    for (const [, name, saved] of page.matchAll(/name="(domain|name)" value="([^"]*)"/g)) if (fields.get(name)) fields.set(name, Buffer.from(saved, 'latin1').toString());
  }),
  shows: ['fill css=#id_name "Renamed"', 'click css="[name=_save]"', 'expect text "changed successfully"', 'reload', 'expect no text "Renamed"'],
}, {
  what: 'A new site is taken with its required fields empty',
  rules: ['invalid-accepted'], page: `${SITES}add/`, needs: ['persona', '--writes'], match: /^\/admin\/sites\/site\//,
  // Spaces of no width get past the server's check, and show as nothing. A domain must be unique.
  rewrite: form(/^POST \/admin\/sites\/site\/add\//, (fields) => {
    for (const name of ['domain', 'name']) if (!fields.get(name)) fields.set(name, Date.now().toString(2).replace(/./g, (bit) => '\u200b\u2060'[bit]));
  }),
  shows: ['fill css=#id_domain "nameless.test"', 'click css="[name=_save]"', 'expect text "added successfully"'],
}];

export default {
  users: { start: USERS, faults: users },
  redirects: { start: REDIRECTS, faults: redirects },
  sites: { start: SITES, flags: ['--writes'], faults: sites },
};
