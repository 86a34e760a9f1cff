// The one form that the home page needs. The others are in forms.js, which a first visit does not load.

import { h } from "./dom.js";
import { useStyles } from "./load.js";

useStyles("css/field.css");

/**
 * One text box and its button.
 * @param {string} label
 * @param {Record<string, unknown>} attributes of the box
 * @param {string} action the button's label
 * @param {(text: string) => unknown} submit
 */
export function lineForm(label, attributes, action, submit) {
  const input = h("input", { required: true, autocomplete: "off", spellcheck: "false", ...attributes });
  const form = h("form", "line", h("label", "field", label, input), h("button", "button", action));
  // The Enter that confirms an IME candidate is not a submit. Safari marks it only by its key code.
  input.onkeydown = (event) => {
    if (event.key === "Enter" && (event.isComposing || event.keyCode === 229)) event.preventDefault();
  };
  form.onsubmit = (event) => {
    event.preventDefault();
    submit(input.value);
  };
  return form;
}
