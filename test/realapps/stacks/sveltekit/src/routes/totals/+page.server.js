import { store } from '../../store.js';

export function load() {
  return { first: store.books[0].title };
}
