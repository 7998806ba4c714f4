import { badge, card, h, linkOrText, meter } from "./dom.js";
import { formatCount, formatField, formatSize, formatType } from "./format.js";
import { timelineChart } from "./timeline.js";
import { treemap } from "./treemap.js";

/**
 * A report in a file has none of these.
 * @typedef {object} Links
 * @property {(filters: Changes) => string} search
 * @property {(id: string) => string} item
 * @property {(domain: string) => string} domain
 */

const ROWS_AT_FIRST = 10;
/** The server gathers reasons under this when there are too many. */
const OTHER_REASONS = "other reasons";

/**
 * @param {Child[]} headings
 * @param {HTMLElement[]} rows
 * @param {number} distinct
 */
function foldedTable(headings, rows, distinct) {
  rows.forEach((row, at) => (row.hidden = at >= ROWS_AT_FIRST));
  const unfold = () => {
    rows.forEach((row) => (row.hidden = false));
    more.remove();
  };
  const amount = distinct > rows.length ? `the largest ${rows.length} of` : "all";
  const more = h("button", { class: "more", onclick: unfold }, `Show ${amount} ${formatCount(distinct)}`);
  const head = h("thead", {}, h("tr", {}, headings.map((heading) => h("th", { scope: "col" }, heading))));
  return [h("table", {}, head, h("tbody", {}, rows)), rows.length > ROWS_AT_FIRST && more];
}

/**
 * @param {"type" | "custodian"} facet
 * @param {Listing<Total>} totals
 * @param {Links} [links]
 */
function totalsCard(facet, { values, distinct }, links) {
  /** @param {string} value */
  const linkToTrouble = (value) => links && links.search({ q: "status:trouble", [facet]: value });
  const rows = values.map(({ value, items, bytes, in_trouble: inTrouble }) => h("tr", {},
    h("td", { title: value }, linkOrText(links && links.search({ [facet]: value }), {},
      facet === "type" ? formatType(value) : value || "No custodian")),
    h("td", {}, meter(items / values[0].items)),
    h("td", {}, formatCount(items)),
    h("td", {}, formatSize(bytes)),
    h("td", {}, linkOrText(inTrouble > 0 ? linkToTrouble(value) : undefined,
      { class: inTrouble ? "bad" : "faint" }, formatCount(inTrouble)))));
  const table = foldedTable([formatField(facet), "Share", "Items", "Size", "In trouble"], rows, distinct);
  return card(`By ${facet}`, h("div", { class: "totals" }, table));
}

/**
 * @param {Overview} overview
 * @param {Links} [links]
 */
function troubleCard({ trouble, statuses }, links) {
  if (trouble.distinct === 0) return card("In trouble", h("p", { class: "faint" }, "Nothing."));
  const rows = trouble.values.map(({ status, reason, items, examples }) => h("tr", {},
    h("td", {}, badge(status)),
    h("td", {}, h("details", {}, h("summary", {}, reason), h("ul", {},
      examples.map(({ id, path }) => h("li", {}, linkOrText(links && links.item(id), {}, path))),
      items > examples.length &&
        h("li", { class: "faint" }, `and ${formatCount(items - examples.length)} more`)))),
    h("td", {}, linkOrText(
      links && links.search({ status, reason: reason === OTHER_REASONS ? null : reason }),
      { title: links && "Show these items" }, formatCount(items)))));
  const counts = statuses.values.filter((each) => each.in_trouble).map(({ value, items }) =>
    linkOrText(links && links.search({ status: value }), { class: "chip" },
      value, h("b", {}, formatCount(items))));
  return card("In trouble", h("div", { class: "chips" }, counts),
    h("div", { class: "trouble" }, foldedTable(["Status", "Why", "Items"], rows, trouble.distinct)));
}

/**
 * @param {Overview} overview
 * @param {Links} [links]
 */
function domainsCard({ domains: { values, occurrences } }, links) {
  const shown = values.reduce((sum, each) => sum + each.count, 0);
  const extent = shown < occurrences ? `The top ${values.length}, with ${formatCount(shown)} of` : "All";
  return values.length > 0 && card("Address domains",
    h("p", { class: "caption" }, `${extent} ${formatCount(occurrences, "mention")} of an address`),
    treemap(values, links && links.domain));
}

/**
 * @param {Overview} overview
 * @param {Links} [links]
 * @returns {Child}
 */
export function overviewContent(overview, links) {
  /** @type {(label: string, count: number, note: string, search: string) => Node} */
  const figure = (label, count, note, q) => linkOrText(links && q && links.search({ q }), { class: "card" },
    h("span", {}, label), h("b", {}, formatCount(count)), h("small", {}, note));
  /** @param {number} count */
  const share = (count) => `${(overview.items && (100 * count) / overview.items).toFixed(1)}% of all items`;
  const [commonest] = overview.kinds.values;
  return [
    h("div", { class: "figures" },
      figure("Files", overview.files, formatSize(overview.file_bytes), ""),
      figure("Items", overview.items, "with all that lies within files", "*"),
      commonest && figure(`${commonest.value}s`, commonest.items, share(commonest.items),
        `kind:${commonest.value}`),
      figure("In trouble", overview.in_trouble, share(overview.in_trouble), "status:trouble")),
    card("By date", timelineChart(overview.timeline, links && ((date) => links.search({ date })))),
    h("div", { class: "pair" },
      totalsCard("type", overview.types, links), totalsCard("custodian", overview.custodians, links)),
    domainsCard(overview, links),
    troubleCard(overview, links),
  ];
}
