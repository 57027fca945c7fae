// A copy of what an origin has stored, and putting it back. Databases hold values that cannot leave the page, so their
// copy is a database too, which the app is not told of.

import { intercept, native } from './causes.js';
import { Refusal } from './refs.js';

const KEPT_DATABASE = 'uidebug.kept';

/** @typedef {{name: string, keyPath: any, autoIncrement: boolean, indexes: any[], keys: IDBValidKey[], values: unknown[]}} StoreCopy */
/** @typedef {{name: string, version: number, stores: StoreCopy[]}} DatabaseCopy */
/** @typedef {{Local: [string, string][], Session: [string, string][], Databases: boolean}} Kept */

const listDatabases = globalThis.IDBFactory?.prototype.databases;

/** @template T @param {IDBRequest<T>} request @returns {Promise<T>} */
function resultOf(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
    request.addEventListener('blocked', () => native.setTimeout(() => reject(new Error('another tab has the database open')), 2000));
  });
}

/** @param {IDBDatabase} db @param {(transaction: IDBTransaction) => void} write @returns {Promise<void>} */
function commit(db, write) {
  return new Promise((resolve, reject) => {
    const transaction = db.transaction([...db.objectStoreNames], 'readwrite');
    transaction.oncomplete = () => resolve();
    transaction.onabort = () => reject(transaction.error);
    write(transaction);
  });
}

/** @returns {Promise<IDBDatabaseInfo[]>} */
async function appDatabases() {
  return (await listDatabases.call(indexedDB)).filter(({ name }) => name !== KEPT_DATABASE);
}

/** @returns {Promise<IDBDatabase>} */
function openKept() {
  const request = indexedDB.open(KEPT_DATABASE);
  request.onupgradeneeded = () => request.result.createObjectStore('copy');
  return resultOf(request);
}

/** @param {string} name @returns {Promise<DatabaseCopy>} */
async function copyDatabase(name) {
  const db = await resultOf(indexedDB.open(name));
  const names = [...db.objectStoreNames];
  const transaction = names.length ? db.transaction(names) : undefined;
  const stores = await Promise.all(names.map(async (storeName) => {
    const store = /** @type {IDBTransaction} */ (transaction).objectStore(storeName);
    const indexes = [...store.indexNames].map((i) => store.index(i)).map((i) => [i.name, i.keyPath, { unique: i.unique, multiEntry: i.multiEntry }]);
    const [keys, values] = await Promise.all([resultOf(store.getAllKeys()), resultOf(store.getAll())]);
    return { name: storeName, keyPath: store.keyPath, autoIncrement: store.autoIncrement, indexes, keys, values };
  }));
  db.close();
  return { name, version: db.version, stores };
}

/** @param {DatabaseCopy} copy */
async function refillDatabase({ name, version, stores }) {
  const request = indexedDB.open(name, version);
  request.onupgradeneeded = () => {
    for (const { name: storeName, keyPath, autoIncrement, indexes } of stores) {
      const store = request.result.createObjectStore(storeName, { keyPath, autoIncrement });
      for (const [indexName, indexPath, options] of indexes) store.createIndex(indexName, indexPath, options);
    }
  };
  const db = await resultOf(request);
  if (stores.length) {
    await commit(db, (transaction) => {
      for (const { name: storeName, keyPath, keys, values } of stores) {
        const store = transaction.objectStore(storeName);
        store.clear();
        values.forEach((value, i) => store.put(value, keyPath === null ? keys[i] : undefined));
      }
    });
  }
  db.close();
}

/** @returns {Promise<Kept>} */
export async function keepStorage() {
  const entries = (/** @type {Storage} */ area) => Object.entries(area).map(([key, value]) => /** @type {[string, string]} */ ([key, value]));
  const kept = { Local: entries(localStorage), Session: entries(sessionStorage), Databases: false };
  const copies = await Promise.all((await appDatabases()).map(({ name }) => copyDatabase(name ?? '')));
  if (!copies.length) return kept;
  const db = await openKept();
  await commit(db, (transaction) => transaction.objectStore('copy').put(copies, 'all'));
  db.close();
  return { ...kept, Databases: true };
}

/** @param {Kept} kept */
export async function revertStorage({ Local, Session, Databases }) {
  window.name = '';
  for (const [area, entries] of /** @type {const} */ ([[localStorage, Local], [sessionStorage, Session]])) {
    const was = new Map(entries);
    for (const key of Object.keys(area)) if (!was.has(key)) area.removeItem(key);
    for (const [key, value] of was) area.setItem(key, value);
  }
  /** @type {DatabaseCopy[]} */
  let copies = [];
  if (Databases) {
    const db = await openKept();
    copies = await resultOf(db.transaction('copy').objectStore('copy').get('all'));
    db.close();
    if (!copies) throw new Refusal('invalid', 'the app removed the copy of its databases');
  }
  for (const { name, version } of await appDatabases()) {
    if (!copies.some((copy) => copy.name === name && copy.version === version)) await resultOf(indexedDB.deleteDatabase(name ?? ''));
  }
  for (const copy of copies) await refillDatabase(copy);
  if (Databases) await resultOf(indexedDB.deleteDatabase(KEPT_DATABASE));
}

export function hideKeptDatabase() {
  intercept(globalThis.IDBFactory?.prototype, 'databases', async (list) => (await list()).filter((/** @type {IDBDatabaseInfo} */ { name }) => name !== KEPT_DATABASE));
}
