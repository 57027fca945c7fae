// Signs of an action that leave no mark on the DOM.

import { action, intercept, isCaused, noteEffect, noteUnseenEffect } from './causes.js';

/** Built-ins whose use leaves no mark on the DOM. They are watched only while a click is judged. */
const QUIET_CALLS = {
  Clipboard: 'writeText write readText read',
  Document: 'execCommand exitFullscreen',
  Navigator: 'share vibrate',
  Element: 'requestFullscreen animate scrollIntoView scrollTo scrollBy',
  HTMLElement: 'focus',
  HTMLInputElement: 'showPicker select',
  HTMLMediaElement: 'play pause',
  AudioScheduledSourceNode: 'start',
  AudioBufferSourceNode: 'start',
  SpeechSynthesis: 'speak cancel',
  Geolocation: 'getCurrentPosition watchPosition',
  MediaDevices: 'getUserMedia getDisplayMedia',
  CredentialsContainer: 'get create',
  History: 'back forward go',
  CSSStyleSheet: 'insertRule deleteRule replaceSync',
};

const DRAWING_CALLS = {
  CanvasRenderingContext2D: 'fill stroke fillRect strokeRect clearRect fillText drawImage putImageData',
  WebGLRenderingContext: 'clear drawArrays drawElements',
  WebGL2RenderingContext: 'clear drawArrays drawElements',
};

/** @type {(() => void)[]} */
export let spies = [];

export function startSpies() {
  const scope = /** @type {any} */ (globalThis);
  /** @param {any} owner @param {string} names @param {() => void} note */
  const spy = (owner, names, note) => {
    for (const name of names.split(' ')) {
      spies.push(intercept(owner, name, (call) => {
        note();
        return call();
      }));
    }
  };
  const perceived = () => noteUnseenEffect('perceived');
  for (const [type, names] of Object.entries(QUIET_CALLS)) spy(scope[type]?.prototype, names, perceived);
  spy(scope.Storage?.prototype, 'setItem removeItem clear', noteUnseenEffect);
  spy(scope.BroadcastChannel?.prototype, 'postMessage', noteUnseenEffect);
  spy(scope.Navigator?.prototype, 'sendBeacon', () => noteUnseenEffect('request'));
  // A canvas that repaints for ever may show the action's result in a frame that is not the action's own.
  const drew = () => {
    action.signs.add('perceived');
    noteEffect();
  };
  for (const [type, names] of Object.entries(DRAWING_CALLS)) spy(scope[type]?.prototype, names, drew);
  spy(scope, 'print open scrollTo scrollBy showOpenFilePicker showSaveFilePicker', perceived);
  spy(scope.Math, 'random', () => isCaused() && (action.chance = true));
  spy(scope.Notification, 'requestPermission', perceived);
}

export function stopSpies() {
  for (const restore of spies.reverse()) restore();
  spies = [];
}

/** Scripts change cookies, storage and field values without any event.
 * @returns {{fields: string, stored: string}} */
export function silentState() {
  const fields = [.../** @type {NodeListOf<HTMLInputElement>} */ (document.querySelectorAll('input, textarea, select'))].slice(0, 500);
  let stored = '';
  try {
    stored = document.cookie + [localStorage, sessionStorage].map((area) => Object.keys(area).slice(0, 100).map((key) => key + area[key].length + area[key].slice(0, 500))).join();
  } catch { /* A sandboxed frame has none. */ }
  return { fields: fields.map((field) => `${field.value}${field.checked}`).join('\0'), stored };
}
