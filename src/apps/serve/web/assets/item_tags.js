import { get } from "./api.js";
import { afterChanges } from "./changes.js";
import { fill, h, notice } from "./dom.js";
import { formatTime } from "./format.js";
import { keepingFocus } from "./navigation.js";
import { site } from "./site.js";
import { getTags, hasTag, isSameTag, keyedTags, openTagDialog, tagChips, toggleTag } from "./tagging.js";

/** @param {Label} label */
function authorOf({ by, time, state }) {
  return `${by}, ${formatTime(time)}${state === "current" ? "" : `; the item has ${state} since`}`;
}

/**
 * @param {string} id
 * @param {AbortSignal} signal
 * @returns {Promise<Labels>}
 */
export async function getLabels(id, signal) {
  const [labels] = await Promise.all([get(`items/${id}/tags`, signal), site.mayReview && getTags()]);
  return labels;
}

/**
 * An item's tags and notes, and for a reviewer the buttons that change them. The `reminder` has only the
 * tags, for a place that stays in view.
 * @param {NonNullable<import("./tagging.js").Target["item"]>} item Its tags are kept up to date.
 * @param {Labels} first
 * @param {() => import("./tagging.js").Target} target
 * @param {AbortSignal} signal
 */
export function tagBar(item, first, target, signal) {
  const bar = h("section", { class: "tag-bar", "aria-label": "Tags and notes" });
  const reminder = h("div", { class: "chips" });

  /** @param {Labels} labels */
  function show({ tags, notes }) {
    item.tags = tags.map((tag) => tag.text);
    fill(reminder, tagChips(item.tags));
    const keyed = site.mayReview ? keyedTags() : [];
    /** @type {(name: string, key?: number) => Node} */
    const chip = (name, key) => {
      const held = tags.find((tag) => isSameTag(tag.text, name));
      const content = [key ? h("kbd", {}, String(key)) : null, name,
        held && held.state !== "current" && h("small", {}, held.state)];
      const title = held && authorOf(held);
      if (!site.mayReview) return h("span", { class: "tag", title }, content);
      return h("button", {
        class: "tag", title, "aria-pressed": String(hasTag(item, name)), "data-key": `tag=${name}`,
        onclick: () => toggleTag(item, name),
      }, content);
    };
    const others = item.tags.filter((name) => !keyed.some((key) => isSameTag(key, name)));
    const onclick = () => openTagDialog(target(), "item");
    keepingFocus(bar, () => fill(bar,
      item.tags.length + keyed.length > 0 && h("div", { class: "chips" },
        keyed.map((name, at) => name && chip(name, at + 1)), others.map((name) => chip(name)),
        site.mayReview && h("button", { "data-key": "tag", onclick }, h("kbd", {}, "t"), "Tag or note")),
      notes.map((note) =>
        h("p", { class: "note", dir: "auto" }, note.text, h("small", {}, authorOf(note))))));
  }

  show(first);
  afterChanges((isCurrent) => get(`items/${item.id}/tags`, signal).then(
    (labels) => isCurrent() && show(labels), (error) => fill(bar, notice(error))), signal);
  return { bar, reminder };
}
