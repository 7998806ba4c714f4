import { get } from "./api.js";
import { announce, nameField, reportFailure, reviewerName, send } from "./changes.js";
import { formDialog } from "./controls.js";
import { fill, h } from "./dom.js";
import { formatCount } from "./format.js";
import { onKeys } from "./navigation.js";
import { prefer, preference, site } from "./site.js";

/**
 * What a page's keys would tag.
 * @typedef {object} Target
 * @property {{id: string, title: string, tags: string[]}} [item] Its tags change as soon as a key is pressed.
 * @property {{selection: URLSearchParams, total: number}} [hits]
 */

const KEY_COUNT = 9;

/** @type {(a: string, b: string) => boolean} */
export const isSameTag = (a, b) => a.toLowerCase() === b.toLowerCase();

/** @param {string[]} tags */
export const tagChips = (tags) => tags.map((tag) => h("span", { class: "tag" }, tag));

/** The tags of the keys 1 to 9. They never shift, or a finger's habit would set the wrong tag. */
export const keyedTags = () => preference("tag keys", Array(KEY_COUNT).fill(""));

/**
 * Gives a free key to each tag that this browser meets for the first time.
 * @param {string[]} names
 */
function giveKeys(names) {
  const keyed = keyedTags();
  const met = preference("tags met", /** @type {string[]} */ ([]));
  for (const name of names) {
    if (!keyed.includes("") || [...met, ...keyed].some((each) => isSameTag(each, name))) continue;
    keyed[keyed.indexOf("")] = name;
    met.push(name);
  }
  prefer("tag keys", keyed);
  prefer("tags met", met);
}

/** @returns {Promise<Counted[]>} */
export async function getTags() {
  const { tags } = await get("tags");
  giveKeys(tags.map((/** @type {Counted} */ tag) => tag.value));
  return tags;
}

/**
 * Suggestions for an input whose `list` is "tag-names".
 * @param {Promise<Counted[]>} tags
 */
export function tagNames(tags) {
  const list = h("datalist", { id: "tag-names" });
  tags.then((all) => fill(list, all.map(({ value }) => h("option", { value }))), console.warn);
  return list;
}

/**
 * @param {{add?: string[], remove?: string[], note?: string | null}} change
 * @param {number} items
 */
function describe({ add = [], remove = [], note }, items) {
  const added = [...add, note && "a note"].filter(Boolean).join(", ");
  const count = formatCount(items, "item");
  return added ? `Added ${added} to ${count}` : `Removed ${remove.join(", ") || "the notes"} from ${count}`;
}

/**
 * @param {Target} target
 * @param {"item" | "family" | "hits"} scope
 * @param {string} startsAt The name of the field that gets the focus.
 * @param {string} tags
 */
export function openTagDialog({ item, hits }, scope, startsAt = "tags", tags = "") {
  const scopes = [item && ["item", item.title], item && ["family", "Its whole family"],
    hits && ["hits", `All ${formatCount(hits.total, "hit")}`]];
  if (!site.mayReview || !scopes.some((each) => each && each[0] === scope)) return;
  /** @param {KeyboardEvent} event */
  function submitOnEnter(event) {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    form.requestSubmit();
  }
  const fields = [
    h("label", {}, "Tags, with commas between",
      h("input", { name: "tags", value: tags, list: "tag-names", autocomplete: "off" }), tagNames(getTags())),
    h("label", {}, "Note", h("textarea", { name: "note", rows: 3, onkeydown: submitOnEnter })),
    h("fieldset", {}, h("legend", {}, "On"), scopes.map((each) => each && h("label", {},
      h("input", { type: "radio", name: "scope", value: each[0], checked: each[0] === scope }), each[1]))),
    nameField()];

  const actions = ["Add", "Remove tags", "Remove notes"];
  const form = formDialog("Tags and notes", fields, actions, async (value, action) => {
    const names = value("tags").split(/[,;]/).map((name) => name.trim()).filter(Boolean);
    const note = action === "Add" ? value("note") || null : null;
    if (action !== "Remove notes" && names.length === 0 && !note) throw new Error("Give a tag or a note.");
    const change = [{ add: names, note }, { remove: names }, { remove_notes: true }][actions.indexOf(action)];
    const { items } = hits && value("scope") === "hits"
      ? await send(`tags?${hits.selection}`, { ...change, expected: hits.total })
      : await send("tags", { ...change, ids: [item && item.id], families: value("scope") === "family" });
    if (action === "Add") giveKeys(names);
    announce(describe(change, items));
  });
  /** @type {HTMLElement} */ (form.querySelector(`[name=${startsAt}]`)).focus();
}

/**
 * Tags one item without a question. Resolves to whether that was saved.
 * @param {NonNullable<Target["item"]>} item
 * @param {{add?: string[], remove?: string[]}} change
 */
export async function tagAtOnce(item, change) {
  const { add = [], remove = [] } = change;
  if (!reviewerName()) {
    openTagDialog({ item }, "item", "reviewer", [...add, ...remove][0]);
    return false;
  }
  item.tags = [...item.tags.filter((tag) => !remove.some((name) => isSameTag(name, tag))), ...add];
  return send("tags", { ...change, ids: [item.id] }).then(() => {
    announce(describe(change, 1));
    return true;
  }, (error) => {
    reportFailure(`The change of ${[...add, ...remove].join(" and ")} on “${item.title}”`, error);
    return false;
  });
}

/**
 * @param {NonNullable<Target["item"]>} item
 * @param {string} name
 */
export const hasTag = (item, name) => item.tags.some((tag) => isSameTag(tag, name));

/**
 * @param {Target["item"]} item
 * @param {string} name
 */
export function toggleTag(item, name) {
  if (item && name) tagAtOnce(item, hasTag(item, name) ? { remove: [name] } : { add: [name] });
}

/**
 * @param {() => Target} target
 * @param {AbortSignal} signal
 */
export function onTagKeys(target, signal) {
  if (!site.mayReview) return;
  const digits = keyedTags().map((_, at) => [at + 1, () => toggleTag(target().item, keyedTags()[at])]);
  onKeys({
    t: () => openTagDialog(target(), "item"),
    f: () => openTagDialog(target(), "family"),
    a: () => openTagDialog(target(), "hits"),
    c: () => openTagDialog(target(), "item", "note"),
    ...Object.fromEntries(digits),
  }, signal);
}
