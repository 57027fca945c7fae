import Link from 'next/link';
import { store } from '@/lib/store';

const ORDERS = {
  subject: (a, b) => a.subject.localeCompare(b.subject),
  hours: (a, b) => a.hours - b.hours,
};

export default async function Tickets({ searchParams }) {
  const { sort } = await searchParams;
  const tickets = store.tickets.toSorted(ORDERS[sort] ?? (() => 0));
  return (
    <>
      <h1 className="text-2xl">Tickets</h1>
      <table>
        <thead>
          <tr>
            <th><Link href="/tickets?sort=subject" className="inline-block p-2 underline">Subject</Link></th>
            <th><Link href="/tickets?sort=hours" className="inline-block p-2 underline">Hours</Link></th>
          </tr>
        </thead>
        <tbody>
          {tickets.map((ticket) => (
            <tr key={ticket.id}>
              <td><Link href={`/tickets/${ticket.id}`} className="inline-block p-2 underline">{ticket.subject}</Link></td>
              <td>{ticket.hours}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </>
  );
}
