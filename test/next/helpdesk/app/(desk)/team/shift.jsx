'use client';

export function Shift() {
  return (
    <section>
      <h2 className="text-xl">On shift</h2>
      <p>Place in the queue: {4}</p>
    </section>
  );
}
