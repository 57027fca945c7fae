'use client';

import { useActionState } from 'react';
import { Button } from '@/components/button';
import { Field } from '@/components/field';
import { signIn } from '@/lib/actions';

export default function Login() {
  const [refusal, action] = useActionState(signIn, '');
  return (
    <form action={action} className="p-6">
      <h1 className="text-2xl">Sign in</h1>
      <Field label="Email" name="email" type="email" required />
      <Field label="Password" name="password" type="password" required />
      <Button>Sign in</Button>
      <p role="alert">{refusal}</p>
    </form>
  );
}
