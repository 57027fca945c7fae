import { defineEventHandler } from 'h3';
import { store } from '../store.js';

export default defineEventHandler(() => {
  return store.books.length;
});
