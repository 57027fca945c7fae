import Link from 'next/link';
import { store } from '@/lib/store';
import { Tools } from './tools';

export default function Overview() {
  const hours = store.tickets.reduce((sum, ticket) => sum + ticket.hours, 0);
  return (
    <>
      <h1 className="text-2xl">Overview</h1>
      <p className="text-gray-700">Work that is waiting for the desk.</p>
      <p>Hours booked: {hours}</p>
      <Link href="/tickets/new" className="inline-block p-2 underline">Open a ticket</Link>
      <Tools tickets={store.tickets} />
    </>
  );
}
