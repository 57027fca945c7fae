// A dev server's overlays, which are no part of the app.

/** A router's announcer goes with them. It repeats the title, and would pass for a message. */
const OVERLAYS = 'next-route-announcer, #svelte-announcer, .nuxt-route-announcer, [data-nextjs-dev-overlay], nextjs-portal, ' +
  'vite-error-overlay, #webpack-dev-server-client-overlay, #svelte-inspector-host, astro-dev-toolbar, ' +
  'nuxt-error-overlay, nuxt-devtools-inspect-panel, #nuxt-devtools-container, #vue-tracer-overlay, #__vue-devtools-container__, devframes-onboard, vite-devtools-dock-embedded';

/** @type {CSSStyleSheet | undefined} */
let sheet;
const arrivals = new MutationObserver(hideOverlays);

/** Hides them, now and as they come. A page that has none is left as it is. */
export function hideOverlays() {
  const { body } = document;
  if (!body) return;
  arrivals.observe(body, { childList: true });
  let found = Boolean(document.getElementById('svelte-announcer') ?? document.getElementById('__nuxt'));
  for (let el = body.lastElementChild, left = 30; el && left > 0 && !found; el = el.previousElementSibling, left--) found = el.matches(OVERLAYS);
  if (!found) return;
  if (!sheet) {
    sheet = new CSSStyleSheet();
    sheet.replaceSync(`${OVERLAYS} { display: none !important }`);
  }
  if (!document.adoptedStyleSheets.includes(sheet)) document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
}
