import { get, query } from "./api.js";
import { fill, h, marked, notice } from "./dom.js";
import { formatCount } from "./format.js";
import { go, moveFocus, onKeys } from "./navigation.js";
import { searchForm, syntaxHelp } from "./query_box.js";
import { pager } from "./summaries.js";

const PAGE_SIZE = 50;
const FORMS = [
  ["ann@example.org", "that address, in any case and with any +tag"],
  ["ann*", "addresses that start so"],
  ["@example.org", "addresses at that domain"],
  ["@*.example.org", "those at that domain and below it"],
];

/** @param {string} text */
function lookUp(text) {
  go(text ? `/addresses${query({ pattern: text })}` : "/addresses");
}

/**
 * The pattern that a text stands for. One without an @ is a domain that the index has, or else the start
 * of an address.
 * @param {string} text
 * @param {AbortSignal} signal
 */
async function patternOf(text, signal) {
  const bare = text.replace(/^.*<([^<>]+)>$/, "$1").replace(/^mailto:/i, "");
  if (!bare || /[@*]/.test(bare)) return bare;
  if (!bare.includes(".")) return `${bare}*`;
  const domain = `@*.${bare}`;
  const asked = get(`records${query({ pattern: domain, limit: 1 })}`, signal);
  return asked.then(({ total }) => (total > 0 ? domain : `${bare}*`), () => `${bare}*`);
}

/**
 * The list of a combo box, which follows what is typed.
 * @param {HTMLInputElement} input
 */
function completions(input) {
  const list = h("ul", { id: "completions", role: "listbox", "aria-label": "Addresses", hidden: true });
  let asking = new AbortController();
  /** @type {Counted[]} */
  let offered = [];
  let chosen = -1;

  /** @param {Counted[]} values */
  function offer(values, choice = -1) {
    [offered, chosen] = [values, choice];
    fill(list, values.map(({ value, count, at_least: atLeast }, at) => h("li", {
      id: `completion${at}`, role: "option", "aria-selected": String(at === chosen),
      onmousedown: () => lookUp(value),
    }, h("span", {}, value), h("small", {}, formatCount(count), atLeast && "+"))));
    list.hidden = values.length === 0;
    input.setAttribute("aria-expanded", String(!list.hidden));
    input.setAttribute("aria-activedescendant", chosen < 0 ? "" : `completion${chosen}`);
  }

  input.oninput = () => {
    asking.abort();
    asking = new AbortController();
    const prefix = input.value.trim();
    const answer = prefix ? get(`addresses${query({ prefix })}`, asking.signal) : Promise.reject();
    answer.then(({ values }) => offer(values), () => offer([]));
  };
  input.onblur = () => offer([]);
  input.onkeydown = (event) => {
    const step = Number(event.key === "ArrowDown") - Number(event.key === "ArrowUp");
    if (event.key === "Escape") offer([]);
    if (step === 0 || offered.length === 0) return;
    event.preventDefault();
    asking.abort();
    offer(offered, (Math.max(chosen, -step) + step + offered.length) % offered.length);
    input.value = offered[chosen].value;
  };
  return list;
}

/** @param {AddressRecord[]} records */
function recordGroups(records) {
  return records.map((record, at) => [
    (at === 0 || records[at - 1].id !== record.id) && h("div", { class: "record-source" },
      h("a", { href: `/item/${record.id}${query({ q: `address:"${record.address}"` })}` }, record.path),
      h("small", {}, record.custodian)),
    h("div", { class: "record" }, h("small", {}, formatCount(record.number)),
      h("code", {}, marked(record.record))),
  ]);
}

/** @type {Page} */
export async function addressesPage(params, signal) {
  const pattern = await patternOf(params.get("pattern") || "", signal);
  const input = h("input", {
    value: pattern, "aria-label": "Address", role: "combobox", "aria-controls": "completions",
    "aria-expanded": "false", "data-first": !pattern,
  });
  const form = searchForm(input, "Look up", lookUp, completions(input));
  const help = syntaxHelp(FORMS);
  if (!pattern) {
    const lead = h("p", { class: "faint" }, "Every line or record that holds it, in any file");
    const content = h("div", { class: "start" }, h("h1", {}, "Look up an address"), lead, form, help);
    return { title: "Addresses", content };
  }

  onKeys({ j: () => moveFocus(".record-source a", 1), k: () => moveFocus(".record-source a", -1) }, signal);
  const asked = query({ pattern, start: params.get("start"), limit: PAGE_SIZE });
  const answer = get(`records${asked}`, signal);
  const found = await answer.then(({ total, records, kept_domains: kept }) => [
    kept.length > 0 && notice(`This index keeps only the addresses at ${kept.join(", ")}.`),
    h("div", { class: "card records" },
      h("div", { class: "toolbar" }, h("h1", { "aria-live": "polite" }, formatCount(total, "record")),
        total > 0 && h("a", { href: `/${query({ q: `address:${pattern}` })}` }, "Search these items")),
      recordGroups(records)),
    pager(params, PAGE_SIZE, total),
  ], (error) => [h("h1", {}, "Look up an address"), notice(error), help]);
  return { title: pattern, content: h("div", { class: "stack narrow" }, form, found) };
}
