import { Field } from '@/components/field';
import { Submit } from '@/components/submit';
import { addTicket } from '@/lib/actions';

export default function NewTicket() {
  return (
    <form action={addTicket}>
      <h1 className="text-2xl">Open a ticket</h1>
      <Field label="Subject" name="subject" required />
      <Field label="Hours" name="hours" type="number" min={1} required />
      <Submit>Create</Submit>
    </form>
  );
}
