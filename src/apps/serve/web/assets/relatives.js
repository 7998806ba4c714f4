import { get, query } from "./api.js";
import { badge, card, fill, h, notice } from "./dom.js";
import { formatCount, formatDate, formatSize } from "./format.js";
import { icon } from "./icons.js";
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
 * @param {string} relation
 * @param {Summary} subject
 * @param {(item: Summary) => string} linkTo
 * @param {AbortSignal} signal
 */
async function relativesCard(relation, subject, linkTo, signal) {
  const { title, lines } = RELATIONS[relation];
  const list = h("ul", { class: "tree" });
  const more = h("button", { class: "more", onclick: () => extend(AT_A_TIME).catch(showFailure) });
  const showFailure = (/** @type {unknown} */ error) => more.replaceWith(notice(error));

  /** @param {Relatives["items"][0]} item */
  function row(item) {
    const [first, second] = lines(item);
    const aside = item.similarity ? `${Math.floor(item.similarity * 100)}% alike`
      : relation === "thread" && item.date ? formatDate(item.date) : formatSize(item.size);
    const style = { marginLeft: `${Math.min(item.depth, DEEPEST_INDENT) * 0.8}rem` };
    return h("li", { style, class: item.depth > 0 && "nested", "aria-level": item.depth + 1 },
      h("a", { href: linkTo(item), title: item.path, "aria-current": item.id === subject.id && "true" },
        icon(item.kind), h("span", {}, first, second && h("small", {}, second)),
        item.status === "ok" ? h("small", {}, aside) : badge(item.status)));
  }

  /** @param {number} limit */
  async function extend(limit) {
    const asked = query({ relation, start: list.children.length, limit });
    more.disabled = true;
    /** @type {Relatives} */
    const found = await get(`items/${subject.id}/related${asked}`, signal);
    list.append(...found.items.map(row));
    Object.assign(more, { disabled: false, hidden: list.children.length >= found.total });
    fill(more, `${formatCount(found.total - list.children.length)} more`);
    return found;
  }

  const { total, items } = await extend(AT_FIRST);
  if (items.every((item) => item.id === subject.id)) return null;
  const section = card([title, h("small", {}, formatCount(total))], list, more);
  section.id = relation;
  return section;
}

/**
 * A card for each kind of relative that the item has. They fill in as their answers come.
 * @param {Summary} subject
 * @param {(item: Summary) => string} linkTo
 * @param {AbortSignal} signal
 */
export function relativesCards(subject, linkTo, signal) {
  const relations = [subject.kind === "container" ? "children" : "family", "thread", "copies", "near_copies"];
  const slots = relations.map(() => h("div"));
  const loading = Promise.all(relations.map(async (relation, at) =>
    fill(slots[at], await relativesCard(relation, subject, linkTo, signal).catch(notice))));
  return { slots, loading };
}
