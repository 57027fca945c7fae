import { holds, looks, rows, swap } from './rewrites.mjs';

const SCRIPT = /^GET \/assets\/js\/index[^/]*\.js/;
const [REPOS, LABELS, VARIABLES] = ['/-/admin/repos', '/boss/shop/labels', '/user/settings/actions/variables'];
const newLabel = (name) => ['click "New Label"', `fill css=.label-name-input "${name}"`, 'fill css="input[name=color]" "#336699"', 'click css=.label-desc-input'];
const newVariable = (name) => ['click "Add Variable"', `fill css=#dialog-variable-name "${name}"`, 'fill css=#dialog-variable-data "1"'];
const nameOf = (row) => row.match(/href="\/\w+\/(\w+)"/)?.[1] ?? '';

const repos = [{
  what: 'Sorting repositories by id sorts them by name',
  rules: ['wrong-order'], page: REPOS, needs: ['persona'], match: /^\/-\/admin\/repos.*(\bID\b|oldest|newest)/s,
  rewrite: rows(/^GET \/-\/admin\/repos\?.*sort=(oldest|newest)/, (all) => all.sort((a, b) => nameOf(a).localeCompare(nameOf(b)))),
  shows: ['click css="th[data-sortt-asc=oldest]"', 'expect url "oldest"', 'expect css="tbody tr:last-child td:first-child" text "1"'],
}, {
  what: 'The search of repositories skips its first match',
  rules: ['wrong-filter'], page: REPOS, needs: ['persona'], match: /^\/-\/admin\/repos.*search/is,
  rewrite: rows(/^GET \/-\/admin\/repos\?(.*&)?q=[^&]/, (all) => all.slice(1)),
  shows: ['fill css="input[name=q]" "courier"', 'press Enter', 'expect url "q=courier"', 'expect css="tbody tr" count 0'],
}, {
  what: 'The link to unadopted repositories has a typo',
  rules: ['broken-link', 'failed-request'], page: REPOS, needs: ['persona'], match: /unadpoted|Unadopted Repositories/,
  rewrite: swap(/^GET \/-\/admin\/repos/, 'href="/-/admin/repos/unadopted"', 'href="/-/admin/repos/unadpoted"'),
  shows: ['click "Unadopted Repositories"', 'expect request GET "/-/admin/repos/unadpoted" 404'],
}];

const dashboard = [{
  what: 'The list of repositories spins for ever once its request has failed',
  rules: ['stuck-loading'], page: '/', needs: ['persona', '--faults'], match: /^\/(\?.*)?\n/,
  rewrite: swap(SCRIPT, /\w+===this\.searchURL&&\(this\.isLoading=!1\);return/, 'return'),
  shows: ['mock GET "/repo/search" fail', 'fill css=".dashboard-repos input[type=search]" "sh"', 'wait 2s', 'expect css=".dashboard-repos .is-loading" visible'],
}, {
  what: 'The logo points at a file that was renamed',
  rules: ['broken-image', 'failed-request'], page: '/', match: /logo-small\.svg|navbar-logo/,
  rewrite: swap(/^GET /, /(id="navbar-logo".{0,150}?)logo\.svg/s, '$1logo-small.svg'),
  shows: [looks('#navbar-logo img', 'e.complete && !e.naturalWidth')],
}, {
  what: 'The bell, a link with only an icon, has lost its label',
  rules: ['missing-name'], page: '/', needs: ['persona'], match: /notifications|bell|navbar-right/i,
  rewrite: swap(/^GET /, /<a [^>]*href="\/notifications"[^>]*>/g, (tag) => tag.replace(/ (aria-label|data-tooltip-content)="[^"]*"/g, '')),
  shows: ['expect css=".navbar-right a[href=\'/notifications\']" visible', 'expect link "Notifications" count 0'],
}];

const profile = [{
  what: 'The profile settings are cached, and served to a visitor who is signed out',
  rules: ['open-page'], page: '/user/settings', needs: ['persona'], match: /\/user\/settings(?![/\w])/,
  rewrite: {
    on: /^GET \/user\/settings$/,
    response(res, req, memory) {
      if (res.status === 200) memory.page = res.body;
      else if (memory.page) Object.assign(res, { status: 200, headers: { 'content-type': 'text/html; charset=utf-8' }, body: memory.page });
    },
  },
  shows: ['clear session', 'open /user/settings/account', 'expect url "/user/login"', 'open /user/settings', 'expect text "boss@example.test"'],
}, {
  what: 'The Location field goes back to its saved value when it is left',
  rules: ['lost-input'], page: '/user/settings', needs: ['persona'], match: /location/i,
  rewrite: swap(/^GET \/user\/settings$/, '<input id="location"', '$& onblur="this.value = this.defaultValue"'),
  shows: ['click css=#location', 'type "Oslo"', 'press Tab', looks('#location', '!e.value')],
}, {
  what: 'The dashboard asks for its repositories again whenever they arrive',
  rules: ['request-loop'], page: '/', needs: ['persona'], match: /repo\/search/,
  rewrite: swap(SCRIPT, 'this.updateHistory(),this.isLoading=!1', 'this.searchRepos(),this.isLoading=!1'),
  shows: ['wait 3s', holds("performance.getEntriesByType('resource').filter((r) => r.name.includes('repo/search')).length > 20")],
}];

const labels = [{
  what: 'The number of labels is cached for good',
  rules: ['stale-count'], page: LABELS, needs: ['persona', '--writes'], match: /^\/boss\/shop\/labels.*\d+ labels/s,
  rewrite: {
    on: /^GET \/boss\/shop\/labels/,
    response(res, req, memory) { res.body = res.body.replace(/\d+ labels/, (count) => (memory.count ??= count)); },
  },
  shows: [...newLabel('counted'), 'click button "Save"', 'expect css="[data-label-name=counted]" count 1',
    looks('h4.top.attached', "parseInt(e.innerText) < document.querySelectorAll('.edit-label-button').length")],
}, {
  what: 'A form that is sent by script is no longer locked while it waits, so a double click sends a new label twice',
  rules: ['double-submit'], page: LABELS, needs: ['persona'], match: /labels/,
  rewrite: swap(SCRIPT, /if\((\w+)\.classList\.contains\("is-loading"\)\)return;\1\.classList\.add\("is-loading"\),/, ''),
  shows: [...newLabel('twice'), 'mock POST "/boss/shop/labels/new" delay 1s', 'dblclick button "Save"', 'wait 2s', 'expect request POST "/boss/shop/labels/new" count 2'],
}, {
  what: 'Deleting a label deletes the one that was made before it',
  rules: ['wrong-record', 'lost-write'], page: LABELS, needs: ['persona', '--writes'], match: /^\/boss\/shop\/labels.*delete/is,
  rewrite: swap(/^GET \/boss\/shop\/labels/, /(?<=labels\/delete\?id=)\d+/g, (id) => id - 1),
  shows: ['click css="li:has([data-label-name=wontfix]) .link-action"', 'click css=".modal.active .ok"', 'expect css="[data-label-name=question]" count 0', 'expect css="[data-label-name=wontfix]" count 1'],
}];

const variables = [{
  what: 'A save that fails on the server shows no message',
  rules: ['silent-failure', 'false-success'], page: VARIABLES, needs: ['persona'], match: /variables/,
  rewrite: swap(SCRIPT, /\w+\((?=`Error \$\{\w+\|\|"request"\})/, 'console.debug('),
  shows: [...newVariable('FAILED'), `mock POST "${VARIABLES}/new" 500 "{}"`, 'click button "Confirm"', 'wait 1s', holds("!document.querySelector('.toastify')")],
}, {
  what: 'A new variable is saved and its dialog closes, but the list shows it only after a reload',
  rules: ['stale-view'], page: VARIABLES, needs: ['persona', '--writes'], match: /variables/,
  rewrite: swap(SCRIPT, /(?<=\((\w+)\),)\w+\?\w+\(\w+\):window\.location\.reload\(\);return/, '$1.matches(".modal form")?($1.classList.remove("is-loading"),$1.querySelector(".cancel")?.click()):0;if($1.matches(".modal form"))return;$&'),
  shows: [...newVariable('FRESH'), 'click button "Confirm"', 'expect css=#edit-variable-modal hidden', 'wait 2s', 'expect no text "FRESH"', 'reload', 'expect text "FRESH"'],
}, {
  what: 'Escape does not close a dialog',
  rules: ['no-keyboard'], page: VARIABLES, needs: ['persona'], match: /Escape/,
  rewrite: swap(SCRIPT, /keyboardShortcuts:!0/g, 'keyboardShortcuts:!1'),
  shows: ['click "Add Variable"', 'wait 1s', 'press Escape', 'wait 1s', 'expect css=#edit-variable-modal visible'],
}];

export default {
  repos: { start: REPOS, faults: repos },
  dashboard: { start: '/', flags: ['--faults'], faults: dashboard },
  profile: { start: '/user/settings', faults: profile },
  labels: { start: LABELS, flags: ['--writes'], faults: labels },
  variables: { start: VARIABLES, flags: ['--writes'], faults: variables },
};
