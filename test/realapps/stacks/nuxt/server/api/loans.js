import { defineEventHandler } from 'h3';
import { store } from '../store.js';

export default defineEventHandler((event) => {
  if (event.method === 'POST') store.desk.loans.open += 1;
  return store.desk.loans;
});
