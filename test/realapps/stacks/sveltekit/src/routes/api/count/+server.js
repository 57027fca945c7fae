import { store } from '../../../store.js';

export function GET() {
  return Response.json(store.books.length);
}
