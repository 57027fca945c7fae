import { defineEventHandler, getQuery } from 'h3';
import { store } from '../store.js';

export default defineEventHandler((event) => (getQuery(event).sort ? store.books.toSorted((a, b) => a.pages - b.pages) : store.books));
