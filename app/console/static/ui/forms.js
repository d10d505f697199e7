// Labelled fields, and forms that show why they were refused.

import { ApiError } from "../api.js";
import { fill, h } from "../dom.js";
import { notice } from "./parts.js";

let fields = 0;

export function field(label, control, hint) {
  control.id = `field-${++fields}`;
  if (hint) control.setAttribute("aria-describedby", `${control.id}-hint`);
  return h(
    ".field",
    h("label", { for: control.id }, label),
    control,
    hint && h("small", { id: `${control.id}-hint` }, hint),
  );
}

export const input = (label, name, { hint, ...more } = {}) =>
  field(label, h("input", { name, ...more }), hint);

export const prose = (label, name, { hint, ...more } = {}) =>
  field(label, h("textarea", { name, rows: 3, ...more }), hint);

export const source = (label, name, { hint, ...more } = {}) =>
  field(label, h("textarea.source", { name, rows: 12, spellcheck: "false", required: true, ...more }), hint);

/** An option is its own label, or `[value, label]`. */
export const options = (choices) =>
  choices
    .map((each) => (Array.isArray(each) ? each : [each, each]))
    .map(([value, label]) => h("option", { value }, label));

export const select = (label, name, choices, { hint, ...more } = {}) =>
  field(label, h("select", { name, ...more }, options(choices)), hint);

export const check = (label, name, more) =>
  h("label.check", h("input", { type: "checkbox", name, ...more }), h("span", label));

export const submit = (label, more) => h("button.button.primary", more ?? {}, label);

export const textOf = (data, name) => (data.get(name)?.trim() ? data.get(name) : undefined);
export const numberOf = (data, name) => (data.get(name) ? Number(data.get(name)) : undefined);
export const linesOf = (data, name) =>
  data
    .get(name)
    .split("\n")
    .filter((line) => line.trim());

/** A fault in what was typed, shown as the server's refusals are. */
export const invalid = (message) => new ApiError(422, message);

export function parseJson(text, what) {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw invalid(`${what} is not valid JSON: ${error.message}`);
  }
}

/** `send` gets the form's data. Its last child holds the buttons, and a refusal is shown above them. */
export function form(send, ...children) {
  const refusal = h(".refusal", { role: "alert" });
  const element = h("form.stack", { onsubmit, onkeydown }, children.slice(0, -1), refusal, children.at(-1));
  function onkeydown(event) {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) element.requestSubmit();
  }
  async function onsubmit(event) {
    event.preventDefault();
    if (element.ariaBusy) return;
    element.ariaBusy = "true";
    fill(refusal);
    try {
      await send(new FormData(element, event.submitter), element);
    } catch (error) {
      fill(refusal, notice("bad", error.message));
      if (error.status === undefined) throw error;
    } finally {
      element.ariaBusy = null;
    }
  }
  // A field in a closed fold could not show what is wrong with it.
  element.addEventListener(
    "invalid",
    ({ target }) => target.closest("details")?.setAttribute("open", ""),
    true,
  );
  return element;
}
