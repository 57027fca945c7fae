import Image from 'next/image';
import { Shift } from './shift';

export default function Team() {
  return (
    <>
      <h1 className="text-2xl">Team</h1>
      <Image src="/logo.svg" alt="The team's badge" width={64} height={64} />
      <div className="max-w-full rounded bg-gray-100 p-2">The rota is agreed each Monday.</div>
      <Shift />
    </>
  );
}
