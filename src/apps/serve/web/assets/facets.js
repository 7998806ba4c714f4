import { get, query } from "./api.js";
import { fill, h, notice } from "./dom.js";
import { formatCount, formatDate, formatField, formatType } from "./format.js";
import { icon } from "./icons.js";
import { go } from "./navigation.js";

/** @type {FacetName[]} */
const FACETS = ["custodian", "type", "status", "correspondent"];
const FEW = 6;
const MANY = 50;

/**
 * The parameters that decide which items are hits.
 * @param {URLSearchParams} params
 */
export function selectionIn(params) {
  const names = ["q", "syntax", "unique", "date", ...FACETS];
  return new URLSearchParams([...params].filter(([name]) => names.includes(name)));
}

/**
 * @param {URLSearchParams} params
 * @param {AbortSignal} signal
 * @returns {Promise<Facets>}
 */
export function getFacets(params, signal, limit = FEW) {
  return get(`facets${query({ limit }, selectionIn(params))}`, signal);
}

/**
 * @param {string} filter
 * @param {string} value
 */
function nameValue(filter, value) {
  if (filter === "type") return formatType(value);
  if (filter === "status") return value === "ok" ? "OK" : formatField(value);
  if (filter !== "date") return value || `No ${filter}`;
  return value === "none" ? "No date" : [...new Set(value.split(".."))].map(formatDate).join(" – ");
}

/**
 * @param {URLSearchParams} params
 * @param {string} filter
 * @param {string} value
 */
function toggled(params, filter, value) {
  const chosen = params.getAll(filter);
  const values = chosen.includes(value) ? chosen.filter((each) => each !== value) : [...chosen, value];
  return `/${query({ [filter]: values, start: null }, params)}`;
}

/**
 * @param {FacetName} facet
 * @param {Listing<Counted>} counts
 * @param {URLSearchParams} params
 * @param {AbortSignal} signal
 */
function facetList(facet, counts, params, signal) {
  const list = h("div");
  /** @param {Listing<Counted>} listing */
  const show = ({ values, distinct }) => fill(list,
    values.map(({ value, count }) => h("label", { title: value },
      h("input", {
        type: "checkbox", checked: params.getAll(facet).includes(value), "data-key": `${facet}=${value}`,
        onchange: () => go(toggled(params, facet, value)),
      }),
      h("span", {}, nameValue(facet, value)), h("small", {}, formatCount(count)))),
    distinct > values.length && h(values.length < MANY ? "button" : "p", { class: "more", onclick: showMore },
      `${formatCount(distinct - values.length)} more`));
  const showMore = () =>
    getFacets(params, signal, MANY).then((all) => show(all[facet]), (error) => fill(list, notice(error)));
  show(counts);
  return counts.values.length > 0 &&
    h("fieldset", { name: facet }, h("legend", {}, formatField(facet)), list);
}

/**
 * @param {Facets} facets
 * @param {URLSearchParams} params
 * @param {AbortSignal} signal
 */
export function facetLists(facets, params, signal) {
  return FACETS.map((facet) => facetList(facet, facets[facet], params, signal));
}

/** @param {URLSearchParams} params */
export function filterChips(params) {
  return ["date", ...FACETS].flatMap((filter) => params.getAll(filter).map((value) =>
    h("a", { class: "chip", href: toggled(params, filter, value), title: `Remove this ${filter} filter` },
      nameValue(filter, value), icon("close"))));
}
