// Form controls, and copying to the clipboard.

import { withQuery } from "../net/http.js";
import { fill, h } from "./dom.js";
import { t } from "./i18n.js";
import { lineForm } from "./line.js";
import { button, errorText, toast } from "./ui.js";

/**
 * Says under the box that the name was saved, or why not.
 * @type {(name: string | undefined, rename: (name: string) => Promise<unknown> | undefined) => HTMLElement}
 */
export function nameForm(value, rename) {
  const answer = h("p", { class: "answer", role: "status" });
  const form = lineForm(t("name"), { value, dir: "auto" }, t("name.save"), async (name) => {
    fill(answer);
    try {
      await rename(name);
      fill(answer, t("name.saved"));
    } catch (error) {
      fill(answer, h("span", "refusal", errorText(error)));
    }
  });
  form.oninput = () => fill(answer);
  return h("div", "", form, answer, newPlayerLink());
}

/** On a shared computer, typing over the last person's name would relabel their scores. */
function newPlayerLink() {
  const [, party] = location.hash.match(/^#\/join\/(\w+)/i) ?? [];
  return h("a", { class: "not-you", href: withQuery("#/identity/new", { join: party }) }, t("identity.not_you"));
}

/** @type {(id: string, label: string, checked: boolean, change: (checked: boolean) => void) => HTMLElement} */
export function toggle(id, label, checked, change) {
  const input = h("input", { id, type: "checkbox", checked, onchange: () => change(input.checked) });
  return h("label", "toggle", input, label);
}

/**
 * Radio buttons drawn as a row of keys.
 * @param {string} name
 * @param {string} label
 * @param {[value: string, text: Child][]} options
 * @param {string} chosen
 * @param {(value: string) => void} choose
 */
export function choice(name, label, options, chosen, choose) {
  const keys = options.map(([value, text]) => {
    const attributes = { type: "radio", name, id: `${name}-${value}`, checked: value === chosen };
    return h("label", "", h("input", { ...attributes, onchange: () => choose(value) }), text);
  });
  return h("div", { class: "choice", role: "radiogroup", "aria-label": label }, keys);
}

/** @type {(label: string, text: () => string) => HTMLElement} */
export function copyButton(label, text) {
  const el = button(label, () => copy(el, text()));
  return el;
}

/** Shows the text if it cannot be copied. @type {(from: HTMLElement, text: string) => Promise<void>} */
export async function copy(from, text) {
  const written = await navigator.clipboard?.writeText(text).then(
    () => true,
    () => false,
  );
  toast(written || copyBySelection(from, text) ? t("copied") : text);
}

/** A plain-HTTP address has no clipboard API. @type {(from: HTMLElement, text: string) => boolean} */
function copyBySelection(from, text) {
  const box = h("textarea", { class: "unseen", readonly: true }, text);
  // Beside the button, since nothing outside an open dialog can be selected.
  from.after(box);
  box.select();
  const copied = document.execCommand("copy");
  box.remove();
  from.focus();
  return copied;
}
