import { closestCenter, DndContext, KeyboardSensor, PointerSensor, useDraggable, useDroppable, useSensor, useSensors } from '@dnd-kit/core';
import { arrayMove, SortableContext, useSortable } from '@dnd-kit/sortable';
import { useState } from 'react';
import { FRUITS, show } from './page.jsx';

const BOX = { padding: 8, margin: 4, border: '1px solid #767676', background: '#fff' };
const shifted = (/** @type {{x: number, y: number} | null} */ by) => ({ ...BOX, translate: by ? `${by.x}px ${by.y}px` : undefined });

/** @param {{id: string}} props */
function Row({ id }) {
  const { setNodeRef, attributes, listeners, transform } = useSortable({ id });
  return <li ref={setNodeRef} style={shifted(transform)}><button {...attributes} {...listeners} aria-label="Move" style={{ width: 32, height: 32 }}>⠿</button> <span>{id}</span></li>;
}

/** @param {{id: string}} props */
function Card({ id }) {
  const { setNodeRef, attributes, listeners, transform } = useDraggable({ id });
  return <div ref={setNodeRef} {...attributes} {...listeners} style={shifted(transform)}>{id}</div>;
}

/** @param {{id: string, cards: string[]}} props */
function Column({ id, cards }) {
  return <section ref={useDroppable({ id }).setNodeRef} aria-label={id} style={{ ...BOX, flex: 1, minHeight: 160 }}><h2>{id}</h2>{cards.map((card) => <Card key={card} id={card} />)}</section>;
}

show(function Widgets({ tell }) {
  const [order, setOrder] = useState(FRUITS);
  const [places, setPlaces] = useState({ 'Write tests': 'Doing', 'Fix login': 'Doing' });
  const afterMove = useSensors(useSensor(PointerSensor, { activationConstraint: { distance: 8 } }), useSensor(KeyboardSensor));
  const afterHold = useSensors(useSensor(PointerSensor, { activationConstraint: { delay: 250, tolerance: 5 } }), useSensor(KeyboardSensor));
  return <>
    <DndContext sensors={afterMove} collisionDetection={closestCenter} onDragEnd={({ active, over }) => {
      const next = arrayMove(order, order.indexOf(String(active.id)), order.indexOf(String((over ?? active).id)));
      setOrder(next);
      tell('Order', next);
    }}>
      <SortableContext items={order}><ul style={{ width: '100%', padding: 0, listStyle: 'none' }}>{order.map((id) => <Row key={id} id={id} />)}</ul></SortableContext>
    </DndContext>
    <DndContext sensors={afterHold} onDragEnd={({ active, over }) => {
      if (!over) return;
      setPlaces({ ...places, [active.id]: over.id });
      tell(String(active.id), over.id);
    }}>
      <div style={{ display: 'flex', width: '100%' }}>
        {['Doing', 'Done'].map((id) => <Column key={id} id={id} cards={Object.entries(places).filter(([, place]) => place === id).map(([card]) => card)} />)}
      </div>
    </DndContext>
  </>;
});
