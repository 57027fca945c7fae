import { holds, swap } from './rewrites.mjs';

const SCRIPT = /^GET \/red\/red\.min\.js/;
const READY = ['wait css=.red-ui-palette-node nth=1 visible', 'wait css=#red-ui-loading-progress hidden'];

const editor = [{
  what: 'Clearing the filter of the palette does not bring its nodes back',
  rules: ['wrong-filter'], page: '/', match: /filter nodes|palette/,
  rewrite: swap(SCRIPT, /(?<=palette-search input"\)\.searchBox\(\{delay:100,change:function\(\)\{)/, '$(this).val()&&'),
  shows: [...READY, 'fill "filter nodes" "inject"', 'wait 1s', 'press Control+A', 'press Backspace', 'wait 1s', 'expect css="[data-palette-type=debug]" hidden'],
}, {
  what: 'A deploy that fails is announced as a success',
  rules: ['false-success', 'silent-failure'], page: '/', match: /deploy|POST \S*\/flows/i,
  rewrite: swap(SCRIPT, /deploy\.successfulDeploy.{0,2500}?\.fail\(function\(\w+,\w+,\w+\)\{/, '$&RED.nodes.dirty(!1);return RED.notify("<p>"+RED._("deploy.successfulDeploy")+"</p>","success");'),
  shows: [...READY, 'click css="#red-ui-workspace .red-ui-tab-button.red-ui-tabs-add a"', 'mock POST "/flows" 500 "{}"', 'click css=#red-ui-header-button-deploy', 'expect text "Successfully deployed"'],
}, {
  what: 'The handler of the zoom-in button is bound to an old id',
  rules: ['dead-control'], page: '/', match: /zoom-in/,
  rewrite: swap(SCRIPT, '$("#red-ui-view-zoom-in").on(', '$("#btn-zoom-in").on('),
  shows: [...READY, 'click css=#red-ui-view-zoom-in', holds('RED.view.scale() === 1')],
}, {
  what: 'The button of the navigator throws',
  rules: ['uncaught-error'], page: '/', match: /preventDefaults/,
  rewrite: swap(SCRIPT, /(?<=view-navigate"\)\.on\("click",function\(\w+\)\{\w+\.)preventDefault/, 'preventDefaults'),
  shows: [...READY, 'eval "onerror = (text) => { window.thrown = text }"', 'click css=#red-ui-view-navigate', holds("window.thrown?.includes('preventDefaults')")],
}, {
  what: 'Opening the search of flows blocks the page for three seconds',
  rules: ['frozen-page'], page: '/', match: /searchtools|red\.min\.js/,
  rewrite: swap(SCRIPT, /(?<=searchtools-search"\))\.on\("click",/, '.on("click",()=>{for(const end=Date.now()+3e3;Date.now()<end;);})$&'),
  shows: [...READY, 'eval "for (const early of [true, false]) document.addEventListener(\'click\', () => { window[early ? \'began\' : \'ended\'] = Date.now() }, early)"',
    'click css=#red-ui-view-searchtools-search', holds('ended - began > 2900')],
}];

export default { editor: { start: '/', faults: editor } };
