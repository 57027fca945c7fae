// The date as the app reads it, in a page or a worker. performance.now() is left alone, as when a laptop wakes: it must
// agree with the times that the browser gives frames and events.

const KEY = Symbol.for('uidebug.clock');

/** @param {number} ahead how many milliseconds the app's clock is to be ahead of the machine's */
export function setClock(ahead) {
  const scope = /** @type {any} */ (globalThis);
  if (!scope[KEY]) Object.defineProperty(scope, KEY, { value: install(scope) });
  scope[KEY].ahead = ahead;
}

/** @param {any} owner @param {string} name @param {(original: Function, self: any, args: any[]) => any} around */
function replace(owner, name, around) {
  const was = owner && Object.getOwnPropertyDescriptor(owner, name);
  const part = was?.get ? 'get' : 'value';
  if (was) Object.defineProperty(owner, name, { ...was, [part]: new Proxy(was[part], { apply: around }) });
}

/** @param {any} scope @returns {{ahead: number}} */
function install(scope) {
  const clock = { ahead: 0 };
  const { Date: TrueDate, Intl: intl, Temporal: temporal } = scope;
  const trueNow = TrueDate.now;
  const now = () => trueNow() + clock.ahead;

  replace(TrueDate, 'now', now);
  scope.Date = TrueDate.prototype.constructor = new Proxy(TrueDate, {
    apply: () => String(new TrueDate(now())),
    construct: (type, args, made) => Reflect.construct(type, args.length ? args : [now()], made),
  });

  /** @type {(format: Function, self: any, args: any[]) => any} */
  const formatNow = (format, self, [date = now()]) => Reflect.apply(format, self, [date]);
  replace(intl.DateTimeFormat.prototype, 'formatToParts', formatNow);
  replace(intl.DateTimeFormat.prototype, 'format', (get, self) => new Proxy(Reflect.apply(get, self, []), { apply: formatNow }));

  const instant = () => temporal.Instant.fromEpochMilliseconds(now());
  const zoned = (/** @type {any[]} */ [zone = temporal.Now.timeZoneId()]) => instant().toZonedDateTimeISO(zone);
  replace(temporal?.Now, 'instant', instant);
  replace(temporal?.Now, 'zonedDateTimeISO', (_, __, args) => zoned(args));
  for (const part of ['DateTime', 'Date', 'Time']) replace(temporal?.Now, `plain${part}ISO`, (_, __, args) => zoned(args)[`toPlain${part}`]());
  return clock;
}
