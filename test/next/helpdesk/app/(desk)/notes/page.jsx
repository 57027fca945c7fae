import { Field } from '@/components/field';
import { Submit } from '@/components/submit';
import { addNote, removeNote } from '@/lib/actions';
import { store } from '@/lib/store';

export default function Notes() {
  return (
    <>
      <h1 className="text-2xl">Notes</h1>
      <form action={addNote}>
        <Field label="Note" name="text" required />
        <Submit>Add</Submit>
      </form>
      <ul>
        {store.notes.map((note) => (
          <li key={note.id} className="flex items-center gap-2 py-1">
            <span>{note.text}</span>
            <form action={removeNote.bind(null, note.id)}><Submit>Remove</Submit></form>
          </li>
        ))}
      </ul>
    </>
  );
}
