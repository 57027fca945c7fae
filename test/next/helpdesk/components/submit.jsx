'use client';

import { useFormStatus } from 'react-dom';
import { Button } from './button';

export function Submit(props) {
  return <Button disabled={useFormStatus().pending} {...props} />;
}
