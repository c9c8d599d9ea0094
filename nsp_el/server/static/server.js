// Calls to the server, and its token.

import { byId } from "./dom.js";

export const info = { types: [], hues: {}, signals: {} };
let token = "";

export async function connect(given) {
  try {
    if (given) sessionStorage.setItem("token", given);
    token = sessionStorage.getItem("token");
  } catch {
    token = given; // With no storage, it lasts until a reload.
  }
  Object.assign(info, await call("info"));
  byId("token-form").hidden = true;
}

export const link = (record, signal) => askOwnKb("link?prompts=true&explain=true", record, signal);
export const getEntity = (id) => askOwnKb(`kb/entity?${new URLSearchParams({ id })}`);
export const searchEntities = async (q) => (await askOwnKb(`kb/search?${new URLSearchParams({ q })}`)).entities;

// The server may have been started again with another KB, whose ids must not get into this page's work.
async function askOwnKb(path, body, signal) {
  const [answer, now] = await Promise.all([call(path, body, signal), call("info", undefined, signal)]);
  if (now.kb_key === info.kb_key) return answer;
  throw new Error(`The server now has another KB, ${now.kb}. Reload to use it. Your work on ${info.kb} is kept apart.`);
}

// An error's `isAboutInput` says that other input might have been served.
async function call(path, body, signal) {
  const response = await fetch(path, {
    method: body ? "POST" : "GET",
    body: body && JSON.stringify(body),
    headers: token ? { Authorization: `Bearer ${token}` } : {},
    signal,
  }).catch((error) => {
    throw signal?.aborted ? error : new Error("The server cannot be reached. Your decisions are still here.");
  });
  if (response.ok) return response.json();
  if (response.status === 401) {
    byId("token-form").hidden = false;
    byId("token").focus();
    if (token) throw new Error("That token is wrong.");
    throw Object.assign(new Error("Enter the server's token first."), { needsToken: true });
  }
  const refusal = await response.json().catch(() => ({}));
  const error = new Error(refusal.detail ?? `The server answered ${response.status}.`);
  throw Object.assign(error, { isAboutInput: [413, 422, 500].includes(response.status) });
}
