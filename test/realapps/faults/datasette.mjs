import { holds, looks, rows, style, swap } from './rewrites.mjs';

const [LAMPS, MAKERS] = ['/shop/lamps', '/shop/makers'];
const CSS = /^GET \/-\/static\/app\.css/;
const staffOf = (row) => row.match(/col-staff[^>]*>(\d+)/)?.[1] ?? '';
const byStaffAsText = (all) => {
  const sign = Number(staffOf(all[0] ?? '')) > Number(staffOf(all.at(-1) ?? '')) ? -1 : 1;
  return all.sort((a, b) => sign * staffOf(a).localeCompare(staffOf(b)));
};

const lamps = [{
  what: 'The next page of lamps begins with the last row of this one',
  rules: ['wrong-paging'], page: LAMPS, match: /^\/shop\/lamps/,
  rewrite: swap(/^GET \/shop\/lamps/, /(?<=_next=)\d+(?=">Next page)/, (id) => id - 1),
  shows: ['expect text "Paper lamp"', 'click "Next page"', 'expect text "Brass lamp"', 'expect text "Paper lamp"'],
}, {
  what: 'The footer gives the time of the queries as NaN',
  rules: ['bad-value'], page: LAMPS, match: /NaN/,
  rewrite: swap(/^GET \/shop/, /(?<=Queries took )[\d.]+/, 'NaN '),
  shows: ['expect text "took NaN"'],
}, {
  what: 'The link to the advanced export names an anchor that was renamed',
  rules: ['broken-link', 'dead-control'], page: LAMPS, match: /#export|"advanced"/,
  rewrite: swap(/^GET \/shop\//, 'id="export"', 'id="advanced-export"'),
  shows: ['click link "advanced"', holds('!document.querySelector(location.hash)')],
}, {
  what: 'The export box has a fixed width, and makes the page scroll sideways',
  rules: ['overflow'], page: LAMPS, match: /export|sideways/i,
  rewrite: style(CSS, '.advanced-export', 'width: 1500px'),
  shows: [holds('document.documentElement.scrollWidth > innerWidth + 100')],
}];

const makers = [{
  what: 'The number of staff is sorted as text',
  rules: ['wrong-order'], page: MAKERS, match: /^\/shop\/makers.*staff/s,
  rewrite: rows(/^GET \/shop\/makers\?.*_sort(_desc)?=staff/, byStaffAsText),
  shows: ['click link "staff"', 'expect url "_sort=staff"', 'expect css="tbody tr:first-child .col-staff" text "112"'],
}, {
  what: 'Filtering makers by city loses the last match',
  rules: ['wrong-filter'], page: `${MAKERS}?_facet=city`, match: /^\/shop\/makers.*(city|Oslo|Turin|Ghent)/s,
  rewrite: rows(/^GET \/shop\/makers\?(.*&)?city(__exact)?=[^&]/, (all) => all.slice(0, -1)),
  shows: ['click link "Oslo"', 'expect text "3 rows where"', 'expect no text "Prism"'],
}, {
  what: 'The page of one maker is empty',
  rules: ['blank-page'], page: MAKERS, match: /\/shop\/makers\/\d/,
  rewrite: swap(/^GET \/shop\/makers\/\d+$/, /(<body[^>]*>).*(?=<\/body>)/s, '$1'),
  shows: ['click link "2"', 'expect url "/shop/makers/2"', holds('!document.body.innerText.trim()')],
}, {
  what: 'A negative margin prints the export links over the link to the SQL',
  rules: ['text-overlap', 'blocked-control'], page: MAKERS, match: /export-links|This data as|View and edit SQL/,
  rewrite: swap(/^GET \/shop\/makers/, 'class="export-links"', '$& style="margin-top: -2.3em"'),
  shows: [looks('.export-links', 'box.top < e.previousElementSibling.getBoundingClientRect().bottom - 12')],
}];

export default {
  lamps: { start: LAMPS, faults: lamps },
  makers: { start: MAKERS, faults: makers },
};
