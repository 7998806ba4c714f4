import { query } from "./api.js";
import { nameField } from "./changes.js";
import { card, h } from "./dom.js";
import { formatCount } from "./format.js";
import { go } from "./navigation.js";
import { savedSearchesCard } from "./saved_searches.js";
import { prefer, preference, site } from "./site.js";
import { getTags, keyedTags, tagNames } from "./tagging.js";

function queueCard() {
  const last = preference("queue", { yes: "", no: "", q: "*" });
  const [yes, no, q] = Object.entries(last).map(([name, value]) =>
    h("input", { name: `queue-${name}`, value, required: true, list: name !== "q" && "tag-names" }));
  /** @param {Event} event */
  function onsubmit(event) {
    event.preventDefault();
    const queue = { yes: yes.value.trim(), no: no.value.trim(), q: q.value.trim() };
    prefer("queue", queue);
    go(`/${query({ ...queue, sort: "predicted" })}`);
  }
  return card("Queue",
    h("p", { class: "caption" },
      "The items that have neither tag, likeliest first. It learns from each that you tag."),
    h("form", { class: "row-form", onsubmit }, h("label", {}, "Tag for relevant", yes),
      h("label", {}, "Tag for not relevant", no), h("label", {}, "Among the hits of", q),
      h("button", { class: "primary" }, "Open the queue")));
}

/** @param {Counted[]} tags */
function tagsCard(tags) {
  return card("Tags", tags.length === 0 ? h("p", { class: "faint" }, "No item has a tag.")
    : h("div", { class: "chips" }, tags.map(({ value, count }) =>
      h("a", { class: "chip", href: `/${query({ q: "*", tag: value })}` }, value,
        h("b", {}, formatCount(count))))));
}

function reviewerCard() {
  const oninput = () => prefer("tag keys", inputs.map((input) => input.value.trim()));
  const inputs = keyedTags().map((value, at) =>
    h("input", { name: `key${at + 1}`, value, list: "tag-names", oninput }));
  return card("In this browser", h("div", { class: "row-form" }, nameField(),
    inputs.map((input, at) => h("label", {}, `Tag of the key ${at + 1}`, input))));
}

/** @type {Page} */
export async function reviewPage(_, signal) {
  const [tags, searches] = await Promise.all([getTags(), savedSearchesCard(signal)]);
  const content = h("div", { class: "stack narrow" }, h("h1", {}, "Review"),
    !site.mayReview && h("p", { class: "faint" },
      "This link only reads. To tag, open the one that ",
      h("code", {}, "windrow serve --review"), " prints."),
    queueCard(), tagsCard(tags), searches, site.mayReview && reviewerCard(), tagNames(Promise.resolve(tags)));
  return { title: "Review", content };
}
