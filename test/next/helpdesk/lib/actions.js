'use server';

import { revalidatePath } from 'next/cache';
import { cookies } from 'next/headers';
import { redirect } from 'next/navigation';
import { store } from './store';

export async function signIn(_, form) {
  if (form.get('email') !== 'kim@example.test' || form.get('password') !== 'damson-pier-7714') return 'That email and password do not match.';
  (await cookies()).set('session', 'c2Vzc2lvbi1vZi1raW0', { httpOnly: true });
  redirect('/');
}

export async function addTicket(form) {
  store.tickets.push({ id: store.nextId++, subject: form.get('subject'), hours: Number(form.get('hours')) });
  revalidatePath('/tickets');
  redirect('/tickets');
}

export async function addNote(form) {
  store.notes.push({ id: store.nextId++, text: form.get('text') });
  revalidatePath('/notes');
}

export async function removeNote(id) {
  store.notes.splice(store.notes.findIndex((note) => note.id === id), 1);
  revalidatePath('/notes');
}

export async function saveDesk(_, form) {
  store.settings.desk = form.get('desk');
  revalidatePath('/settings');
  return 'Saved.';
}

export async function raiseLimit() {
  store.settings.limits.daily += 1;
  revalidatePath('/settings');
}
