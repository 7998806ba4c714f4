import { get, pause, query } from "./api.js";
import { download, workButton } from "./controls.js";
import { badge, card, fill, h, notice } from "./dom.js";
import { formatCount, formatField, formatSize, formatTime, formatType } from "./format.js";
import { icon } from "./icons.js";
import { getLabels, tagBar } from "./item_tags.js";
import { go, onKeys } from "./navigation.js";
import { pageView } from "./page_view.js";
import { relativesCards } from "./relatives.js";
import { prefer, preference } from "./site.js";
import { personIn, titleOf } from "./summaries.js";
import { onTagKeys } from "./tagging.js";
import { openText, textView } from "./text_view.js";
import { searchTrail } from "./trail.js";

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

/**
 * The pane of pages, and the button that shows or hides it. A sheet needs the whole width, so it has a choice
 * of its own.
 * @param {Summary} item
 * @param {boolean} canBeDrawn
 * @param {AbortSignal} signal
 */
function pagesPane(item, canBeDrawn, signal) {
  const isSheet = /spreadsheet|excel/.test(item.type);
  const choice = isSheet ? "pages of sheets" : "pages";
  const pane = h("div", { class: "pages-pane" });
  const button = h("button", { id: "pages", title: "Show or hide the pages (v)", onclick: toggle }, "Pages");
  function show() {
    pane.hidden = !preference(choice, !isSheet);
    button.setAttribute("aria-pressed", String(!pane.hidden));
    if (!pane.hidden && !pane.firstChild) fill(pane, pageView(item, canBeDrawn, signal));
  }
  function toggle() {
    prefer(choice, pane.hidden);
    show();
  }
  show();
  onKeys({ v: toggle }, signal);
  return { pane, button };
}

/**
 * @param {string} id
 * @param {HTMLElement} problems
 * @param {AbortSignal} signal
 */
function alikeButton(id, problems, signal) {
  const button = workButton({ id: "alike", title: "More like this (m)" }, "More like this", problems,
    async () => go(`/${query({ q: (await get(`items/${id}/alike`, signal)).query })}`));
  onKeys({ m: () => button.click() }, signal);
  return button;
}

/**
 * @param {Item} item
 * @param {(other: Summary) => string} linkTo
 */
function titleBlock({ lineage, folder }, linkTo) {
  const summary = lineage[lineage.length - 1];
  const { type, size, date } = summary;
  const facts = [formatType(type), formatSize(size), date && formatTime(date)];
  const wayDown = lineage.slice(0, -1).map((each) => [h("a", { href: linkTo(each) }, each.name), " › "]);
  return h("div", {},
    h("h1", { dir: "auto" }, titleOf(summary)),
    h("p", { class: "facts" }, facts.map((fact) => fact && h("span", {}, fact)),
      h("span", { class: "path" }, wayDown, summary.name)),
    folder && h("p", { class: "folder" }, "In ", h("a", { href: `/${query({ q: "*", folder })}` }, folder)));
}

/**
 * Those who wrote, if the item is a day of a chat.
 * @param {Item} item
 */
function speakersIn({ kind, meta }) {
  const isChat = kind === "message" && meta.platform && meta.messages;
  return isChat ? [meta.from || []].flat().map((mailbox) => String(personIn(mailbox))) : null;
}

/** @type {Page} */
export async function itemPage(params, signal) {
  const id = encodeURIComponent(location.pathname.split("/")[2]);
  /** @param {Summary} other */
  const linkTo = (other) =>
    `/item/${other.id}${query({ hit: params.has("at") ? params.get("hit") || id : null }, params)}`;
  /** @type {Promise<Item>} */
  const asked = get(`items/${id}`, signal);
  const relatives = relativesCards(id, asked, linkTo, signal);
  const [item, text, labels] = await Promise.all([
    asked, openText(id, params, signal).catch(notice), getLabels(id, signal).catch(notice)]);
  await Promise.race([relatives.loading, pause(200)]);
  if (signal.aborted) throw new Error("The page was left.");

  const summary = item.lineage[item.lineage.length - 1];
  const tagged = { id, title: titleOf(summary), tags: [] };
  const trail = params.get("q") ? searchTrail(tagged, params, signal) : null;
  const target = () => ({ item: tagged, hits: trail ? trail.hits() : undefined });
  onTagKeys(target, signal);
  const tags =
    labels instanceof Element ? { bar: labels, reminder: null } : tagBar(tagged, labels, target, signal);
  const pages = (item.has_pages || summary.thumbnails > 0) && pagesPane(summary, item.has_pages, signal);
  const problems = h("div");
  const content = h("div", { class: "item" },
    trail && trail.element,
    h("header", {}, titleBlock(item, linkTo), h("div", { class: "actions" },
      pages && pages.button, alikeButton(id, problems, signal), item.sha256 && workButton({ id: "download" },
        [icon("download"), "Download"], problems, () => download(`items/${id}/native`)))),
    tags.bar,
    h("div", { class: "stack" }, problems,
      item.reason && h("p", { class: "notice" }, badge(item.status), " ", item.reason),
      text instanceof Element ? text : textView(summary, text, speakersIn(item), tags.reminder, signal)),
    pages && pages.pane,
    h("div", { class: "stack beside" }, relatives.slots, detailsCard(item, summary)));
  return { title: titleOf(summary), content };
}
