import { notFound } from 'next/navigation';
import { store } from '@/lib/store';

export default async function Ticket({ params }) {
  const { id } = await params;
  const ticket = store.tickets.find((one) => one.id === Number(id)) ?? notFound();
  return (
    <>
      <h1 className="text-2xl">{ticket.subject}</h1>
      <p className="max-w-prose">The desk answers each ticket within one working day.</p>
    </>
  );
}
