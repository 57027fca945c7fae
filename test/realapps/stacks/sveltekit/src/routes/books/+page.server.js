import { store } from '../../store.js';

export function load({ url }) {
  return { books: url.searchParams.has('sort') ? store.books.toSorted((a, b) => a.pages - b.pages) : store.books };
}
