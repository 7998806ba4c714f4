// The parts from which lists of items are made.

import { call, query } from "./api.js";
import { h } from "./dom.js";
import { formatCount } from "./format.js";
import { icon } from "./icons.js";

/** @param {Summary} item */
export function titleOf(item) {
  return item.title || (item.kind === "message" ? "(no subject)" : item.name);
}

/** @param {string | null} mailbox Such as "Ann Lee <ann@example.org>". */
export function personIn(mailbox) {
  return mailbox && (mailbox.replace(/\s*<[^<>]*>$/, "") || mailbox);
}

/**
 * An img cannot send the token itself, so its picture is fetched first.
 * @param {Summary} item
 * @param {string} path Below the item's own.
 * @param {"small" | "large"} size
 * @param {number} page
 */
export async function pictureOf(item, path, size, page) {
  const src = URL.createObjectURL(await (await call(`items/${item.id}/${path}`)).blob());
  const onload = () => URL.revokeObjectURL(src);
  return h("img", { class: `thumbnail ${size}`, alt: `Page ${page} of ${item.name}`, src, onload });
}

/** @param {Summary} item */
export function thumbnail(item) {
  const slot = h("span", { class: "thumbnail-slot" });
  pictureOf(item, "thumbnail", "small", 1).then((picture) => slot.append(picture), () => slot.remove());
  return slot;
}

/**
 * Links to the pages before and after, by the `start` parameter.
 * @param {URLSearchParams} params
 * @param {number} size
 * @param {number} total
 */
export function pager(params, size, total) {
  const start = Number(params.get("start"));
  /** @type {(to: number, name: string, ...content: Child[]) => Node} */
  const link = (to, name, ...content) => (to > -size && to < total
    ? h("a", { class: "button", rel: name, href: query({ start: to > 0 ? to : null }, params) }, content)
    : h("button", { disabled: true }, content));
  const range = `${formatCount(Math.min(start + 1, total))}–${formatCount(Math.min(start + size, total))}`;
  return (total > size || start > 0) && h("nav", { class: "pager", "aria-label": "More" },
    link(Math.min(start, total) - size, "prev", icon("left"), "Previous"),
    h("span", { class: "faint" }, `${range} of ${formatCount(total)}`),
    link(start + size, "next", "Next", icon("right")));
}
