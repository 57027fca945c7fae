// One library's site, written for three stacks, and the same faults for each. See ../../next/faults.mjs for their form.

const faults = ({ script, style, desk, dead, count, lend, totals, books, sort }) => ({
  'a click handler throws': { file: script, from: 'room.name.', to: 'room.title.', rules: /error/ },
  'a style is too pale': { file: style, from: '#333', to: '#ccc', rules: /low-contrast/ },
  'a button is dead': { file: desk, from: dead, to: '', rules: /dead-control/ },
  'a read throws on the server': { file: count, from: 'store.books.length', to: 'store.shelf.length', rules: /failed-request/ },
  'a write throws on the server': { file: lend, from: 'loans.open += 1', to: 'loan.open += 1', rules: /failed-request/ },
  'a page throws as it loads': { file: totals, from: '[0].title', to: '[9].title', rules: /error|failed-request|broken-link/ },
  'a template renders NaN': { file: books, from: 'sum + book.pages', to: 'sum + book.page', rules: /bad-value/ },
  'the server sorts numbers as text': { file: sort, from: 'a.pages - b.pages', to: 'String(a.pages).localeCompare(b.pages)', rules: /wrong-order/, anywhere: true },
});

export const STACKS = {
  sveltekit: {
    dev: 'vite dev --port $PORT', built: 'vite build && vite preview --port $PORT',
    faults: faults({
      script: 'src/routes/+page.svelte', style: 'src/routes/+page.svelte', desk: 'src/routes/+page.svelte', dead: " onclick={() => { said = 'Nine to five.'; }}",
      count: 'src/routes/api/count/+server.js', lend: 'src/routes/loans/+page.server.js', totals: 'src/routes/totals/+page.server.js',
      books: 'src/routes/books/+page.svelte', sort: 'src/routes/books/+page.server.js',
    }),
  },
  nuxt: {
    dev: 'nuxt dev --port $PORT', built: 'nuxt build && HOST=localhost node --enable-source-maps .output/server/index.mjs',
    faults: faults({
      script: 'app/pages/index.vue', style: 'app/pages/index.vue', desk: 'app/pages/index.vue', dead: ` @click="said = 'Nine to five.'"`,
      count: 'server/api/count.get.js', lend: 'server/api/loans.js', totals: 'app/pages/totals.vue', books: 'app/pages/books.vue', sort: 'server/api/books.get.js',
    }),
  },
  htmx: {
    dev: 'node server.js',
    faults: faults({
      script: 'public/app.js', style: 'public/app.css', desk: 'views/desk.ejs', dead: ' hx-get="/hours"',
      count: 'server.js', lend: 'server.js', totals: 'server.js', books: 'views/books.ejs', sort: 'server.js',
    }),
  },
};
