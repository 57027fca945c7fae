'use client';

import { useState } from 'react';
import { Button } from '@/components/button';

export function Tools({ tickets }) {
  const [said, say] = useState('');
  function preview() {
    say(tickets.map((ticket) => ticket.subject.toUpperCase()).join(', '));
  }
  async function load() {
    const answer = await fetch('/api/load');
    say(answer.ok ? `The load is ${(await answer.json()).load}.` : 'The load could not be read.');
  }
  return (
    <section className="space-x-2">
      <Button onClick={preview}>Preview export</Button>
      <Button onClick={load}>Check load</Button>
      <Button onClick={() => say('The desk is open from nine to five.')}>Opening hours</Button>
      <p role="status">{said}</p>
    </section>
  );
}
