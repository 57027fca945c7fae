// A dev server's own traffic, which is no part of the app. Workers load this too, so it must not need a document.

/** It has its twin in internal/explain/devserver. */
const TOOLING = /^\w+:\/\/[^/?#]+(\/[^/?#]+)?\/(_next\/(webpack-|turbopack-)?hmr\b|_next\/static\/development\/|__nextjs_|__nuxt_(dev__|devtools__|error)|__devtools\/)/;

/** @param {string | undefined} url @returns {boolean} */
export function isTooling(url) {
  return TOOLING.test(url ?? '');
}
