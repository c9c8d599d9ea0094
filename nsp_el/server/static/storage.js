// What outlasts a reload: the texts in IndexedDB, one record each, and the forms in the tab's own storage.
//
// Each KB has its own texts, since one address may serve several in turn.
// A write that fails leaves all else as it was saved, and is tried again with the next.

import { byId } from "./dom.js";
import { getEntity, info } from "./server.js";

const otherTabs = new BroadcastChannel("nsp-el");
const unsaved = new Map(); // a text's words → the text, or undefined once it is removed
const failing = new Set();

const database = new Promise((resolve, reject) => {
  const opening = indexedDB.open("nsp-el", 1);
  opening.onupgradeneeded = () => opening.result.createObjectStore("texts", { keyPath: "text" });
  opening.onsuccess = () => resolve(opening.result);
  opening.onerror = () => reject(opening.error);
});

async function transact(mode, use) {
  const transaction = (await database).transaction("texts", mode);
  const request = use(transaction.objectStore("texts"));
  await new Promise((resolve, reject) => Object.assign(transaction, { oncomplete: resolve, onabort: reject }));
  return request?.result;
}

async function attempt(what, action) {
  try {
    const result = await action();
    failing.delete(what);
    return result;
  } catch {
    failing.add(what);
  } finally {
    byId("unsaved").hidden = failing.size === 0;
  }
}

const keyOf = (words) => `${info.kb_key}\n${words}`;

export async function loadTexts() {
  const records = (await attempt("texts", () => transact("readonly", (store) => store.getAll()))) ?? [];
  const own = records.filter((record) => record.kb === info.kb_key).map((record) => record.saved);
  const unclaimed = records.filter((record) => !record.kb && !own.some((text) => text.text === record.text));
  return [...own, ...(await claim(unclaimed))];
}

// Texts that were saved with no word of their KB go to the first that has their entities.
async function claim(texts) {
  const claimed = [];
  for (const text of texts) {
    const candidate = text.mentions.flatMap((mention) => mention.candidates)[0];
    const entity = candidate && (await getEntity(candidate.entity_id).catch(() => null));
    if (entity?.name !== candidate?.name) continue;
    claimed.push(text);
    await saveText(text.text, text);
    if (isSaved()) await attempt("texts", () => transact("readwrite", (store) => store.delete(text.text)));
  }
  return claimed;
}

export function saveText(words, text) {
  unsaved.set(words, text);
  otherTabs.postMessage([info.kb_key, words, text]);
  const batch = [...unsaved];
  const write = (store, [key, saved]) =>
    saved ? store.put({ text: keyOf(key), kb: info.kb_key, saved }) : store.delete(keyOf(key));
  return attempt("texts", async () => {
    await transact("readwrite", (store) => batch.forEach((pair) => write(store, pair)));
    for (const [key, one] of batch) if (unsaved.get(key) === one) unsaved.delete(key);
  });
}

export const isSaved = () => unsaved.size === 0;

// Tabs share the database, so each hears of the others' changes rather than writing over them.
export function onChangeElsewhere(listener) {
  otherTabs.onmessage = ({ data: [kb, ...change] }) => kb === info.kb_key && listener(...change);
}

export function keepField(field) {
  const property = field.type === "checkbox" ? "checked" : "value";
  const keep = () => attempt(field.id, () => sessionStorage.setItem(field.id, JSON.stringify(field[property])));
  field[property] = recall(field.id) ?? field[property];
  field.addEventListener("input", keep);
}

function recall(key) {
  try {
    return JSON.parse(sessionStorage.getItem(key));
  } catch {
    return null;
  }
}
