import { fileURLToPath } from 'node:url';
import express from 'express';
import { store } from './store.js';

const app = express().set('view engine', 'ejs').use(express.static('public'));
const page = (res, name, data) => res.render('layout', { name, ...data });

app.get('/htmx.js', (_, res) => res.sendFile(fileURLToPath(import.meta.resolve('htmx.org/dist/htmx.js')), { dotfiles: 'allow' }));
app.get('/', (_, res) => page(res, 'desk'));
app.get('/hours', (_, res) => res.send('Nine to five.'));
app.get('/count', (_, res) => {
  res.send(`${store.books.length} books.`);
});
app.get('/books', (req, res) => {
  page(res, 'books', { books: req.query.sort ? store.books.toSorted((a, b) => a.pages - b.pages) : store.books });
});
app.get('/loans', (_, res) => page(res, 'loans', store.desk.loans));
app.post('/loans', (_, res) => {
  store.desk.loans.open += 1;
  res.send(`Open loans: ${store.desk.loans.open}`);
});
app.get('/totals', (_, res) => {
  page(res, 'totals', { first: store.books[0].title });
});
app.listen(process.env.PORT, 'localhost');
