'use client';

import * as Dialog from '@radix-ui/react-dialog';
import * as Menu from '@radix-ui/react-dropdown-menu';
import * as Tabs from '@radix-ui/react-tabs';
import { useState } from 'react';
import { Button } from '@/components/button';

export default function Board() {
  const [lanes, setLanes] = useState({ Waiting: ['Order cables', 'Label desks'], Done: ['Fix the door'] });
  const [view, setView] = useState('Roomy');
  const finish = (card) => setLanes({ Waiting: lanes.Waiting.filter((other) => other !== card), Done: [...lanes.Done, card] });
  return (
    <>
      <Menu.Root>
        <Menu.Trigger asChild><Button>View</Button></Menu.Trigger>
        <Menu.Portal>
          <Menu.Content side="right" align="end" className="z-30 rounded border bg-white">
            {['Compact', 'Wide', 'Roomy'].map((name) => <Menu.Item key={name} className="p-2" onSelect={() => setView(name)}>{name}</Menu.Item>)}
          </Menu.Content>
        </Menu.Portal>
      </Menu.Root>
      <h1 className="text-2xl">Board ({view})</h1>
      {Object.entries(lanes).map(([lane, cards]) => (
        <section key={lane} aria-label={lane}>
          <h2 className="text-xl">{lane}</h2>
          <ul>
            {cards.map((card) => <li key={card} className="py-1">{card} {lane === 'Waiting' && <Button onClick={() => finish(card)}>Finish</Button>}</li>)}
          </ul>
        </section>
      ))}
      <Tabs.Root defaultValue="today">
        <Tabs.List aria-label="Period">
          <Tabs.Trigger value="today" className="p-2">Today</Tabs.Trigger>
          <Tabs.Trigger value="week" className="p-2">This week</Tabs.Trigger>
        </Tabs.List>
        <Tabs.Content value="today">A quiet day.</Tabs.Content>
        <Tabs.Content value="week">A busy week.</Tabs.Content>
      </Tabs.Root>
      <Dialog.Root>
        <Dialog.Trigger asChild><Button>Help</Button></Dialog.Trigger>
        <Dialog.Portal>
          <Dialog.Overlay className="fixed inset-0 z-40 bg-black/50" />
          <Dialog.Content className="fixed top-24 left-4 z-50 space-y-2 rounded bg-white p-4">
            <Dialog.Title>About the board</Dialog.Title>
            <Dialog.Description>Finish a card to move it.</Dialog.Description>
            <Dialog.Close aria-label="Close" className="size-9"><svg viewBox="0 0 8 8"><path d="M2 2l4 4M6 2l-4 4" stroke="black" /></svg></Dialog.Close>
          </Dialog.Content>
        </Dialog.Portal>
      </Dialog.Root>
    </>
  );
}
