import { get, query } from "./api.js";
import { badge, fill, h, marked, notice } from "./dom.js";
import { facetLists, filterChips, getFacets, selectionIn } from "./facets.js";
import { formatCount, formatDate, formatSize, formatType } from "./format.js";
import { icon } from "./icons.js";
import { go, moveFocus, onKeys } from "./navigation.js";
import { queryProblem, reviseSearch, searchForm, syntaxHelp } from "./query_box.js";
import { pager, personIn, thumbnail, titleOf } from "./summaries.js";
import { timelineChart } from "./timeline.js";

const PAGE_SIZE = 20;
const ORDERS = [["relevance", "Best first"], ["newest", "Newest first"], ["oldest", "Oldest first"]];

/**
 * @param {URLSearchParams} params
 * @param {number} start
 * @param {number} limit
 * @param {AbortSignal} signal
 * @returns {Promise<Results>}
 */
export function getResults(params, start, limit, signal) {
  return get(`search${query({ sort: params.get("sort"), start, limit }, selectionIn(params))}`, signal);
}

/**
 * The link to an item as a hit of a search, whose number it keeps in `at`.
 * @param {Summary} item
 * @param {URLSearchParams} params
 * @param {number} at
 */
export function hitLink(item, params, at) {
  return `/item/${item.id}${query({ start: null, at }, params)}`;
}

/**
 * The link back to the page of a search that holds the hit `at`.
 * @param {URLSearchParams} params
 */
export function resultsLink(params) {
  const start = Math.floor(Number(params.get("at")) / PAGE_SIZE) * PAGE_SIZE;
  return `/${query({ at: null, start: start || null }, params)}`;
}

/**
 * @param {Results["hits"][0]} hit
 * @param {string} href
 */
function hitRow(hit, href) {
  const isMessage = hit.kind === "message";
  return h("li", {},
    h("span", { class: "kind", title: hit.kind }, icon(hit.kind)),
    h("div", {},
      h("div", { class: "headline" },
        h("a", { href, dir: "auto" }, titleOf(hit)), hit.status !== "ok" && badge(hit.status),
        hit.date && h("time", { datetime: hit.date }, formatDate(hit.date))),
      h("p", { class: "snippet", dir: "auto" }, marked(hit.snippet)),
      h("p", { class: "facts" },
        hit.by && h("span", { title: hit.by }, personIn(hit.by)),
        !isMessage && h("span", {}, `${formatType(hit.type)}, ${formatSize(hit.size)}`),
        isMessage && hit.children > 0 && h("span", {}, icon("attachment"), formatCount(hit.children)),
        hit.custodian && h("span", { title: "Custodian" }, hit.custodian),
        h("span", { class: "path", title: hit.path }, hit.path))),
    hit.thumbnails > 0 && thumbnail(hit, "small"));
}

/**
 * @param {Results} results
 * @param {URLSearchParams} params
 */
function toolbar({ total, folded }, params) {
  const unique = h("input", {
    type: "checkbox", checked: ["true", "1"].includes(params.get("unique") || ""), "data-key": "unique",
    onchange: () => reviseSearch({ unique: unique.checked ? "true" : null }),
  });
  const onchange = () => reviseSearch({ sort: order.value });
  const order = h("select", { "aria-label": "Order", "data-key": "sort", onchange },
    ORDERS.map(([value, name]) => h("option", { value, selected: params.get("sort") === value }, name)));
  return h("div", { class: "toolbar" },
    h("h1", { role: "status" }, formatCount(total, "hit")),
    folded > 0 && h("span", { class: "faint" }, `${formatCount(folded, "duplicate")} folded`),
    h("div", { class: "chips" }, filterChips(params)),
    h("label", {}, unique, "Fold duplicates"), order);
}

/**
 * @param {HTMLElement} form
 * @param {AbortSignal} signal
 */
async function startPage(form, signal) {
  /** @type {Status} */
  const { name, items = 0 } = await get("status", signal);
  return h("div", { class: "start" },
    h("h1", {}, `Search ${name}`),
    h("p", { class: "faint" },
      h("a", { href: "/?q=*&sort=newest" }, `Browse all ${formatCount(items, "item")}`)),
    form, syntaxHelp(),
    h("p", { class: "caption" }, h("kbd", {}, "/"), " search ", h("kbd", {}, "j"), h("kbd", {}, "k"),
      " next and previous item ", h("kbd", {}, "n"), h("kbd", {}, "p"), " next and previous hit in a text"));
}

/** @type {Page} */
export async function searchPage(params, signal) {
  const text = params.get("q") || "";
  const input = h("input", { name: "q", value: text, "aria-label": "Query", "data-first": !text });
  const form = searchForm(input, "Search", (q) => (q ? reviseSearch({}) : go("/")));
  if (!text) return { title: "Search", content: await startPage(form, signal) };

  const sidebar = h("aside", { class: "facets", "aria-label": "Filters" });
  const chart = h("div", { class: "chart" });
  const counting = getFacets(params, signal).then((facets) => {
    fill(sidebar, facetLists(facets, params, signal));
    const linkTo = (/** @type {string} */ date) => `/${query({ date, start: null }, params)}`;
    fill(chart, facets.timeline.bars.length > 0 && timelineChart(facets.timeline, linkTo));
  }, (error) => fill(sidebar, notice(error)));

  const start = Number(params.get("start"));
  let results;
  try {
    results = await getResults(params, start, PAGE_SIZE, signal);
  } catch (error) {
    const content = h("div", { class: "start" }, form, queryProblem(error, input), syntaxHelp());
    return { title: text, content };
  }
  // The hits do not wait long for the counts.
  await Promise.race([counting, new Promise((resolve) => setTimeout(resolve, 300))]);
  onKeys({ j: () => moveFocus(".headline a", 1), k: () => moveFocus(".headline a", -1) }, signal);

  const content = h("div", { class: "search" }, form,
    h("div", { class: "results" },
      h("div", { class: "card" }, toolbar(results, params), results.warnings.map(notice), chart,
        results.total === 0 && h("div", { class: "empty" }, h("p", {}, "Nothing matches."), syntaxHelp()),
        h("ol", { class: "hits" },
          results.hits.map((hit, at) => hitRow(hit, hitLink(hit, params, start + at))))),
      pager(params, PAGE_SIZE, results.total)),
    sidebar);
  return { title: text, content };
}
