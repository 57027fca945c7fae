import { store } from '@/lib/store';

export function GET() {
  const load = store.tickets.length / store.settings.limits.daily;
  return Response.json({ load });
}
