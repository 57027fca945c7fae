// What the pages share: a frame, some words to choose from, and a line that says what a widget last reported.
import { useState } from 'react';
import { createRoot } from 'react-dom/client';

export const FRUITS = ['Apple', 'Banana', 'Cherry', 'Damson'];
export const TOWNS = Array.from({ length: 300 }, (_, i) => `Town ${i + 1}`);

/** @typedef {{tell: (what: string, value: unknown) => void}} PageProps */

/** @param {import('react').ComponentType<PageProps>} Widgets */
export function show(Widgets) {
  function Page() {
    const [last, setLast] = useState('Nothing yet');
    return <><p role="status">{last}</p><Widgets tell={(what, value) => setLast(`${what} is now ${value}.`)} /></>;
  }
  createRoot(/** @type {Element} */ (document.querySelector('#widgets'))).render(<Page />);
}
