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
 * @param {Summary} item
 * @param {"small" | "large"} size
 * @param {number} page
 */
export function thumbnail(item, size, page = 1) {
  const picture = h("img", { class: `thumbnail ${size}`, alt: `Page ${page} of ${item.name}` });
  // An img cannot send the token itself.
  const answer = call(`items/${item.id}/thumbnail${query({ size, page })}`);
  answer.then((response) => response.blob()).then((blob) => {
    picture.onload = () => URL.revokeObjectURL(picture.src);
    picture.src = URL.createObjectURL(blob);
  }, () => picture.remove());
  return picture;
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
  const link = (to, name, ...content) => h("a", {
    class: "button", rel: name,
    href: to > -size && to < total && query({ start: to > 0 ? to : null }, params),
  }, content);
  const range = `${formatCount(Math.min(start + 1, total))}–${formatCount(Math.min(start + size, total))}`;
  return (total > size || start > 0) && h("nav", { class: "pager", "aria-label": "Pages" },
    link(Math.min(start, total) - size, "prev", icon("left"), "Previous"),
    h("span", { class: "faint" }, `${range} of ${formatCount(total)}`),
    link(start + size, "next", "Next", icon("right")));
}
