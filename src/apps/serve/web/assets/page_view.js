import { get, pause, query } from "./api.js";
import { openDialog, stepButton } from "./controls.js";
import { fill, h, notice } from "./dom.js";
import { formatCount, formatSentence } from "./format.js";
import { onKeys, remember, remembered } from "./navigation.js";
import { pictureOf } from "./summaries.js";

/** Stepping past an item should not set the server to drawing it. */
const PAUSE_MILLISECONDS = 150;

/**
 * An item's pages, one at a time. If they cannot be drawn, the thumbnails that the index keeps stand in.
 * @param {Summary} item
 * @param {boolean} canBeDrawn
 * @param {AbortSignal} signal
 */
export function pageView(item, canBeDrawn, signal) {
  const frame = h("div", { class: "frame" }, h("p", { class: "empty" }, "Drawing…"));
  const remarks = h("div");
  const controls = h("div", { class: "page-controls" });
  const input = h("input", {
    type: "number", min: 1, "aria-label": "Page of the pictures", onchange: () => turnTo(Number(input.value)),
  });
  const view = h("section", { class: "card pages", "aria-label": "Pages" }, controls, remarks, frame);
  let [page, count, isDrawn] = [remembered().picture || 1, 0, false];

  /** @param {number} wanted */
  async function turnTo(wanted) {
    if (count === 0) return;
    const asked = (page = Math.min(Math.max(Math.round(wanted), 1), count));
    input.value = String(page);
    remember({ picture: page });
    frame.setAttribute("aria-busy", "true");
    const path = isDrawn ? `picture${query({ page })}` : `thumbnail${query({ size: "large", page })}`;
    const picture = await pictureOf(item, path, "large", page).catch(notice);
    if (asked !== page) return;
    fill(frame, picture);
    frame.removeAttribute("aria-busy");
  }

  /** The view itself moves into a dialog as large as the window, and back. */
  function enlarge() {
    if (view.closest("dialog")) return void view.classList.toggle("zoomed");
    const home = /** @type {HTMLElement} */ (view.parentElement);
    const close = stepButton("Close (Escape)", "close", () => dialog.close());
    /** @param {KeyboardEvent} event */
    const onkeydown = (event) => event.target !== input && keys[event.key] && keys[event.key]();
    const dialog = openDialog({ class: "enlarged", "aria-label": "Pages", onkeydown }, view);
    controls.append(close);
    frame.focus();
    dialog.addEventListener("close", () => {
      close.remove();
      view.classList.remove("zoomed");
      home.append(view);
    });
  }

  async function start() {
    await pause(PAUSE_MILLISECONDS);
    /** @type {{pages: number, problem: string | null}} */
    const { pages, problem } = !canBeDrawn ? { pages: 0, problem: null }
      : await get(`items/${item.id}/pages`, signal).catch((error) => ({ pages: 0, problem: error.message }));
    if (signal.aborted) return;
    [isDrawn, count] = [pages > 0, pages || item.thumbnails];
    const stored = !isDrawn && count > 0 ? " These are the thumbnails that the index keeps." : "";
    fill(remarks, problem && h("p", { class: "caption" }, formatSentence(problem), stored));
    if (count === 0) return fill(frame);
    fill(controls, stepButton("Previous picture (,)", "left", keys[","]), input, `of ${formatCount(count)}`,
      stepButton("Next picture (.)", "right", keys["."]), stepButton("Enlarge (z)", "search", enlarge));
    await turnTo(page);
  }

  /** @type {Record<string, () => void>} */
  const keys = { ",": () => turnTo(page - 1), ".": () => turnTo(page + 1), z: enlarge };
  Object.assign(frame, { tabIndex: 0, onclick: enlarge });
  onKeys(keys, signal);
  start();
  return view;
}
