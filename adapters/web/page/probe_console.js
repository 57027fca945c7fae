// The console as the app writes to it. The protocol would give an error without its message, and an object at any depth.

import { listen } from './probe_wrap.js';
/** @import { Tell } from './probe_wrap.js' */

const MAX_TEXT = 32 << 10;
const MOST_KEYS = 100;
const LEVELS = { log: 'log', info: 'info', debug: 'debug', warn: 'warning', error: 'error' };

/** @param {any} value @returns {boolean} */
function isError(value) {
  return value instanceof Error || value instanceof DOMException;
}

/** An object is printed as JSON would, so that the redactor sees its keys. No getter of the app's is run.
 * @param {any} value @param {boolean} [inner] @returns {string} */
function print(value, inner) {
  if (typeof value === 'string') return inner ? JSON.stringify(value.slice(0, 2000)) : value;
  if (typeof value === 'function') return inner ? '' : `function ${value.name}`;
  if (typeof value !== 'object' || value === null) return String(value);
  if (isError(value)) return value.message ? `${value.name}: ${value.message}` : value.name;
  if (value instanceof Node) return value.nodeName.toLowerCase();
  const isList = Array.isArray(value);
  if (inner) return isList ? `Array(${value.length})` : 'Object';
  const keys = Object.keys(value);
  const items = keys.slice(0, MOST_KEYS).map((key) => (isList ? '' : `${JSON.stringify(key)}: `) + print(Object.getOwnPropertyDescriptor(value, key)?.value, true));
  if (keys.length > MOST_KEYS) items.push('…');
  if (isList) return `[${items.join(', ')}]`;
  return items.length || !value[Symbol.toStringTag] ? `{${items.join(', ')}}` : String(value[Symbol.toStringTag]);
}

/** @param {any[]} args @returns {string} */
function format([first, ...rest]) {
  const filled = typeof first !== 'string' ? print(first) : first.replace(/%[sdifoOc]/g, (directive) => {
    if (!rest.length) return directive;
    const next = rest.shift();
    return directive === '%c' ? '' : print(next);
  });
  return [filled, ...rest.map((value) => print(value))].join(' ').slice(0, MAX_TEXT);
}

/** @param {Tell} tell */
export function watchConsole(tell) {
  const out = /** @type {any} */ (console);
  for (const [name, level] of Object.entries(LEVELS)) {
    out[name] = new Proxy(out[name], {
      apply(write, self, args) {
        try {
          return tell({ kind: 'console', level, text: args.length ? format(args) : '', stack: new Error().stack, thrown: args.find(isError)?.stack });
        } catch {
          return Reflect.apply(write, self, args);
        }
      },
    });
  }
  listen(window, 'unhandledrejection', ({ reason }) => isError(reason) && tell({ kind: 'rejected', text: print(reason), stack: reason.stack }));
  listen(window, 'rejectionhandled', ({ reason }) => tell({ kind: 'handled', text: print(reason) }));
}
