// The controls that narrow a list.

import { h } from "../dom.js";
import { words } from "../format.js";
import { remember } from "../router.js";
import { coalesced } from "../timing.js";
import { options } from "./forms.js";

/** A search box, and a select for each of `choices`. They change `values`, which the address keeps. */
export function filters(list, values, placeholder, choices = {}) {
  const reload = coalesced(list.reload, 200);
  function control(tag, name, more, ...children) {
    const oninput = ({ target }) => {
      values[name] = target.value;
      remember(values);
      reload();
    };
    return h(tag, { "aria-label": words(name), value: values[name], oninput, ...more }, children);
  }
  return h(
    ".filters",
    control("input", "search", { type: "search", placeholder, maxlength: 200 }),
    Object.entries(choices).map(([name, own]) => control("select", name, {}, options(own))),
  );
}
