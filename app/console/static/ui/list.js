// A list that the server gives a page at a time.

import { get } from "../api.js";
import { fill, h } from "../dom.js";
import { button } from "./controls.js";
import { failure, loading } from "./states.js";

/** `query` and `none` are functions, since filters change. The element has `reload` and `refresh`. */
export function pagedList(path, query, draw, none) {
  const element = h(".stack", loading());
  let latest = 0;
  let shown = null;

  function append(list, page) {
    list.append(...page.items.map(draw));
    const more = async () => {
      const turn = ++latest;
      const next = await get(path, { limit: 50, ...query(), cursor: page.next });
      if (turn === latest) append(list, next);
    };
    if (list.parentNode === element) list.nextSibling?.remove();
    else fill(element, list);
    if (page.next) element.append(button("Show more", more));
  }

  async function load(quietly) {
    const turn = ++latest;
    try {
      const page = await get(path, { limit: 50, ...query() });
      if (turn !== latest || (quietly && shown === JSON.stringify(page))) return;
      shown = JSON.stringify(page);
      if (page.items.length) append(h("ul.entries"), page);
      else fill(element, none());
    } catch (error) {
      if (turn === latest && !quietly) fill(element, failure(error, element.reload));
    }
  }

  element.reload = () => load(false);
  // Not under the reader's hands: that would take away their focus, or the further pages that they opened.
  element.refresh = async () => {
    if (!element.matches(":focus-within") && element.querySelectorAll(".entry").length <= 50)
      await load(true);
  };
  element.reload();
  return element;
}
