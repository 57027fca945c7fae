'use client';

import { useActionState, useState } from 'react';
import { Button } from '@/components/button';
import { Field } from '@/components/field';
import { saveDesk } from '@/lib/actions';

export function DeskForm({ desk }) {
  const [name, setName] = useState(desk);
  const [said, action, saving] = useActionState(saveDesk, '');
  return (
    <form action={action}>
      <Field label="Desk name" name="desk" value={name} onChange={(event) => setName(event.target.value)} required />
      <Button disabled={saving}>Save</Button>
      <p role="status">{said}</p>
    </form>
  );
}
