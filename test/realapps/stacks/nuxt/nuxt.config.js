export default {
  compatibilityDate: '2026-01-01', css: ['~/app.css'], sourcemap: true, devtools: { enabled: true },
  app: { head: { title: 'Library', htmlAttrs: { lang: 'en' }, link: [{ rel: 'icon', href: 'data:,' }] } },
};
