import { get } from "./api.js";
import { announce, nameField, send } from "./changes.js";
import { formDialog } from "./controls.js";
import { card, fill, h, notice } from "./dom.js";
import { formatTime } from "./format.js";
import { site } from "./site.js";

/** @param {URLSearchParams} params */
export function openSaveDialog(params) {
  const fields = [h("label", {}, "Title", h("input", { name: "title", required: true, autocomplete: "off" })),
    nameField()];
  formDialog("Save this search for all who use the index", fields, ["Save"], async (value) => {
    const title = value("title");
    /** @type {{searches: SavedSearch[]}} */
    const { searches } = await get("searches");
    const earlier = searches.find((each) => each.title.toLowerCase() === title.toLowerCase());
    if (earlier && !window.confirm(`Replace the search that ${earlier.by} saved under this title?`))
      throw new Error("Choose another title.");
    await send("searches", { title, parameters: String(params) });
    announce(`Saved the search “${title}”`);
  });
}

/**
 * Empty while there are none.
 * @param {AbortSignal} signal
 */
export async function savedSearchesCard(signal) {
  const slot = h("div", { class: "saved" });
  /** @param {string} title */
  const confirmDeletion = (title) =>
    formDialog(`Delete the saved search “${title}”?`, nameField(), ["Delete"],
      async () => show(await send("searches", { title, parameters: "" })));
  /** @param {{searches: SavedSearch[]}} answer */
  function show({ searches }) {
    fill(slot, searches.length > 0 && card("Saved searches", h("ul", {}, searches.map((each) => h("li", {},
      h("a", { href: `/?${new URLSearchParams(each.parameters)}`, dir: "auto" }, each.title),
      h("small", {}, `${each.by}, ${formatTime(each.time)}`),
      site.mayReview && h("button", {
        class: "more", "aria-label": `Delete ${each.title}`, onclick: () => confirmDeletion(each.title),
      }, "Delete"))))));
  }
  await get("searches", signal).then(show, (error) => fill(slot, notice(error)));
  return slot;
}
