import { get, pause, query } from "./api.js";
import { afterChanges } from "./changes.js";
import { download, workButton } from "./controls.js";
import { badge, fill, h, marked, notice } from "./dom.js";
import { filterChips, filterPanel, selectionIn } from "./facets.js";
import { formatCount, formatDate, formatSize, formatType } from "./format.js";
import { icon } from "./icons.js";
import { go, keyInUse, moveFocus, onKeys } from "./navigation.js";
import { queryProblem, reviseSearch, searchForm, syntaxHelp } from "./query_box.js";
import { openSaveDialog, savedSearchesCard } from "./saved_searches.js";
import { site } from "./site.js";
import { pager, personIn, thumbnail, titleOf } from "./summaries.js";
import { getTags, onTagKeys, openTagDialog, tagChips } from "./tagging.js";
import { timelineChart } from "./timeline.js";

const PAGE_SIZE = 20;
const ORDERS = [["relevance", "Best first"], ["newest", "Newest first"], ["oldest", "Oldest first"]];
const QUEUE_ORDERS = [["predicted", "Likeliest first"], ...ORDERS];
/** How long the hits wait for their counts, so that the page mostly appears at once. */
const PATIENCE_MILLISECONDS = 30;
const KEYS = [["/", "search"], ["j k", "next and previous item"], ["n p", "next and previous hit in a text"]];
const REVIEW_KEYS = [["t f a", "tag an item, its family or all hits"], ["c", "note"], ["1–9", "set a tag"]];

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
  return `/item/${item.id}${query({ start: null, hit: null, at }, params)}`;
}

/**
 * The link back to a hit in its list.
 * @param {URLSearchParams} params
 * @param {number} at
 * @param {string} hit Its id.
 */
export function resultsLink(params, at, hit) {
  return `/${query({ at: null, start: Math.floor(at / PAGE_SIZE) * PAGE_SIZE || null, hit }, params)}`;
}

/**
 * @param {Results["hits"][0]} hit
 * @param {string} href
 * @param {boolean} isFirst Whether it gets the focus.
 */
function hitRow(hit, href, isFirst) {
  const isMessage = hit.kind === "message";
  return h("li", {},
    h("span", { class: "kind", title: hit.kind }, icon(hit.kind)),
    h("div", {},
      h("div", { class: "headline" },
        h("a", { href, dir: "auto", "data-key": hit.id, "data-first": isFirst }, titleOf(hit)),
        hit.status !== "ok" && badge(hit.status),
        hit.date && h("time", { datetime: hit.date }, formatDate(hit.date))),
      h("p", { class: "snippet", dir: "auto" }, marked(hit.snippet)),
      h("p", { class: "facts" },
        hit.by && h("span", { title: hit.by }, personIn(hit.by)),
        !isMessage && h("span", {}, `${formatType(hit.type)}, ${formatSize(hit.size)}`),
        isMessage && hit.children > 0 && h("span", {}, icon("attachment"), formatCount(hit.children)),
        hit.custodian && h("span", { title: "Custodian" }, hit.custodian),
        h("span", { class: "path", title: hit.path }, hit.path)),
      h("p", { class: "chips" }, tagChips(hit.tags))),
    hit.thumbnails > 0 && thumbnail(hit));
}

/**
 * @param {number} total
 * @param {URLSearchParams} params
 * @param {HTMLElement} problems
 */
function actions(total, params, problems) {
  const selection = selectionIn(params);
  const ordered = query({ sort: params.get("sort") }, selection);
  const tagAll = () => openTagDialog({ hits: { selection, total } }, "hits");
  return [
    total > 0 && site.mayReview && h("button", { onclick: tagAll }, "Tag all"),
    site.mayReview && h("button", { onclick: () => openSaveDialog(new URLSearchParams(ordered)) }, "Save"),
    total > 0 && workButton({ id: "csv" }, [icon("download"), "CSV"], problems,
      () => download(`hits.csv${ordered}`)),
  ];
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
    (params.has("yes") ? QUEUE_ORDERS : ORDERS).map(([value, name]) =>
      h("option", { value, selected: (params.get("sort") || "relevance") === value }, name)));
  const problems = h("div");
  return [h("div", { class: "toolbar" },
    h("h1", { "aria-live": "polite" }, formatCount(total, "hit")),
    folded > 0 && h("span", { class: "faint" }, `${formatCount(folded, "duplicate")} folded`),
    h("label", {}, unique, "Fold duplicates"), order, actions(total, params, problems)), problems];
}

/** @param {URLSearchParams} params */
function choices(params) {
  const queue = params.has("yes") && h("a", {
    class: "chip", title: "Leave the queue",
    href: `/${query({ yes: null, no: null, sort: null, start: null }, params)}`,
  }, `Neither ${params.get("yes")} nor ${params.get("no")}`, icon("close"));
  return h("div", { class: "chips choices" }, queue, filterChips(params));
}

/**
 * @param {HTMLElement} form
 * @param {AbortSignal} signal
 */
async function startPage(form, signal) {
  /** @type {[Status, HTMLElement]} */
  const [status, searches] = await Promise.all([get("status", signal), savedSearchesCard(signal)]);
  const { name, items = 0 } = status;
  return h("div", { class: "start" },
    h("h1", {}, `Search ${name}`),
    h("p", { class: "faint" },
      h("a", { href: "/?q=*&sort=newest" }, `Browse all ${formatCount(items, "item")}`)),
    form, searches, syntaxHelp(),
    h("p", { class: "caption keys" }, KEYS.concat(site.mayReview ? REVIEW_KEYS : []).map(([keys, effect]) =>
      h("span", {}, keys.split(" ").map((key) => h("kbd", {}, key)), effect))));
}

/**
 * Tagging changes the rows' tags, but not the rows: the reviewer would lose their place.
 * @param {Results} results
 * @param {URLSearchParams} params
 * @param {string | null} returningFrom The id of a hit.
 * @param {AbortSignal} signal
 */
function hitList({ hits, total }, params, returningFrom, signal) {
  const start = Number(params.get("start"));
  const rows = hits.map((hit, at) => hitRow(hit, hitLink(hit, params, start + at), hit.id === returningFrom));
  const items = hits.map((hit) => ({ id: hit.id, title: titleOf(hit), tags: hit.tags }));
  onKeys({ j: () => moveFocus(".headline a", 1), k: () => moveFocus(".headline a", -1) }, signal);
  onTagKeys(() => ({
    item: items.find(({ id }) => id === keyInUse()), hits: { selection: selectionIn(params), total },
  }), signal);
  afterChanges(async (isCurrent) => {
    const found = await get(`tags${query({ id: items.map(({ id }) => id) })}`, signal).catch(() => null);
    if (!found || !isCurrent()) return;
    items.forEach((item, at) => {
      item.tags = found.items[item.id];
      fill(/** @type {Element} */ (rows[at].querySelector(".chips")), tagChips(item.tags));
    });
  }, signal);
  return h("ol", { class: "hits" }, rows);
}

/** @type {Page} */
export async function searchPage(params, signal) {
  const text = params.get("q") || "";
  const input = h("input", { name: "q", value: text, "aria-label": "Query", "data-first": !text });
  const form = searchForm(input, "Search", (q) => (q ? reviseSearch({}) : go("/")));
  if (!text) return { title: "Search", content: await startPage(form, signal) };

  const returningFrom = params.get("hit");
  params.delete("hit");
  const answer = getResults(params, Number(params.get("start")), PAGE_SIZE, signal);
  const chart = h("div", { class: "chart" });
  const linkTo = (/** @type {string} */ familydate) => `/${query({ familydate, start: null }, params)}`;
  const filters = filterPanel(params, (timeline) => fill(chart, timelineChart(timeline, linkTo)), signal);
  if (site.mayReview) getTags().catch(console.warn);

  /** @type {Results | import("./api.js").ApiError} */
  const results = await answer.catch((error) => error);
  if (results instanceof Error && results.details && results.details.column) {
    const content = h("div", { class: "start" }, h("h1", {}, "Search"), form, queryProblem(results, input),
      syntaxHelp());
    return { title: text, content };
  }
  await Promise.race([filters.counting, pause(PATIENCE_MILLISECONDS)]);
  // After any other error the filters stay, as one of them may be its cause.
  const found = results instanceof Error
    ? h("div", { class: "card" }, h("div", { class: "toolbar" }, h("h1", {}, "No search")), choices(params),
      notice(results))
    : [h("div", { class: "card" }, toolbar(results, params), choices(params), results.warnings.map(notice),
      results.total > 0 ? chart : h("div", { class: "empty" }, h("p", {}, "Nothing matches."), syntaxHelp()),
      hitList(results, params, returningFrom, signal)), pager(params, PAGE_SIZE, results.total)];
  const content = () =>
    h("div", { class: "search" }, form, filters.take(), h("div", { class: "results" }, found));
  return { title: text, content };
}
