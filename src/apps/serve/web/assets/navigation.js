/**
 * Shows another page, or the same one with other parameters.
 * @param {string} href
 */
export function go(href) {
  history.replaceState({ scroll: scrollY }, "");
  if (new URL(href, location.href).href === location.href) history.replaceState(null, "");
  else history.pushState(null, "", href);
  dispatchEvent(new PopStateEvent("popstate"));
}

/**
 * Keys that act anywhere on a page, unless the user is typing.
 * @param {Record<string, () => void>} actions
 * @param {AbortSignal} [signal]
 */
export function onKeys(actions, signal) {
  addEventListener("keydown", (event) => {
    const { target } = event;
    const isTyping = target instanceof Element && target.matches("input:not([type=checkbox]), select");
    if (isTyping || event.ctrlKey || event.metaKey || event.altKey || !actions[event.key]) return;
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
