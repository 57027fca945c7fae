import { cookies } from 'next/headers';
import Image from 'next/image';
import Link from 'next/link';
import { redirect } from 'next/navigation';

const PAGES = { Overview: '/', Tickets: '/tickets', Board: '/board', Notes: '/notes', Reports: '/reports', Team: '/team', Settings: '/settings' };

export default async function Desk({ children }) {
  if (!(await cookies()).has('session')) redirect('/login');
  return (
    <>
      <header className="sticky top-0 z-20 flex flex-wrap items-center gap-2 border-b bg-white p-3">
        <Image src="/logo.svg" alt="Helpdesk" width={32} height={32} />
        <nav className="flex flex-wrap">
          {Object.entries(PAGES).map(([name, href]) => <Link key={href} href={href} className="p-2 underline">{name}</Link>)}
        </nav>
      </header>
      <main className="space-y-4 p-4">{children}</main>
    </>
  );
}
