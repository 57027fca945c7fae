export const store = globalThis.library ??= {
  books: [['Dune', 412], ['Emma', 90], ['Ulysses', 1040], ['Beloved', 75]].map(([title, pages], i) => ({ id: i + 1, title, pages })),
  desk: { loans: { open: 2 } },
};
