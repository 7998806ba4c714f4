import { addressesPage } from "./addresses.js";
import { ApiError, acceptToken, get, repeat } from "./api.js";
import { announcements, failures } from "./changes.js";
import { fill, h, notice } from "./dom.js";
import { itemPage } from "./item.js";
import { jobsPage } from "./jobs.js";
import { findByKey, go, keyInUse, moveFocus, onKeys, rememberPosition, remembered } from "./navigation.js";
import { overviewPage } from "./overview_page.js";
import { reviewPage } from "./review.js";
import { searchPage } from "./search.js";
import { site } from "./site.js";

/** @type {Record<string, Page>} */
const PAGES = {
  "": searchPage, item: itemPage, review: reviewPage, addresses: addressesPage, overview: overviewPage,
  jobs: jobsPage,
};

const header = /** @type {HTMLElement} */ (document.querySelector("header"));
const main = /** @type {HTMLElement} */ (document.querySelector("main"));
const working = h("a", { class: "working", href: "/overview", hidden: true }, "A job is running");
const outage = h("div", { class: "outage" });
const section = () => location.pathname.split("/")[1];
let leaving = new AbortController();
let scrolling = 0;

function markCurrentTab() {
  for (const tab of header.querySelectorAll("nav a")) {
    const isCurrent = tab.getAttribute("href") === `/${section().replace("item", "")}`;
    tab.setAttribute("aria-current", isCurrent ? "page" : "false");
  }
}

/** @param {Status} status */
function showWork(status) {
  working.hidden = !status.job || status.job.state !== "running";
}

/** @param {Status} status */
function showHeader(status) {
  /** @type {(href: string, name: string) => Node} */
  const tab = (href, name) => h("a", { href }, name);
  const logo = document.querySelector("link[rel=icon]");
  fill(header,
    h("a", { class: "brand", href: "/" }, h("img", { src: logo && logo.getAttribute("href"), alt: "" }),
      "Windrow"),
    h("nav", { "aria-label": "Sections" }, tab("/", "Search"), tab("/review", "Review"),
      tab("/addresses", "Addresses"), tab("/overview", "Overview"), status.runner && tab("/jobs", "Jobs")),
    working, h("span", { class: "index-name" }, status.name));
  showWork(status);
}

/** @param {unknown} error */
function failurePage(error) {
  const isLocked = error instanceof ApiError && error.status === 401;
  const title = isLocked ? "This index is private" : "That did not work";
  const advice = isLocked ? h("p", {}, "Open the link that the server printed at its start.") : notice(error);
  return { title, content: h("div", { class: "empty" }, h("h1", {}, title), advice) };
}

/** The page's text boxes. */
const textBoxes = () =>
  [...main.querySelectorAll("input")].filter(({ name, type }) => name && type === "text");

/** The old page stays until the new one is ready. What was typed meanwhile stays too, as does the focus. */
async function show() {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  main.setAttribute("aria-busy", "true");
  const place = remembered();
  const untouched = new Map(textBoxes().map((box) => [box, box.value]));
  const page = await PAGES[section()](new URLSearchParams(location.search), signal).catch(failurePage);
  if (signal.aborted) return;

  const inUse = keyInUse();
  const edited = textBoxes().filter((box) => box.value !== untouched.get(box));
  document.title = `${page.title} · ${site.name}`;
  fill(main, typeof page.content === "function" ? page.content() : page.content);
  main.removeAttribute("aria-busy");
  markCurrentTab();
  let focused = findByKey(main, place.focus) || findByKey(main, inUse) || main.querySelector("[data-first]");
  for (const { name, value } of edited) {
    const box = textBoxes().find((each) => each.name === name);
    if (box) focused = Object.assign(box, { value });
  }
  (focused || main).focus({ preventScroll: true });
  scrollTo(0, place.scroll || 0);
  if (place.scroll === undefined && focused && focused.hasAttribute("data-first"))
    focused.scrollIntoView({ block: "nearest" });
}

/** @param {MouseEvent} event */
function followLink(event) {
  const link = event.target instanceof Element && event.target.closest("a[href]:not([download])");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  go(/** @type {HTMLAnchorElement} */ (link).href);
}

/** @param {Event} event Its detail says why a refresh failed, or is empty. */
function showOutage(event) {
  const problem = /** @type {CustomEvent<string>} */ (event).detail;
  if (Boolean(problem) === document.body.classList.contains("out-of-date")) return;
  document.body.classList.toggle("out-of-date");
  fill(outage, problem && notice(`This page is out of date. ${problem}`));
}

header.after(h("aside", { "aria-label": "Messages" }, outage, failures, announcements));
addEventListener("refreshed", showOutage);
history.scrollRestoration = "manual";
addEventListener("popstate", show);
addEventListener("beforeunload", rememberPosition);
addEventListener("scroll", () => {
  clearTimeout(scrolling);
  scrolling = setTimeout(rememberPosition, 150);
});
addEventListener("click", followLink);
onKeys({ "/": () => (main.querySelector(".field input") ? moveFocus(".field input", 0) : go("/")) });

acceptToken().then(() => get("status")).then((status) => {
  Object.assign(site, { name: status.name, mayReview: status.may_review });
  showHeader(status);
  if (status.items === undefined && !section()) history.replaceState(null, "", "/overview");
  repeat(async () => showWork(await get("status")), 5);
  return show();
}, (error) => fill(main, failurePage(error).content));
