// Calls to the public API, with the access token renewed as it expires.

import { forgetTokens, keepTokens, tokens } from "./session.js";
import { delay } from "./timing.js";

export class ApiError extends Error {
  constructor(status, detail) {
    super(detail);
    this.status = status;
  }
}

export const unreachable = () =>
  new ApiError(0, "The server did not answer. Check the connection and try again.");

export function address(path, query = {}) {
  const given = Object.entries(query).filter(([, value]) => value != null && value !== "");
  return given.length ? `${path}?${new URLSearchParams(given)}` : path;
}

async function send(url, options) {
  const response = await fetch(url, options).catch(() => Promise.reject(unreachable()));
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({}));
  throw new ApiError(response.status, problem.detail ?? `The server answered ${response.status}.`);
}

const parsed = (response) =>
  response.status === 204 ? null : response.json().catch(() => Promise.reject(unreachable()));

export const auth = (action, body) =>
  send(`/api/auth/${action}`, { method: "POST", body: JSON.stringify(body) }).then(parsed);

let renewal = null;

async function renew(stale) {
  const replaced = () => tokens()?.refresh_token !== stale.refresh_token;
  if (replaced()) return;
  try {
    const fresh = await auth("refresh", { refresh_token: stale.refresh_token });
    if (!replaced()) keepTokens(fresh, stale.signIn);
  } catch (error) {
    if (error.status !== 401) throw error;
    // A refresh token works once. If another tab won the race for it, the new pair is about to be stored.
    for (let turn = 0; turn < 30 && !replaced(); turn++) await delay(100);
    if (!replaced()) forgetTokens();
  }
}

/** Gives `attempt` an Authorization header, and a renewed one if that is refused. */
export async function authorized(attempt) {
  const used = tokens();
  try {
    return await attempt(`Bearer ${used?.access_token}`);
  } catch (error) {
    if (error.status !== 401 || !used) throw error;
    await (renewal ??= renew(used).finally(() => (renewal = null)));
    if (!tokens()) throw error;
    return attempt(`Bearer ${tokens().access_token}`);
  }
}

export const request = (url, options = {}) =>
  authorized((Authorization) => send(url, { ...options, headers: { ...options.headers, Authorization } }));

export const get = (path, query) => request(address(path, query)).then(parsed);

export const post = (path, body = {}, headers = {}) =>
  request(path, { method: "POST", body: JSON.stringify(body), headers }).then(parsed);

export const remove = (path) => request(path, { method: "DELETE" });

export async function all(path, query) {
  const items = [];
  let cursor;
  do {
    const page = await get(path, { ...query, limit: 1000, cursor });
    items.push(...page.items);
    cursor = page.next;
  } while (cursor);
  return items;
}
