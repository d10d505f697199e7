// What stands in for content that is absent, on its way or out of reach.

import { fill, h } from "../dom.js";
import { icon } from "./icons.js";

export const loading = () =>
  h(".loading", { role: "progressbar", "aria-label": "Loading" }, h("i"), h("i"), h("i"));

export const empty = (picture, title, ...advice) =>
  h(".empty", icon(picture), h("h2", title), h("p", advice));

export function failure(error, retry) {
  if (error.status === undefined) reportError(error);
  const again = h("button.button", { type: "button", onclick: retry }, "Try again");
  return h(
    ".empty",
    { role: "alert" },
    icon("alert"),
    h("h2", "This could not be loaded"),
    h("p", error.message),
    again,
  );
}

/** An element that fills itself with what `load` gives. */
export function later(load) {
  const element = h(".stack");
  async function attempt() {
    fill(element, loading());
    fill(element, await load().catch((error) => failure(error, attempt)));
  }
  attempt();
  return element;
}
