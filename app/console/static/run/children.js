// A run's descendants, as a tree whose branches load when they are opened.

import { get } from "../api.js";
import { h, live } from "../dom.js";
import { coalesced, unlessPassing } from "../timing.js";
import { button } from "../ui/controls.js";
import { badge, outcomeOf, runLink } from "../ui/parts.js";

const PARENTS = ["research", "task", "workflow"];
const STEP = 20;
const MOST = 1000;

export function childTree(runId) {
  const element = h("ul.tree");
  const show = live(element);
  const branches = new Map();
  let limit = STEP;

  function leaf(id, kind, title, outcome) {
    const line = h(".spread", h("span.clipped", { title }, runLink(id, title)), badge(outcome));
    if (!PARENTS.includes(kind)) return h("li", line);
    if (!branches.has(id)) {
      const tree = childTree(id);
      const fold = h(
        "details",
        { ontoggle: () => fold.open && tree.refresh() },
        h("summary", "Children"),
        tree.element,
      );
      branches.set(id, { fold, tree });
    }
    return h("li", line, branches.get(id).fold);
  }
  function more() {
    limit = Math.min(MOST, limit + 5 * STEP);
    return refresh();
  }
  const refresh = coalesced(async () => {
    const page = await get(`/api/runs/${runId}/children`, { limit }).catch(unlessPassing);
    if (!page) return;
    show(
      ...page.items.map((run) => [run.id, leaf, run.id, run.kind, run.title, outcomeOf(run)]),
      !page.items.length && ["none", () => h("li.muted", "None.")],
      page.next && limit < MOST && ["more", () => h("li", button("Show more", more))],
    );
    for (const { fold, tree } of branches.values()) if (fold.open) tree.refresh();
  }, 500);
  return { element, refresh };
}
