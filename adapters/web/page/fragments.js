// Whether the fragment of an address names a place on the page.

import { queryAll } from './dom.js';

/** The events by which the page's script follows its address. @type {Set<string>} */
const heard = new Set();

/** @param {string} type an event that the page listens for */
export function noteListener(type) {
  if (type === 'hashchange' || type === 'popstate') heard.add(type);
}

/** @param {string} hash @returns {string[]} its name, as it is written and decoded */
function spellingsOf(hash) {
  return [hash.slice(1), new URLSearchParams(`a=${hash.slice(1).replaceAll('+', '%2B')}`).get('a') ?? ''];
}

/** Reports whether el links to a part of this page that is not there.
 * @param {Element} el @returns {boolean} */
export function dangles(el) {
  const isLocal = (/** @type {Element} */ a) => a instanceof HTMLAnchorElement && /^#(?![/!]|top$)./.test(a.hash) && a.href.split('#')[0] === location.href.split('#')[0];
  const lands = (/** @type {Element} */ a) => spellingsOf(/** @type {HTMLAnchorElement} */ (a).hash).some((id) => document.getElementById(id) ?? document.getElementsByName(id)[0]);
  if (!isLocal(el) || lands(el)) return false;
  // Where a script reads the fragment, it is a route, unless the link's neighbours show that it is meant as a place.
  const neighbours = [...(el.closest('nav, ul, ol, aside') ?? document).querySelectorAll('a[href*="#"]')].slice(0, 200);
  return !(heard.size || onhashchange) || neighbours.some((a) => isLocal(a) && lands(a));
}

/** @returns {{lacks: string, heeded: boolean} | undefined} what is known of the page's own fragment, if that has the form of a place and there is none */
export function lostFragment() {
  // A route, a list of values and a text fragment have punctuation that names seldom do.
  if (!/^#(?!top$)[^/!?&=,;~]+$/i.test(location.hash) || !/html/.test(document.contentType) || scrollY > 0) return undefined;
  const names = spellingsOf(location.hash);
  // Pages that show their users' text put a prefix before its ids, and a script finds them.
  const selector = names.map((name) => CSS.escape(name)).flatMap((name) => ['id', 'name'].flatMap((key) => [`[${key}="${name}"]`, `[${key}$="-${name}"]`, `[${key}$="_${name}"]`]));
  return queryAll(`${selector}, canvas`).length ? undefined : { lacks: names[1], heeded: heard.has('hashchange') || onhashchange !== null };
}
