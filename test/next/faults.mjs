// Faults for the helpdesk, each of another kind. One replaces a text in a file, and is to be found by one of some rules.
// An error or a visual fault must be placed on the line that it changed, unless `at` gives the text of another.

const desk = (file) => `app/(desk)/${file}`;

export const FAULTS = {
  'a server component throws as it streams': { file: desk('reports/page.jsx'), from: '{longest.subject}', to: '{longest.owner.name}', rules: /error|failed-request/ },
  'a server action throws': { file: 'lib/actions.js', from: 'settings.limits.daily += 1', to: 'settings.limit.daily += 1', rules: /error|failed-request/ },
  'a route handler throws': { file: 'app/api/load/route.js', from: 'settings.limits.daily', to: 'settings.quota.daily', rules: /failed-request/ },
  'a click handler throws': { file: desk('tools.jsx'), from: 'ticket.subject.', to: 'ticket.title.', rules: /uncaught-error/ },
  'hydration fails': { file: desk('team/shift.jsx'), from: '{4}', to: "{typeof window === 'undefined' ? 4 : 5}", rules: /error/ },
  'a utility class is too pale': { file: desk('page.jsx'), from: 'text-gray-700', to: 'text-gray-300', rules: /low-contrast/ },
  'a utility class is too wide': { file: desk('team/page.jsx'), from: 'max-w-full', to: 'w-[1800px]', rules: /overflow/ },
  'a utility class clips text': { file: desk('tickets/[id]/page.jsx'), from: 'max-w-prose', to: 'w-24 overflow-hidden whitespace-nowrap', rules: /clipped-text/ },
  'the server renders NaN': { file: desk('page.jsx'), from: 'sum + ticket.hours', to: 'sum + ticket.hour', at: 'Hours booked', rules: /bad-value/ },
  'a shared button is dead': { file: desk('tools.jsx'), from: " onClick={() => say('The desk is open from nine to five.')}", to: '', rules: /dead-control/ },
  'an image is missing': { file: desk('team/page.jsx'), from: '"/logo.svg"', to: '"/badge.svg"', rules: /broken-image/ },
  'an icon has no name': { file: desk('board/page.jsx'), from: ' aria-label="Close"', to: '', rules: /missing-name/ },
  'a menu is under the header': { file: desk('board/page.jsx'), from: 'z-30 ', to: 'z-10 ', rules: /blocked-control/, anywhere: true },
  'the server sorts numbers as text': { file: desk('tickets/page.jsx'), from: 'a.hours - b.hours', to: 'String(a.hours).localeCompare(b.hours)', rules: /wrong-order/, anywhere: true },
  'a server action saves nothing': { file: 'lib/actions.js', from: "store.settings.desk = form.get('desk')", to: "store.settings.name = form.get('desk')", rules: /lost-write/, anywhere: true },
  'a server action removes another row': { file: 'lib/actions.js', from: 'note.id === id), 1)', to: 'note.id === id) - 1, 1)', rules: /wrong-record/, anywhere: true },
};
