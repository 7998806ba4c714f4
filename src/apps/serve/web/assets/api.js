// Storage belongs to one port, where a cookie would go to every port of the host. The token leaves the URL at
// once, so that a link can be passed on and no download remembers it.
const address = new URL(location.href);
const given = address.searchParams.get("token");
if (given) {
  address.searchParams.delete("token");
  history.replaceState(null, "", address);
}

/**
 * How much a token may do: 0 for nothing, 1 to read, 2 to review.
 * @param {string | null} token
 */
async function powerOf(token) {
  const answer = await fetch("/api/v1/status", { headers: { Authorization: `Bearer ${token}` } });
  if (answer.status === 401) return 0;
  return answer.ok && (await answer.json()).may_review ? 2 : 1;
}

/** All tabs share the stored token, so one from an old link, or one that may do less, must not replace it. */
export async function acceptToken() {
  const stored = localStorage.getItem("token");
  if (!given || given === stored) return;
  const [offered, held] = await Promise.all([powerOf(given), stored ? powerOf(stored) : 0]);
  if (offered > held) localStorage.setItem("token", given);
}

export class ApiError extends Error {
  /**
   * @param {number} status
   * @param {{error: string, problem?: string, column?: number, length?: number}} details
   */
  constructor(status, details) {
    super(details.error.charAt(0).toUpperCase() + details.error.slice(1));
    this.status = status;
    this.details = details;
  }
}

/**
 * @param {string} path Below /api/v1/, with any parameters.
 * @param {RequestInit} options
 */
export async function call(path, options = {}) {
  const headers = { Authorization: `Bearer ${localStorage.getItem("token")}` };
  const response = await fetch(`/api/v1/${path}`, { ...options, headers }).catch((error) => {
    if (error.name === "AbortError") throw error;
    throw new Error("The server does not answer. It may have stopped, or the tunnel to it.");
  });
  if (response.ok) return response;
  throw new ApiError(response.status, await response.json().catch(() => ({ error: response.statusText })));
}

/**
 * @param {string} path
 * @param {AbortSignal} [signal]
 * @returns {Promise<any>}
 */
export async function get(path, signal) {
  return (await call(path, { signal })).json();
}

/**
 * A query string: `params` with the changes made. Null takes a parameter away.
 * @param {Changes} changes
 * @param {URLSearchParams} [params]
 */
export function query(changes, params) {
  const changed = new URLSearchParams(params);
  for (const [name, value] of Object.entries(changes)) {
    changed.delete(name);
    for (const each of [value].flat()) if (each !== null) changed.append(name, String(each));
  }
  return `?${changed}`;
}

/** @param {number} milliseconds */
export function pause(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/**
 * Calls `step` again and again until the signal fires. A step that fails is tried again in turn,
 * and meanwhile the page says that it is out of date.
 * @param {() => Promise<void>} step
 * @param {number} seconds
 * @param {AbortSignal} [signal]
 */
export async function repeat(step, seconds, signal) {
  for (;;) {
    await pause(seconds * 1000);
    if (signal && signal.aborted) return;
    if (document.hidden) continue;
    const problem = await step().then(() => "", (error) => error.message);
    if (!signal || !signal.aborted) dispatchEvent(new CustomEvent("refreshed", { detail: problem }));
  }
}
