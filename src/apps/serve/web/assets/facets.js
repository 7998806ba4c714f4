import { get, query } from "./api.js";
import { fill, h, notice } from "./dom.js";
import { formatCount, formatDate, formatField, formatType } from "./format.js";
import { icon } from "./icons.js";
import { reviseSearch } from "./query_box.js";

/** @type {FacetName[]} */
const FACETS = ["custodian", "type", "status", "correspondent"];
const FEW = 6;
const MANY = 50;
// The server's limit.
const MOST = 500;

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
function choicesBut(params, filter, value) {
  return params.getAll(filter).filter((each) => each !== value);
}

/**
 * @param {string} filter
 * @param {string} value
 * @param {Event} event A change of the value's box.
 */
function choose(filter, value, event) {
  const others = choicesBut(new URLSearchParams(location.search), filter, value);
  const { checked } = /** @type {HTMLInputElement} */ (event.target);
  reviseSearch({ [filter]: checked ? [...others, value] : others });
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
        onchange: (/** @type {Event} */ event) => choose(facet, value, event),
      }),
      h("span", {}, nameValue(facet, value)), h("small", {}, formatCount(count)))),
    distinct > values.length && offerMore(values.length, formatCount(distinct - values.length)));
  /** @type {(shown: number, rest: string) => HTMLElement} */
  const offerMore = (shown, rest) => (shown < MOST
    ? h("button", { class: "more", onclick: () => showUpTo(shown < MANY ? MANY : MOST) }, `${rest} more`)
    : h("p", { class: "caption" }, `Narrow the search to see the other ${rest}.`));
  const showUpTo = (/** @type {number} */ limit) =>
    getFacets(params, signal, limit).then((all) => show(all[facet]), (error) => fill(list, notice(error)));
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
    h("a", {
      class: "chip", title: `Remove this ${filter} filter`,
      href: `/${query({ [filter]: choicesBut(params, filter, value), start: null }, params)}`,
    }, nameValue(filter, value), icon("close"))));
}
