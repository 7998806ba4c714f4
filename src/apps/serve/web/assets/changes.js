// Sends a reviewer's changes one after another. They go on while the reviewer moves to other pages.

import { call } from "./api.js";
import { fill, h, notice } from "./dom.js";
import { prefer, preference } from "./site.js";

/** It lies outside the page, so that a failure shows wherever the reviewer has gone. */
export const failures = h("div", { class: "failures" });
export const announcements = h("p", { class: "announcement", role: "status" });

const changes = new EventTarget();
/** @type {Promise<unknown>} */
let queue = Promise.resolve();
let sent = 0;
let waiting = 0;
let announcing = 0;

addEventListener("beforeunload", (event) => waiting > 0 && event.preventDefault());

export const reviewerName = () => preference("reviewer", "");

/** The field in which a reviewer gives the name that is recorded with each change. */
export function nameField() {
  const oninput = () => prefer("reviewer", input.value.trim());
  const input = h("input", { name: "reviewer", value: reviewerName(), required: true, oninput });
  return h("label", {}, "Your name, for the record", input);
}

/** @param {string} text */
export function announce(text) {
  fill(announcements, text);
  clearTimeout(announcing);
  announcing = setTimeout(() => fill(announcements), 4000);
}

/**
 * @param {string} path
 * @param {object} change
 * @returns {Promise<any>}
 */
export function send(path, change) {
  const body = JSON.stringify({ name: reviewerName(), ...change });
  sent += 1;
  waiting += 1;
  const answer = queue.then(() => call(path, { method: "POST", body })).then((reply) => reply.json());
  queue = answer.catch(() => null).then(() => {
    waiting -= 1;
    if (waiting === 0) changes.dispatchEvent(new Event("settled"));
  });
  return answer;
}

/**
 * Shows that a change was not made, until the reviewer dismisses that.
 * @param {string} what
 * @param {Error} error
 */
export function reportFailure(what, error) {
  const failure = notice(`${what} was not saved. ${error.message}`);
  failure.append(h("button", { onclick: () => failure.remove() }, "Dismiss"));
  failures.append(failure);
}

export const allChangesMade = () => queue;

/**
 * Calls `refresh` whenever all changes have been made, or have failed.
 * @param {(isCurrent: () => boolean) => void} refresh What it fetches is out of date after a further change.
 * @param {AbortSignal} signal
 */
export function afterChanges(refresh, signal) {
  changes.addEventListener("settled", () => {
    const sentBefore = sent;
    refresh(() => sent === sentBefore);
  }, { signal });
}
