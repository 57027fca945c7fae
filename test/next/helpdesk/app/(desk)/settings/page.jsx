import { Submit } from '@/components/submit';
import { raiseLimit } from '@/lib/actions';
import { store } from '@/lib/store';
import { DeskForm } from './desk-form';

export default function Settings() {
  return (
    <>
      <h1 className="text-2xl">Settings</h1>
      <DeskForm desk={store.settings.desk} />
      <form action={raiseLimit}>
        <p>Daily limit: {store.settings.limits.daily}</p>
        <Submit>Raise the limit</Submit>
      </form>
    </>
  );
}
