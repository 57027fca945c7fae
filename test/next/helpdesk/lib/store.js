const SUBJECTS = ['Printer jams', 'Laptop is slow', 'Badge expired', 'Chair wobbles', 'Screen flickers', 'Wifi drops', 'Mouse sticks'];
const HOURS = [9, 100, 25, 3, 40, 12, 7];

export const store = globalThis.helpdesk ??= {
  tickets: SUBJECTS.map((subject, i) => ({ id: i + 1, subject, hours: HOURS[i] })),
  nextId: SUBJECTS.length + 1,
  notes: [{ id: 1, text: 'Order toner' }, { id: 2, text: 'Call the landlord' }],
  settings: { desk: 'Front desk', limits: { daily: 20 } },
};

export const pause = (ms) => new Promise((done) => { setTimeout(done, ms); });
