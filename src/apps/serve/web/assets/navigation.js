/**
 * Keeps something with this entry of the history, for a reload or the way back.
 * @param {Place} place
 */
export function remember(place) {
  history.replaceState({ ...history.state, ...place }, "");
}

/** @returns {Place} */
export function remembered() {
  return history.state || {};
}

/** Notes where the reader is, unless the page that shows is already being left. */
export function rememberPosition() {
  if (!document.querySelector("main[aria-busy]")) remember({ scroll: scrollY, focus: keyInUse() });
}

/** What finds the focused control again after the page has been made anew. */
export function keyInUse() {
  return document.activeElement && document.activeElement.getAttribute("data-key");
}

/**
 * @param {Element} parent
 * @param {string | null | undefined} key
 * @returns {HTMLElement | null}
 */
export function findByKey(parent, key) {
  return key ? parent.querySelector(`[data-key="${CSS.escape(key)}"]`) : null;
}

/**
 * Makes a part of the page anew, and gives the focus back to its control that was in use.
 * @param {Element} part
 * @param {() => void} remake
 */
export function keepingFocus(part, remake) {
  const key = part.contains(document.activeElement) ? keyInUse() : null;
  remake();
  const successor = findByKey(part, key);
  if (successor) successor.focus({ preventScroll: true });
}

/**
 * Shows another page, or the same one with other parameters.
 * @param {string} href
 */
export function go(href) {
  rememberPosition();
  if (new URL(href, location.href).href === location.href) history.replaceState(null, "");
  else history.pushState(null, "", href);
  dispatchEvent(new PopStateEvent("popstate"));
}

/**
 * Keys that act anywhere on a page, unless the user is typing or a dialog is open.
 * @param {Record<string, () => void>} actions
 * @param {AbortSignal} [signal]
 */
export function onKeys(actions, signal) {
  addEventListener("keydown", (event) => {
    const { target } = event;
    const isTyping = target instanceof Element && target.matches("input:not([type=checkbox]), select");
    if (isTyping || document.querySelector("dialog[open]")) return;
    if (event.ctrlKey || event.metaKey || event.altKey || !actions[event.key]) return;
    event.preventDefault();
    actions[event.key]();
  }, { signal });
}

/**
 * Moves the focus among the elements that a selector finds.
 * @param {string} selector
 * @param {number} step
 */
export function moveFocus(selector, step) {
  const all = [...document.querySelectorAll(selector)];
  const next = all[Math.max(all.findIndex((each) => each === document.activeElement) + step, 0)];
  if (next instanceof HTMLElement) next.focus();
}
