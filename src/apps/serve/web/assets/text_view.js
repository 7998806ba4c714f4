import { get, query } from "./api.js";
import { fill, h, marked, notice } from "./dom.js";
import { formatCount, formatField, formatTime } from "./format.js";
import { icon } from "./icons.js";
import { onKeys } from "./navigation.js";
import { titleOf } from "./summaries.js";

/**
 * Headings as a mail program shows them, with the values of a field together, and then the body.
 * @param {Passage[]} passages
 */
function layOut(passages) {
  /** @type {Map<string, Child[]>} */
  const headings = new Map();
  for (const { field, pieces } of passages.filter((each) => each.field !== "body")) {
    const values = headings.get(field) || [];
    values.push(values.length > 0 && ", ", field === "date" ? formatTime(pieces.join("")) : marked(pieces));
    headings.set(field, values);
  }
  const bodies = passages.filter((each) => each.field === "body" && each.pieces.join("").trim());
  return [
    headings.size > 0 && h("dl", { class: "headings" }, [...headings].map(([field, values]) =>
      [h("dt", {}, formatField(field)), h("dd", { dir: "auto" }, values)])),
    bodies.map(({ pieces }) => h("div", { class: "body" }, marked(pieces))),
    headings.size + bodies.length === 0 && h("p", { class: "empty" }, "There is no text here."),
  ];
}

/**
 * @param {string} label
 * @param {string} picture
 * @param {() => void} onclick
 */
function stepButton(label, picture, onclick) {
  return h("button", { class: "step", title: label, "aria-label": label, onclick }, icon(picture));
}

/**
 * An item's text. Only one page of it is in the browser at a time, whatever its size.
 * @param {Summary} item
 * @param {URLSearchParams} params
 * @param {AbortSignal} signal
 */
export async function textView(item, params, signal) {
  const { id } = item;
  const search = { q: params.get("q"), syntax: params.get("syntax") };
  const sheet = h("div", { class: "sheet" });
  const hitControls = h("div", { class: "hit-controls" });
  const hitLabel = h("span", { role: "status" });
  const pageInput = h("input", {
    type: "number", min: 1, "aria-label": "Page", onchange: () => turnTo(Number(pageInput.value)),
  });
  /** @type {TextHits} */
  let hits = { total: 0, pages: [] };
  let shown = 0;
  let wanted = 0;
  /** From 0, among all of the text's. Halfway between two when none is chosen. */
  let currentHit = -0.5;

  /** @param {number} page */
  const hitsBefore = (page) => hits.pages.reduce((sum, each) => sum + (each.page < page ? each.hits : 0), 0);

  /** @param {number} page */
  async function load(page) {
    wanted = page;
    /** @type {TextPage} */
    const text = await get(`items/${id}/text${query({ page, ...search })}`, signal);
    if (wanted === page) {
      fill(sheet, layOut(text.passages));
      pageInput.value = String((shown = page));
    }
    return text;
  }

  /** @param {unknown} error */
  function fail(error) {
    shown = 0;
    fill(sheet, notice(error));
  }

  /** @param {number} page */
  function turnTo(page) {
    const within = Math.min(Math.max(Math.round(page), 1), pages);
    currentHit = hitsBefore(within) - 0.5;
    hitLabel.textContent = formatCount(hits.total, "hit");
    load(within).then(() => scrollTo(0, 0), fail);
  }

  /** @param {number} step */
  async function moveHit(step) {
    if (hits.total === 0) return;
    const next = step > 0 ? Math.floor(currentHit + 1) : Math.ceil(currentHit - 1);
    const hit = (currentHit = (next + hits.total) % hits.total);
    hitLabel.textContent = `Hit ${formatCount(hit + 1)} of ${formatCount(hits.total)}`;
    let after = 0;
    const { page } = hits.pages.find((each) => (after += each.hits) > hit) || hits.pages[0];
    if (page !== shown || page !== wanted) await load(page).catch(fail);
    if (hit !== currentHit) return;
    const before = hitsBefore(page);
    sheet.querySelectorAll("mark").forEach((mark, at) => {
      if (!mark.classList.toggle("current", before + at === hit)) return;
      const { top, bottom } = mark.getBoundingClientRect();
      if (top < 120 || bottom > innerHeight - 40) mark.scrollIntoView({ block: "center" });
    });
  }

  /** @param {TextHits} found */
  function showHits(found) {
    hits = found;
    fill(hitControls, hits.total > 0 && [stepButton("Previous hit (p)", "up", () => moveHit(-1)),
      stepButton("Next hit (n)", "down", () => moveHit(1)), hitLabel]);
    if (shown === 1) moveHit(1);
  }

  const { pages } = await load(1).catch((error) => {
    // The text can still be read where the query cannot be answered, as in an index of addresses alone.
    if (error.status !== 400) throw error;
    search.q = null;
    return load(1);
  });
  const findHits = () => search.q && get(`items/${id}/hits${query(search)}`, signal)
    .then(showHits, (error) => fill(hitControls, notice(error)));
  // Once the text is in the page, so that it can scroll to the first.
  setTimeout(findHits);
  onKeys({ n: () => moveHit(1), p: () => moveHit(-1) }, signal);
  return h("article", { class: "card text" },
    h("div", { class: "text-bar" }, hitControls, h("small", {}, titleOf(item)),
      pages > 1 && h("div", { class: "page-controls" },
        stepButton("Previous page", "left", () => turnTo(wanted - 1)), pageInput, `of ${formatCount(pages)}`,
        stepButton("Next page", "right", () => turnTo(wanted + 1)))),
    sheet);
}
