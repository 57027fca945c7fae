// The Core Web Vitals of a page, and its longest tasks, from the browser's own entries.

import { native } from './causes.js';
import { closest } from './dom.js';
import { describeFlawed } from './identity.js';
import { selectorOf } from './refs.js';
import { nextPaint } from './waits.js';

/** @typedef {{value: number, what?: string, node?: object, gone?: string, script?: object}} Vital */

const MOST_TASKS = 5;
const LONG_TASK = 50;
const MOST_KEPT = 300;

/** Each interaction's time, and the event of it that took the most work.
 * The browser keeps only the very slow ones itself, and forgets an element that has gone.
 * @type {Map<number, {value: number, entry: any, target?: Element}>} */
const interactions = new Map();

/** @param {any[]} entries */
function noteEvents(entries) {
  for (const entry of entries.filter((e) => e.interactionId)) {
    const known = interactions.get(entry.interactionId);
    const work = (/** @type {any} */ e) => e.processingEnd - e.processingStart;
    const busiest = known && work(known.entry) > work(entry) ? known.entry : entry;
    interactions.set(entry.interactionId, { value: Math.max(entry.duration, known?.value ?? 0), entry: busiest, target: known?.target ?? entry.target });
  }
  if (interactions.size > MOST_KEPT) interactions.delete(slowestFirst().at(-1)?.entry.interactionId);
}

function slowestFirst() {
  return [...interactions.values()].sort((a, b) => b.value - a.value);
}

const events = new PerformanceObserver((list) => noteEvents(list.getEntries()));

export function watchVitals() {
  if (window === top) events.observe(/** @type {any} */ ({ type: 'event', durationThreshold: 16, buffered: true }));
}

/** @param {string} type @returns {any[]} */
function past(type) {
  const observer = new PerformanceObserver(() => {});
  observer.observe({ type, buffered: true });
  const entries = observer.takeRecords();
  observer.disconnect();
  return entries;
}

/** @param {Node | null | undefined} node @returns {{node?: object, gone?: string}} */
function owner(node) {
  const el = node && closest(node, () => true);
  if (!el) return {};
  return el.isConnected ? { node: describeFlawed(el) } : { gone: selectorOf(el) };
}

/** @returns {Vital | undefined} */
function largestPaint() {
  const entry = past('largest-contentful-paint').at(-1);
  return entry && { value: entry.startTime, what: /^http/.test(entry.url) ? entry.url : '', ...owner(entry.element) };
}

/** Shifts are one burst while they are under a second apart, for five seconds at most. @returns {Vital} */
function worstShifts() {
  /** @type {any[][]} */
  const bursts = [];
  for (const shift of past('layout-shift').filter((entry) => !entry.hadRecentInput)) {
    const last = bursts.at(-1);
    if (last && shift.startTime - last.at(-1).startTime < 1000 && shift.startTime - last[0].startTime < 5000) last.push(shift);
    else bursts.push([shift]);
  }
  const sum = (/** @type {any[]} */ burst) => burst.reduce((total, shift) => total + shift.value, 0);
  const [worst = []] = bursts.sort((a, b) => sum(b) - sum(a));
  const [largest] = worst.toSorted((a, b) => b.value - a.value);
  /** @type {Node[]} */
  const moved = (largest?.sources ?? []).flatMap((/** @type {any} */ source) => source.node ?? []);
  return { value: sum(worst), ...owner(moved.find((node) => node !== document.body) ?? moved[0]) };
}

/** @typedef {{value: number, what: string, script?: any, request?: string}} Task */

/** When our own long calls ran. The browser names no script for those.
 * @type {{began: number, took: number}[]} */
let ownCalls = [];

/** @param {number} began */
export function noteOwnCall(began) {
  const took = native.now() - began;
  if (took > LONG_TASK / 5) ownCalls = [...ownCalls.slice(-MOST_KEPT), { began, took }];
}

/** @param {any} frame @returns {Task[]} its long scripts, or else the longest if they are long together */
function scriptsOf(frame) {
  const isOurs = (/** @type {any} */ script) => script.sourceURL.startsWith('uidebug:') && !script.invokerType.endsWith('-promise');
  /** @type {Task[]} */
  const all = frame.scripts.filter((/** @type {any} */ script) => !isOurs(script)).map((/** @type {any} */ script) => (
    { script, value: script.duration - script.pauseDuration, what: script.invoker }));
  const total = all.reduce((sum, task) => sum + task.value, 0);
  const long = all.sort((a, b) => b.value - a.value).filter((task) => task.value >= LONG_TASK);
  return long.length || total < LONG_TASK ? long : [{ ...all[0], value: total }];
}

/** The browser names no script for what follows an `await` either, so that is put down to the answer that had just come.
 * @param {any} frame @returns {Task[]} */
function restOf(frame) {
  const end = frame.startTime + frame.duration;
  const ours = ownCalls.filter(({ began }) => began >= frame.startTime - 1 && began < end).reduce((sum, call) => sum + call.took, 0);
  const named = frame.scripts.reduce((/** @type {number} */ sum, /** @type {any} */ script) => sum + script.duration, 0);
  const layout = frame.styleAndLayoutStart ? end - frame.styleAndLayoutStart : 0;
  const value = Math.min(frame.duration - layout, frame.blockingDuration + LONG_TASK) - named - ours;
  const answer = /** @type {PerformanceResourceTiming[]} */ (performance.getEntriesByType('resource'))
    .findLast((r) => /fetch|xmlhttprequest/.test(r.initiatorType) && r.responseEnd < end - value + LONG_TASK && r.responseEnd > frame.startTime - 500);
  return [
    ...(frame.blockingDuration && value >= LONG_TASK ? [{ value, what: answer ? 'after the answer to' : 'the browser names no script', request: answer?.name }] : []),
    ...(layout >= LONG_TASK ? [{ value: layout, what: 'style and layout' }] : []),
  ];
}

/** @returns {Task[]} */
function longTasks() {
  return past('long-animation-frame').flatMap((frame) => [...scriptsOf(frame), ...restOf(frame)]).sort((a, b) => b.value - a.value);
}

/** The browser counts from the start of a script, and does not say which of a page's own it is.
 * @param {any} script @returns {object | undefined} */
function placeOf({ sourceURL: url, sourceFunctionName: name, sourceCharPosition: offset, invokerType }) {
  if (!/^(http|file|webpack)/.test(url) || offset < 0) return undefined;
  if (url.split('#')[0] !== performance.getEntriesByType('navigation')[0]?.name.split('#')[0] && url !== location.href) return { url, function: name, offset };
  const begins = (/** @type {string} */ text) => (invokerType.endsWith('-script') ? offset === 0 : /^(async\b|function\b|\(|[\w$]+\s*=>)/.test(text.slice(offset, offset + 100)) && offset > 0);
  const fits = [...document.scripts].filter((el) => !el.src && !/json|importmap/.test(el.type)).map((el) => el.text).filter(begins);
  const [inline, ...others] = fits.length > 1 && name ? fits.filter((text) => text.slice(Math.max(0, offset - 100), offset).includes(name)) : fits;
  return inline && !others.length ? { url, function: name, offset, inline } : undefined;
}

/** @param {any} entry @param {any} script @returns {boolean} */
function ranFor(entry, script) {
  return Boolean(script) && script.startTime < entry.startTime + entry.duration && script.startTime + script.duration > entry.processingStart;
}

/** @param {Task[]} tasks @returns {Vital | undefined} */
function slowestResponse(tasks) {
  // One interaction in fifty is let off, as the measure is defined.
  const count = /** @type {any} */ (performance).interactionCount ?? interactions.size;
  const all = slowestFirst();
  const [first] = past('first-input');
  const { value, entry, target } = all[Math.min(all.length - 1, Math.floor(count / 50))] ?? { value: first?.duration, entry: first, target: first?.target };
  const task = entry && tasks.find(({ script }) => ranFor(entry, script));
  return entry && { value, what: entry.name, ...owner(target), script: task && placeOf(task.script) };
}

export async function vitals() {
  // An entry comes once its frame has been shown.
  await nextPaint();
  await new Promise((done) => native.setTimeout(done, 50));
  noteEvents(events.takeRecords());
  const tasks = longTasks();
  return {
    lcp: largestPaint(), cls: worstShifts(), inp: slowestResponse(tasks), taskCount: tasks.length,
    tasks: tasks.slice(0, MOST_TASKS).map(({ script, ...task }) => ({
      ...task, script: script && placeOf(script),
      ...owner(slowestFirst().find(({ entry }) => ranFor(entry, script))?.target),
    })),
  };
}
