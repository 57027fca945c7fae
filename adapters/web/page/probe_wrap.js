// How the probe hears of what an app does.

/** @typedef {(facts: object) => void} Tell */

const { addEventListener: add } = EventTarget.prototype;

/** @param {EventTarget} target @param {string} type @param {(event: any) => void} heard */
export function listen(target, type, heard) {
  Reflect.apply(add, target, [type, (/** @type {Event} */ event) => {
    try {
      heard(event);
    } catch { /* The app has replaced a built-in, and the error would be taken for its own. */ }
  }, true]);
}

/** Has before called ahead of each call of a built-in. @param {any} owner @param {string} name @param {(self: any, args: any[]) => unknown} before */
export function wrap(owner, name, before) {
  owner[name] = new Proxy(owner[name], {
    apply(target, self, args) {
      try {
        before(self, args);
      } catch { /* The built-in says itself what is wrong with its arguments. */ }
      return Reflect.apply(target, self, args);
    },
  });
}
