import { get, query } from "./api.js";
import { stepButton } from "./controls.js";
import { fill, h, notice } from "./dom.js";
import { formatCount } from "./format.js";
import { onKeys, remember, remembered } from "./navigation.js";
import { layOut } from "./passages.js";
import { titleOf } from "./summaries.js";

/**
 * Fetches the page at which the reader was, or else the first.
 * @param {string} id
 * @param {URLSearchParams} params
 * @param {AbortSignal} signal
 */
export async function openText(id, params, signal) {
  const search = { q: params.get("q"), syntax: params.get("syntax") };
  /** @type {(page: number) => Promise<TextPage>} */
  const getPage = (page) => get(`items/${id}/text${query({ page, ...search })}`, signal);
  /** @type {Promise<TextHits | Error> | null} */
  const hits = !search.q || search.q === "*" ? null
    : get(`items/${id}/hits${query(search)}`, signal).catch((error) => error);
  const first = await getPage(remembered().page || 1).catch((error) => {
    // The text can still be read where the query cannot be answered, as in an index of addresses alone.
    if (error.status === 400) search.q = null;
    else if (error.status !== 404) throw error;
    return getPage(1);
  });
  return { first, getPage, hits: search.q ? hits : null };
}

/**
 * An item's text. Only one page of it is in the browser at a time, whatever its size.
 * @param {Summary} item
 * @param {Awaited<ReturnType<typeof openText>>} text
 * @param {string[] | null} speakers Those who wrote, if the item is a day of a chat.
 * @param {Child} tags They stay in view while the text scrolls.
 * @param {AbortSignal} signal
 */
export function textView(item, text, speakers, tags, signal) {
  const { pages } = text.first;
  const place = remembered();
  const paper = h("div", { class: "paper" });
  const hitControls = h("div", { class: "hit-controls" });
  const hitLabel = h("span", { role: "status" });
  const pageInput = h("input", {
    type: "number", min: 1, "aria-label": "Page", onchange: () => turnTo(Number(pageInput.value)),
  });
  /** @type {TextHits} */
  let hits = { total: 0, pages: [] };
  let shown = 0;
  let wanted = text.first.page;
  /** From 0, among all of the text's. Halfway between two when none is chosen. */
  let currentHit = -0.5;

  /** @param {number} page */
  const hitsBefore = (page) => hits.pages.reduce((sum, each) => sum + (each.page < page ? each.hits : 0), 0);

  /** @param {TextPage} found */
  function show({ page, passages }) {
    if (wanted !== page || signal.aborted) return;
    fill(paper, layOut(passages, speakers));
    paper.normalize();
    pageInput.value = String((shown = page));
    remember({ page });
  }

  /** @param {number} page */
  function load(page) {
    return text.getPage((wanted = page)).then(show, (error) => {
      shown = 0;
      fill(paper, notice(error));
    });
  }

  /** @param {number} hit */
  function chooseHit(hit) {
    remember({ hit: (currentHit = hit) });
    hitLabel.textContent = Number.isInteger(hit) ? `Hit ${formatCount(hit + 1)} of ${formatCount(hits.total)}`
      : formatCount(hits.total, "hit");
  }

  /** Returns the start of the current hit, if it is on this page. */
  function markCurrent() {
    const number = String(currentHit - hitsBefore(shown));
    paper.querySelectorAll("mark").forEach((mark) =>
      mark.classList.toggle("current", mark.dataset.hit === number));
    return paper.querySelector("mark.current");
  }

  /** @param {number} page */
  async function turnTo(page) {
    const within = Math.min(Math.max(Math.round(page), 1), pages);
    chooseHit(hitsBefore(within) - 0.5);
    await load(within);
    if (!signal.aborted) scrollTo(0, 0);
  }

  /** @param {number} step */
  async function moveHit(step) {
    if (hits.total === 0) return;
    const next = step > 0 ? Math.floor(currentHit + 1) : Math.ceil(currentHit - 1);
    const hit = (next + hits.total) % hits.total;
    chooseHit(hit);
    let after = 0;
    const { page } = hits.pages.find((each) => (after += each.hits) > hit) || hits.pages[0];
    if (page !== shown || page !== wanted) await load(page);
    const mark = hit === currentHit && markCurrent();
    if (!mark) return;
    const { top, bottom } = mark.getBoundingClientRect();
    const isInView = top >= 120 && bottom <= innerHeight - 40;
    mark.scrollIntoView({ block: isInView ? "nearest" : "center", inline: "nearest" });
  }

  /** @param {TextHits | Error} found */
  function showHits(found) {
    if (signal.aborted) return;
    if (found instanceof Error) return fill(hitControls, notice(found));
    hits = found;
    // A reader who comes back, or has already moved on, stays there.
    if (!place.page && hits.total > 0 && wanted === 1 && scrollY === 0) return moveHit(1);
    chooseHit(place.hit !== undefined && wanted === place.page ? place.hit : hitsBefore(wanted) - 0.5);
    markCurrent();
  }

  show(text.first);
  const finding = text.hits;
  if (finding) {
    // The buttons are there at once, so that the text does not move when its hits come.
    fill(hitControls, stepButton("Previous hit (p)", "up", () => moveHit(-1)),
      stepButton("Next hit (n)", "down", () => moveHit(1)), hitLabel);
    // Once the text is in the page, so that it can scroll to the first.
    setTimeout(() => finding.then(showHits));
  }
  onKeys({ n: () => moveHit(1), p: () => moveHit(-1) }, signal);
  return h("article", { class: "card text" },
    h("div", { class: "text-bar" }, hitControls, h("small", {}, titleOf(item)), tags,
      pages > 1 && h("div", { class: "page-controls" },
        stepButton("Previous page", "left", () => turnTo(wanted - 1)), pageInput, `of ${formatCount(pages)}`,
        stepButton("Next page", "right", () => turnTo(wanted + 1)))),
    paper);
}
