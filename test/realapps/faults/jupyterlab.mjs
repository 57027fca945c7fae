import { holds, looks, style, swap } from './rewrites.mjs';

const SCRIPT = /^GET \/static\/lab\/.*\.js/;
const READY = ['wait text "budget.csv"', 'wait css=.jp-LauncherCard nth=1 visible', 'wait css=#jupyterlab-splash hidden'];

const launcher = [{
  what: 'The file list ignores the direction of its sort',
  rules: ['wrong-order'], page: '/lab', match: /Name|Modified|DirListing/,
  rewrite: swap(SCRIPT, /(?<=Array\.from\(\w+\),\w+=)"descending"===\w+\.direction\?1:-1/, '-1'),
  shows: [...READY, 'click css=".jp-DirListing-headerItem.jp-id-name"', 'expect css=.jp-id-name.jp-mod-descending count 1', 'wait 500ms', 'expect css=.jp-DirListing-itemText sorted ascending'],
}, {
  what: 'Refreshing the file list calls a method that is not there, and only logs the error',
  rules: ['console-error', 'uncaught-error'], page: '/lab', match: /reloadItems/,
  rewrite: swap(SCRIPT, /(?<="jp-mod-refreshing"\);try\{await \w+\.model\.)refresh\(\)\}/, 'reloadItems()}catch(error){console.error(error)}'),
  shows: [...READY, 'eval "console.error = (error) => { window.logged = String(error) }"', 'click css="[data-command=\'filebrowser:refresh\']"', holds("window.logged?.includes('reloadItems')")],
}, {
  what: 'The picture of the kernel is squashed',
  rules: ['distorted-image'], page: '/lab', match: /kernelIcon|kernelspecs|Python/,
  rewrite: style(SCRIPT, '.jp-Launcher-kernelIcon', 'width: 90px; height: 36px'),
  shows: [...READY, looks('.jp-Launcher-kernelIcon', 'box.width > 2 * box.height')],
}, {
  what: 'The cards of the launcher take no key',
  rules: ['no-keyboard'], page: '/lab', match: /LauncherCard|Python|Terminal|(Text|Markdown) File|Contextual Help/i,
  rewrite: swap(SCRIPT, /(className:"jp-LauncherCard",.{0,60}?)onKeyDown:\w+,/, '$1'),
  shows: [...READY, 'focus css=".jp-LauncherCard[title*=terminal]"', 'press Enter', 'press Space', 'wait 2s', 'expect css=.jp-Terminal count 0'],
}];

export default { launcher: { start: '/lab', faults: launcher } };
