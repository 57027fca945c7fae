import { Suspense } from 'react';
import { pause, store } from '@/lib/store';

async function Longest() {
  await pause(400);
  const longest = store.tickets.toSorted((a, b) => b.hours - a.hours)[0];
  return <p>The longest ticket is {longest.subject}.</p>;
}

export default function Reports() {
  return (
    <>
      <h1 className="text-2xl">Reports</h1>
      <Suspense fallback={<p>Adding up…</p>}><Longest /></Suspense>
    </>
  );
}
