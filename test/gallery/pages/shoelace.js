import '@shoelace-style/shoelace/dist/themes/light.css';
import '@shoelace-style/shoelace/dist/components/button/button.js';
import '@shoelace-style/shoelace/dist/components/dialog/dialog.js';
import '@shoelace-style/shoelace/dist/components/dropdown/dropdown.js';
import '@shoelace-style/shoelace/dist/components/input/input.js';
import '@shoelace-style/shoelace/dist/components/menu/menu.js';
import '@shoelace-style/shoelace/dist/components/menu-item/menu-item.js';
import '@shoelace-style/shoelace/dist/components/option/option.js';
import '@shoelace-style/shoelace/dist/components/range/range.js';
import '@shoelace-style/shoelace/dist/components/select/select.js';
import '@shoelace-style/shoelace/dist/components/switch/switch.js';
import '@shoelace-style/shoelace/dist/components/tab/tab.js';
import '@shoelace-style/shoelace/dist/components/tab-group/tab-group.js';
import '@shoelace-style/shoelace/dist/components/tab-panel/tab-panel.js';

const $ = (/** @type {string} */ selector) => /** @type {any} */ (document.querySelector(selector));
const options = ['Apple', 'Banana', 'Cherry', 'Damson'].map((fruit) => `<sl-option value="${fruit}">${fruit}</sl-option>`).join('');

$('#widgets').innerHTML = `<p role="status">Nothing yet</p>
  <sl-select label="Fruit">${options}</sl-select>
  <sl-select label="Basket" multiple style="width:100%">${options}</sl-select>
  <sl-dropdown><sl-button slot="trigger" caret>Actions</sl-button><sl-menu><sl-menu-item>Duplicate</sl-menu-item><sl-menu-item>Share</sl-menu-item></sl-menu></sl-dropdown>
  <sl-button id="edit">Edit profile</sl-button>
  <sl-dialog label="Profile"><sl-input label="Nickname"></sl-input><sl-button id="done" slot="footer">Done</sl-button></sl-dialog>
  <sl-tab-group>
    <sl-tab slot="nav" panel="a">Account</sl-tab><sl-tab slot="nav" panel="b">Billing</sl-tab>
    <sl-tab-panel name="a">Your details</sl-tab-panel><sl-tab-panel name="b">Your invoices</sl-tab-panel>
  </sl-tab-group>
  <sl-switch>Alerts</sl-switch>
  <sl-range label="Volume" value="20"></sl-range>`;

const tell = (/** @type {string} */ what, /** @type {unknown} */ value) => { $('[role=status]').textContent = `${what} is now ${value}.`; };
addEventListener('sl-input', (/** @type {any} */ { target }) => tell(target.label ?? target.textContent, target.checked ?? target.value));
addEventListener('sl-select', (/** @type {any} */ { detail }) => tell('Action', detail.item.textContent));
$('#edit').onclick = () => $('sl-dialog').show();
$('#done').onclick = () => $('sl-dialog').hide();
