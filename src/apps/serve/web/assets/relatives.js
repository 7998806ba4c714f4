import { get, query } from "./api.js";
import { workButton } from "./controls.js";
import { badge, card, fill, h, notice } from "./dom.js";
import { formatCount, formatDate, formatSize } from "./format.js";
import { icon } from "./icons.js";
import { onKeys } from "./navigation.js";
import { personIn, titleOf } from "./summaries.js";

const AT_FIRST = 12;
const AT_A_TIME = 200;
const DEEPEST_INDENT = 6;

/**
 * The one or two lines that tell one relative from the next.
 * @type {Record<string, {title: string, lines: (item: Summary) => (string | null)[]}>}
 */
const RELATIONS = {
  family: { title: "Family", lines: (item) => [item.kind === "message" ? titleOf(item) : item.name] },
  children: { title: "Contents", lines: (item) => [item.kind === "message" ? titleOf(item) : item.name] },
  thread: { title: "Thread", lines: (item) => [personIn(item.by) || titleOf(item)] },
  copies: { title: "Copies", lines: (item) => [item.custodian || "No custodian", item.path] },
  near_copies: { title: "Near copies", lines: (item) => [titleOf(item), item.path] },
};

/**
 * The list starts around the item, so that a step in a long thread keeps the place.
 * @param {string} relation
 * @param {string} id
 * @param {(item: Summary) => string} linkTo
 * @param {AbortSignal} signal
 */
async function relativesCard(relation, id, linkTo, signal) {
  const { title, lines } = RELATIONS[relation];
  /** @type {(changes: Changes) => Promise<Relatives>} */
  const ask = (changes) => get(`items/${id}/related${query({ relation, ...changes })}`, signal);

  /** @param {Relatives["items"][0]} item */
  function row(item) {
    const [first, second] = lines(item);
    const aside = item.similarity ? `${Math.floor(item.similarity * 100)}% alike`
      : relation === "thread" && item.date ? formatDate(item.date) : formatSize(item.size);
    const style = { marginLeft: `${Math.min(item.depth, DEEPEST_INDENT) * 0.8}rem` };
    const link = {
      href: linkTo(item), title: item.path, "aria-current": item.id === id && "true",
      "data-key": `${relation} ${item.id}`,
    };
    return h("li", { style, class: item.depth > 0 && "nested", "aria-level": item.depth + 1 },
      h("a", link, icon(item.kind), h("span", {}, first, second && h("small", {}, second)),
        item.status === "ok" ? h("small", {}, aside) : badge(item.status)));
  }

  const { total, items, start: firstStart } = await ask({ around: "true", limit: AT_FIRST });
  if (items.every((item) => item.id === id)) return null;
  const list = h("ul", { class: "tree" }, items.map(row));
  const problems = h("div");
  let start = firstStart;
  const earlier = workButton({ class: "more" }, null, problems, async () => {
    const limit = Math.min(start, AT_A_TIME);
    list.prepend(...(await ask({ start: start - limit, limit })).items.map(row));
    start -= limit;
    showRest();
  });
  const later = workButton({ class: "more" }, null, problems, async () => {
    list.append(...(await ask({ start: start + list.children.length, limit: AT_A_TIME })).items.map(row));
    showRest();
  });
  function showRest() {
    const after = total - start - list.children.length;
    Object.assign(earlier, { hidden: start === 0, textContent: `${formatCount(start)} earlier` });
    Object.assign(later, { hidden: after <= 0, textContent: `${formatCount(after)} more` });
  }
  showRest();

  if (relation === "thread") {
    /** @param {number} by */
    const step = (by) => {
      const links = [...list.querySelectorAll("a")];
      const next = links[links.findIndex((link) => link.hasAttribute("aria-current")) + by];
      if (next) next.click();
    };
    onKeys({ "[": () => step(-1), "]": () => step(1) }, signal);
  }
  const section = card([title, h("small", {}, formatCount(total))], earlier, list, later, problems);
  section.id = relation;
  return section;
}

/**
 * A card for each kind of relative that the item has. They fill in as their answers come.
 * @param {string} id
 * @param {Promise<Item>} item
 * @param {(item: Summary) => string} linkTo
 * @param {AbortSignal} signal
 */
export function relativesCards(id, item, linkTo, signal) {
  const relations = ["thread", "family", "copies", "near_copies"];
  const slots = relations.map(() => h("div"));
  /** @param {string} relation */
  async function load(relation) {
    const isContainer = relation === "family" && (await item).kind === "container";
    return relativesCard(isContainer ? "children" : relation, id, linkTo, signal);
  }
  const loading = Promise.all(relations.map(async (relation, at) =>
    fill(slots[at], await load(relation).catch(notice))));
  return { slots, loading };
}
