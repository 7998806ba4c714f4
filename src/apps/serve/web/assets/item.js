import { call, get, query } from "./api.js";
import { badge, card, fill, h, notice } from "./dom.js";
import { formatCount, formatField, formatSize, formatTime, formatType } from "./format.js";
import { icon } from "./icons.js";
import { go, onKeys } from "./navigation.js";
import { relativesCards } from "./relatives.js";
import { getResults, hitLink, resultsLink } from "./search.js";
import { thumbnail, titleOf } from "./summaries.js";
import { textView } from "./text_view.js";

/** The text begins with these. */
const HEADINGS = ["subject", "title", "author", "from", "to", "cc", "bcc", "date"];
const LONGEST_VALUE = 2000;

/**
 * @param {Item} item
 * @param {Summary} summary
 */
function detailsCard(item, summary) {
  const others = Object.entries(item.meta).filter(([name]) => !HEADINGS.includes(name));
  const meta = others.map(([name, values]) => {
    const text = [values].flat().join("\n");
    return [formatField(name), text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE)}…` : text];
  });
  const facts = [["Custodian", summary.custodian], ["Type", summary.type],
    ["Size", formatCount(summary.size, "byte")], ["Status", item.status], ["Source", item.source], ...meta];
  const codes = [["Id", item.id], ["MD5", item.md5], ["SHA-1", item.sha1], ["SHA-256", item.sha256]];
  /** @type {(rows: (string | null)[][], style: string) => Child} */
  const list = (rows, style) =>
    rows.map(([name, value]) => value && [h("dt", {}, name), h("dd", { class: style }, value)]);
  return card("Details", h("dl", { class: "details" }, list(facts, ""), list(codes, "code")));
}

/** @param {Summary} item */
function previewCard(item) {
  const frame = h("div");
  const label = h("span");
  let page = 1;
  /** @param {number} step */
  const turn = (step) => {
    page = ((page - 1 + step + item.thumbnails) % item.thumbnails) + 1;
    fill(frame, thumbnail(item, "large", page));
    fill(label, `Page ${page} of ${item.thumbnails}`);
  };
  /** @type {(name: string, picture: string, step: number) => Node} */
  const button = (name, picture, step) =>
    h("button", { class: "step", "aria-label": name, onclick: () => turn(step) }, icon(picture));
  turn(0);
  return h("section", { class: "card preview" }, frame,
    item.thumbnails > 1 && h("div", { class: "page-controls" },
      button("Previous picture", "left", -1), label, button("Next picture", "right", 1)));
}

/**
 * @param {string} id
 * @param {HTMLElement} problems
 */
function downloadButton(id, problems) {
  async function download() {
    button.disabled = true;
    try {
      const response = await call(`items/${id}/native`);
      const name = decodeURIComponent(String(response.headers.get("Content-Disposition")).split("''")[1]);
      const href = URL.createObjectURL(await response.blob());
      h("a", { href, download: name }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60000);
      fill(problems);
    } catch (error) {
      fill(problems, notice(error));
    }
    button.disabled = false;
  }
  const button = h("button", { id: "download", onclick: download }, icon("download"), "Download");
  return button;
}

/**
 * The way back to the search that led here, and on to its other hits.
 * @param {URLSearchParams} params
 * @param {AbortSignal} signal
 */
function searchTrail(params, signal) {
  const steps = h("div", { class: "page-controls" });
  const at = Number(params.get("at"));
  const start = Math.max(at - 1, 0);
  /** @param {Results} results */
  function showSteps({ hits, total }) {
    /** @type {(step: number, name: string, picture: string, key: string) => Node} */
    const link = (step, name, picture, key) => {
      const href = hits[at + step - start] && hitLink(hits[at + step - start], params, at + step);
      if (href) onKeys({ [key]: () => go(href) }, signal);
      const title = `${name} (${key})`;
      return h("a", { class: "button step", href, title, "aria-label": title }, icon(picture));
    };
    fill(steps, `${formatCount(at + 1)} of ${formatCount(total)}`,
      link(-1, "Previous item", "left", "k"), link(1, "Next item", "right", "j"));
  }
  if (params.has("at")) getResults(params, start, 3, signal).then(showSteps, console.warn);
  return h("nav", { class: "trail", "aria-label": "Search" },
    h("a", { href: resultsLink(params) }, icon("left"),
      h("span", {}, "Hits for ", h("b", {}, params.get("q")))),
    steps);
}

/** @type {Page} */
export async function itemPage(params, signal) {
  const id = encodeURIComponent(location.pathname.split("/")[2]);
  /** @type {Item} */
  const item = await get(`items/${id}`, signal);
  const summary = item.lineage[item.lineage.length - 1];
  /** @param {Summary} other */
  const linkTo = (other) => `/item/${other.id}${query({}, params)}`;
  const { slots, loading } = relativesCards(summary, linkTo, signal);
  await Promise.race([loading, new Promise((resolve) => setTimeout(resolve, 200))]);
  const text = await textView(summary, params, signal).catch(notice);

  const problems = h("div");
  const { type, size, date } = summary;
  const facts = [formatType(type), formatSize(size), date && formatTime(date)];
  const wayDown = item.lineage.slice(0, -1).map((each) => [h("a", { href: linkTo(each) }, each.name), " › "]);
  const content = h("div", { class: "item" },
    params.get("q") && searchTrail(params, signal),
    h("header", {},
      h("div", {},
        h("h1", { dir: "auto" }, titleOf(summary)),
        h("p", { class: "facts" }, facts.map((fact) => fact && h("span", {}, fact)),
          h("span", { class: "path" }, wayDown, summary.name))),
      item.sha256 && downloadButton(id, problems)),
    h("div", { class: "stack" }, problems,
      item.reason && h("p", { class: "notice" }, badge(item.status), " ", item.reason), text),
    h("aside", { class: "stack" }, summary.thumbnails > 0 && previewCard(summary), slots,
      detailsCard(item, summary)));
  return { title: titleOf(summary), content };
}
