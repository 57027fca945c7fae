// Works the widgets of real libraries with the steps that a user would write. Each page says what its widgets report.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { serveGallery } from './gallery/gallery.mjs';
import { connect } from './harness.mjs';

const told = (step, what) => `${step}\nexpect text "${what}."`;

const SELECT = `${told('select "Fruit" "Cherry"', 'Fruit is now Cherry')}
  ${told('select "Fruit" "Apple"', 'Fruit is now Apple')}
  expect combobox "Fruit" value "Apple"`;
const SEVERAL = (name) => told(`select "${name}" "Banana"\nselect "${name}" "Damson"\nselect "${name}" "Banana"`, `${name} is now Banana,Damson`);
const AUTOCOMPLETE = told('select "Home" "Town 212"', 'Home is now Town 212');
const KIT = `${told('click "Actions"\nclick "Share"', 'Action is now Share')}
  ${told('click "Edit profile"\nfill "Nickname" "Ada"\nclick "Done"', 'Nickname is now Ada')}
  click "Billing"
  expect text "Your invoices"
  ${told('check "Alerts"', 'Alerts is now true')}
  ${told('fill "Volume" "35"', 'Volume is now 35')}`;

const FLOWS = {
  radix: [SELECT, KIT, told('check "Terms"', 'Terms is now true'), told('select "Actions" "Duplicate"', 'Action is now Duplicate')],
  mui: [
    SELECT, SEVERAL('Basket'), AUTOCOMPLETE, SEVERAL('Jam'), KIT,
    told('fill "Arrival" "03/09/2026"', 'Arrival is now 9 March 2026'), told('fill "Arrival" "2027-01-31"\nexpect "Arrival" value "01/31/2027"', 'Arrival is now 31 January 2027'),
  ],
  antd: [SELECT, SEVERAL('Basket'), told('select "Stop" "Town 250"', 'Stop is now Town 250'), AUTOCOMPLETE, told('fill "Day" "2026-03-09"\npress Enter', 'Day is now 9 March 2026'), KIT],
  shoelace: [SELECT, SEVERAL('Basket'), KIT],
  pickers: [SELECT, SEVERAL('Basket'), AUTOCOMPLETE, told('fill "Day" "03/09/2026"', 'Day is now 9 March 2026'), told('click "March 17th"', 'Day is now 17 March 2026')],
  editors: [
    told('fill "Query" "select 1"', 'Query is now select 1'), 'expect textbox "Query" value "select 1"',
    told(`fill "Query" "${'select (a,\\n  b)\\n'.repeat(8)}end"`, `Query is now ${'select (a,/ b)/'.repeat(8)}end`),
    told('fill "Script" "f(x, [1"', 'Script is now f(x, [1'), told('fill "Script" "if (a) {\\n  b()\\n}"', 'Script is now if (a) {/ b()/}'),
    told('fill "Note" "A new note"', 'Note is now A new note'), told('fill "Note" "2 *big* ones"', 'Note is now 2 *big* ones'),
  ],
  data: [
    told('click "Order 7654"', 'Order is now 7654'), told('fill "Bin 8" "Shelf"', 'Part 2 is now in Shelf'),
    'scroll to "Part 150"\nexpect "Part 150" visible', 'click "Stock"\nexpect css="[role=gridcell][col-id=stock]" sorted ascending',
  ],
  board: [
    told('drag "Apple" to "Cherry"', 'Order is now Banana,Cherry,Apple,Damson'), told('drag "Damson" to "Banana"', 'Order is now Damson,Banana,Cherry,Apple'),
    told('drag "Write tests" to "Done"', 'Write tests is now Done'),
  ],
  msw: ['expect text "Water the plants"', told('fill "Note" "Call Kim"\nclick "Add"', 'The note is now kept'), 'expect listitem count 2'],
};

test('the plain step works on each widget', { concurrency: 2 }, async (t) => {
  const gallery = await serveGallery();
  t.after(gallery.close);
  assert.deepEqual(Object.keys(FLOWS).sort(), gallery.pages);
  // Steps mostly wait for animations, so two browsers share the pages.
  const left = Object.entries(FLOWS);
  await Promise.all([1, 2].map(async () => {
    const { call } = await connect(t);
    await call('start_debug', { url: gallery.url, mode: 'manual' });
    while (left.length) {
      const [page, flow] = left.shift();
      await t.test(page, async () => {
        const { content } = await call('act', { steps: [`open /${page}`, 'expect text "Nothing yet"', ...flow, 'expect no errors'].join('\n') });
        assert.doesNotMatch(content[0].text, /FAILED|finding: high|(select|drag) "\w.*" → (?!it already was)/);
      });
    }
  }));
});
