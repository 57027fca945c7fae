// The built-ins as they were before the app ran. An app may replace Array.prototype.map, declare its own `scrollY`, or
// name a form's field "children". No module calls these by hand: scripts/bundle.mjs routes each use through them.

const scope = /** @type {any} */ (globalThis);
const { apply, get, getOwnPropertyDescriptor, getPrototypeOf } = Reflect;
const { bind, call } = Function.prototype;
const { HTMLFormElement: Form, Proxy: Stand, document: page } = scope;

/** @param {string} name @returns {any} a global function, class or namespace */
export function value(name) {
  return scope[name];
}

/** @param {string} name @returns {() => any} reads a global that changes */
export function live(name) {
  const getter = getOwnPropertyDescriptor(scope, name)?.get;
  return getter ? apply(bind, getter, [scope]) : () => scope[name];
}

/** @param {string} owner @param {string} name @returns {Function | undefined} */
export function bound(owner, name) {
  return scope[owner]?.[name] && apply(bind, scope[owner][name], [scope[owner]]);
}

/** @param {string} type @param {string} name @returns {Function} the method, with its receiver as the first argument */
export function method(type, name) {
  return apply(bind, call, [scope[type].prototype[name]]);
}

/** @param {string} type @param {string} name @returns {Function} the same, for a call in an optional chain */
export function optional(type, name) {
  const original = scope[type].prototype[name];
  return (/** @type {unknown} */ self, /** @type {unknown[]} */ ...args) => (self === null || self === undefined ? undefined : apply(original, self, args));
}

/** @type {ProxyHandler<object>} */
const pastNames = {
  get(node, name) {
    const member = get(/** @type {object} */ (getPrototypeOf(node)), name, node);
    return typeof member === 'function' ? apply(bind, member, [node]) : member;
  },
};

/** A form's fields, and a document's forms and pictures, hide any member that has their name.
 * @param {any} node @returns {any} */
export function dom(node) {
  return node === page || node instanceof Form ? new Stand(node, pastNames) : node;
}
