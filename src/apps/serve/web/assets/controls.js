import { call } from "./api.js";
import { fill, h, notice } from "./dom.js";
import { icon } from "./icons.js";

/**
 * @param {string} label
 * @param {string} picture
 * @param {() => void} onclick
 */
export function stepButton(label, picture, onclick) {
  return h("button", { class: "step", title: label, "aria-label": label, onclick }, icon(picture));
}

/**
 * A button that is off while its work is under way, and shows why that has failed.
 * @param {Record<string, unknown>} attributes
 * @param {Child} content
 * @param {HTMLElement} problems
 * @param {() => Promise<unknown>} work
 */
export function workButton(attributes, content, problems, work) {
  async function onclick() {
    button.disabled = true;
    fill(problems, await work().then(() => null, notice));
    button.disabled = false;
  }
  const button = h("button", { ...attributes, onclick }, content);
  return button;
}

/**
 * Saves an answer of the API as a file. A link could not send the token.
 * @param {string} path
 */
export async function download(path) {
  const response = await call(path);
  const name = decodeURIComponent(String(response.headers.get("Content-Disposition")).split("''")[1]);
  const href = URL.createObjectURL(await response.blob());
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

/**
 * Escape closes it, as does leaving the page, and the focus then returns to where it was.
 * @param {Record<string, unknown>} attributes
 * @param {Child[]} children
 */
export function openDialog(attributes, ...children) {
  const element = h("dialog", { ...attributes, onclose: () => element.remove() }, children);
  /** The types of this compiler lack a dialog's methods. */
  const dialog = /** @type {HTMLElement & {showModal(): void, close(): void}} */ (element);
  document.body.append(dialog);
  addEventListener("popstate", () => dialog.close(), { once: true });
  dialog.showModal();
  return dialog;
}

/**
 * A dialog with a form. It stays open until `submit` has succeeded, so nothing that was typed is lost.
 * @param {string} title
 * @param {Child} fields
 * @param {string[]} actions Enter takes the first.
 * @param {(value: (name: string) => string, action: string) => Promise<unknown>} submit
 */
export function formDialog(title, fields, actions, submit) {
  const problems = h("div");
  let isBusy = false;
  /** @param {SubmitEvent} event */
  async function onsubmit(event) {
    event.preventDefault();
    if (isBusy) return;
    isBusy = true;
    const data = new FormData(form);
    const action = event.submitter ? String(event.submitter.textContent) : actions[0];
    await submit((name) => String(data.get(name) || "").trim(), action)
      .then(() => dialog.close(), (error) => fill(problems, notice(error)));
    isBusy = false;
  }
  const form = h("form", { class: "stack", onsubmit }, h("h2", {}, title), fields, problems,
    h("div", { class: "actions" }, actions.map((name, at) => h("button", { class: !at && "primary" }, name)),
      h("button", { type: "button", onclick: () => dialog.close() }, "Cancel")));
  const dialog = openDialog({ "aria-label": title }, form);
  return form;
}
