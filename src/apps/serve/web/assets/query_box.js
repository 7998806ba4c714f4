import { ApiError, query } from "./api.js";
import { h, marked, notice } from "./dom.js";
import { formatSentence } from "./format.js";
import { icon } from "./icons.js";
import { go } from "./navigation.js";

const EXAMPLES = [
  ["price fixing", "both words"],
  ["\"price fixing\"", "the phrase"],
  ["price w/5 agree*", "within five words of each other; * is any letters"],
  ["(price OR rate) NOT draft", "either word, but not the third"],
  ["from:lee to:@example.org", "also cc:, bcc: and participant:"],
  ["subject:budget date:2001-01..2001-06", "also name:, title:, type: and size:"],
  ["family(contract~)", "whole families; ~ is any form of the word"],
];

/** What the query box holds, if the page has one. */
function typedQuery() {
  const input = document.querySelector("input[name=q]");
  return input instanceof HTMLInputElement ? input.value : null;
}

/**
 * Changes the search that was last asked for, which on a slow link is not yet the one that is shown.
 * @param {Changes} changes
 */
export function reviseSearch(changes) {
  const asked = new URLSearchParams(location.search);
  const q = (typedQuery() || "").trim() || asked.get("q");
  go(`/${query({ ...(q !== asked.get("q") && { q }), ...changes, start: null, hit: null }, asked)}`);
}

/**
 * @param {HTMLInputElement} input
 * @param {string} action
 * @param {(text: string) => void} submit
 * @param {Child[]} more
 */
export function searchForm(input, action, submit, ...more) {
  /** @param {Event} event */
  const onsubmit = (event) => {
    event.preventDefault();
    submit(input.value.trim());
  };
  Object.assign(input, { autocomplete: "off", spellcheck: false, autocapitalize: "off" });
  return h("form", { class: "search-form", role: "search", onsubmit },
    h("div", { class: "field" }, icon("search"), input, more), h("button", { class: "primary" }, action));
}

export function syntaxHelp(examples = EXAMPLES) {
  return h("dl", { class: "syntax" },
    examples.map(([example, meaning]) => [h("dt", {}, h("code", {}, example)), h("dd", {}, meaning)]));
}

/**
 * Shows the query with its fault marked, and puts the cursor there.
 * @param {unknown} error
 * @param {HTMLInputElement} input
 */
export function queryProblem(error, input) {
  if (!(error instanceof ApiError) || !error.details.column) return notice(error);
  const { column, length = 0, problem = "" } = error.details;
  const characters = [...input.value];
  const [before, fault, after] = [[0, column - 1], [column - 1, column - 1 + length], [column - 1 + length]]
    .map((range) => characters.slice(...range).join(""));
  input.setAttribute("aria-invalid", "true");
  input.setAttribute("data-first", "");
  input.setSelectionRange(before.length, before.length + fault.length);
  return h("div", { class: "notice query-problem", role: "alert" },
    h("code", {}, marked([before, fault || "\u00A0", after])),
    h("p", {}, formatSentence(problem)));
}
