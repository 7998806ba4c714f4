import { afterChanges, allChangesMade, announce } from "./changes.js";
import { stepButton } from "./controls.js";
import { fill, h, notice } from "./dom.js";
import { selectionIn } from "./facets.js";
import { formatCount } from "./format.js";
import { icon } from "./icons.js";
import { go, onKeys } from "./navigation.js";
import { getResults, hitLink, resultsLink } from "./search.js";
import { site } from "./site.js";
import { tagAtOnce } from "./tagging.js";

/** How far the item is looked for around its last place among the hits. */
const REACH = 10;

/**
 * The way back to the search that led here, and on to its other hits. Tagging may take hits out of that
 * search, so the item's place is found anew after each change, and no hit is skipped.
 * @param {NonNullable<import("./tagging.js").Target["item"]>} item
 * @param {URLSearchParams} params `hit` names the hit, if the item is only a relative of it.
 * @param {AbortSignal} signal
 */
export function searchTrail(item, params, signal) {
  const own = params.get("hit") || item.id;
  const [yes, no] = [params.get("yes"), params.get("no")];
  const dependsOnTags = yes || params.has("tag") || /tag/i.test(String(params.get("q")));
  const back = h("a", { href: resultsLink(params, Number(params.get("at")), own) }, icon("left"),
    h("span", {}, yes ? "Queue of " : "Hits for ", h("b", {}, params.get("q"))));
  const label = h("span", { class: "place" });
  let at = Number(params.get("at"));
  /** @type {number | undefined} */
  let total;

  /** @returns {Promise<(string | undefined)[]>} The links to the hit before and the hit after. */
  async function locate() {
    const start = Math.max(at - REACH, 0);
    const found = await getResults(params, start, 2 * REACH + 1, signal);
    const place = found.hits.findIndex((hit) => hit.id === own);
    const othersGone = Math.max((total || 0) - found.total - 1, 0);
    total = found.total;
    at = place >= 0 ? start + place : yes ? 0 : Math.max(at - othersGone, 0);
    if (at < start) return locate();
    fill(label, place >= 0 ? `${formatCount(at + 1)} of ${formatCount(total)}`
      : `${formatCount(total)} left`);
    back.href = resultsLink(params, at, own);
    return [at - 1, place >= 0 ? at + 1 : at].map((number) =>
      found.hits[number - start] && hitLink(found.hits[number - start], params, number));
  }

  /** @type {Promise<(string | undefined)[]>} */
  let neighbours = Promise.resolve([]);
  function relocate() {
    neighbours = neighbours.then(locate).catch((error) => {
      fill(label, notice(error));
      return [];
    });
  }

  /** @param {0 | 1} side */
  async function step(side) {
    if (dependsOnTags) await allChangesMade();
    const href = (await neighbours)[side];
    if (signal.aborted) return;
    if (href) go(href);
    else announce(side ? "This is the last hit" : "This is the first hit");
  }

  /** @type {(add: string, remove: string) => Promise<unknown>} */
  const judge = async (add, remove) => (await tagAtOnce(item, { add: [add], remove: [remove] })) && step(1);
  /** @type {(key: string, add: string, remove: string) => Node} */
  const verdictButton = (key, add, remove) => {
    onKeys({ [key]: () => judge(add, remove) }, signal);
    return h("button", { onclick: () => judge(add, remove) }, h("kbd", {}, key), add);
  };

  const hasPlace = params.has("at");
  if (hasPlace) {
    relocate();
    if (dependsOnTags) afterChanges(relocate, signal);
    onKeys({ k: () => step(0), j: () => step(1) }, signal);
  }
  const element = h("nav", { class: "trail", "aria-label": "Search" }, back,
    hasPlace && h("div", { class: "page-controls" },
      yes && no && site.mayReview && [verdictButton("y", yes, no), verdictButton("x", no, yes)], label,
      stepButton("Previous item (k)", "left", () => step(0)),
      stepButton("Next item (j)", "right", () => step(1))));
  return { element, hits: () => (total ? { selection: selectionIn(params), total } : undefined) };
}
