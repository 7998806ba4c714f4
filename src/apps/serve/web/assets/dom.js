// All that the pages show is made here, from elements and text nodes. No string is ever parsed as HTML.

/**
 * @param {Element} parent
 * @param {Child[]} children
 */
export function fill(parent, ...children) {
  /** @type {(child: Child) => (Node | string)[]} */
  const flatten = (child) => {
    if (Array.isArray(child)) return child.flatMap(flatten);
    // An override could show "annex\u202Efdp.exe" as "annexexe.pdf".
    if (typeof child === "string") return [child.replace(/[\u202D\u202E]/g, "\uFFFD")];
    return child ? [child] : [];
  };
  const fragment = document.createDocumentFragment();
  for (const node of flatten(children)) fragment.append(node);
  parent.replaceChildren(fragment);
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, unknown>} attributes Also listeners, such as `onclick`, and `style` as an object.
 * @param {Child[]} children
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), /** @type {EventListener} */ (value));
    else if (name === "style") Object.assign(element.style, value);
    else if (value === true) element.setAttribute(name, "");
    else if (value || value === 0 || name === "alt") element.setAttribute(name, String(value));
  }
  fill(element, children);
  return element;
}

/** @param {string[]} pieces Every second one is a hit. */
export function marked(pieces) {
  return pieces.map((piece, at) => (at % 2 ? h("mark", {}, piece) : piece));
}

/**
 * @param {string | undefined} href Without one, it is plain text.
 * @param {Record<string, unknown>} attributes
 * @param {Child[]} children
 */
export function linkOrText(href, attributes, ...children) {
  return h(href ? "a" : "span", { href, ...attributes }, children);
}

/**
 * @param {Child} title
 * @param {Child[]} children
 */
export function card(title, ...children) {
  return h("section", { class: "card" }, h("h2", {}, title), children);
}

/** @param {unknown} problem */
export function notice(problem) {
  const text = problem instanceof Error ? problem.message : String(problem);
  return h("p", { class: "notice", role: "alert" }, text);
}

/** @param {string} status */
export function badge(status) {
  return h("span", { class: `badge ${status}` }, status);
}

/** @param {number} share From 0 to 1. */
export function meter(share) {
  return h("span", { class: "meter" }, h("span", { style: { width: `${Math.min(share, 1) * 100}%` } }));
}
