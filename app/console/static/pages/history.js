import { h } from "../dom.js";
import { duration, moment, money, words } from "../format.js";
import { here } from "../session.js";
import { KINDS } from "../start/kinds.js";
import { poll } from "../timing.js";
import { filters } from "../ui/filters.js";
import { icon } from "../ui/icons.js";
import { pagedList } from "../ui/list.js";
import { badge, entry, heading, nameOf, outcomeOf, runLink, titleOf } from "../ui/parts.js";
import { empty } from "../ui/states.js";

const STATUSES = ["queued", "running", "paused", "needs_human", "succeeded", "failed", "cancelled"];

function line(run) {
  const about = [
    words(run.kind),
    moment(run.created_at),
    duration(run.usage.seconds),
    money(run.usage.cost_usd),
  ];
  return entry(
    KINDS[run.kind]?.picture ?? "retry",
    runLink(run.id, titleOf(run)),
    about.join(" · "),
    badge(outcomeOf(run)),
  );
}

export async function historyPage({ query, signal }) {
  const wanted = { search: query.search ?? "", status: query.status ?? "", kind: query.kind ?? "" };
  const none = () =>
    Object.values(wanted).some(Boolean)
      ? empty("search", "No run matches", "Try other words, or clear a filter.")
      : empty("clock", "No runs yet", h("a", { href: "#/" }, "Ask your first question"));
  const list = pagedList("/api/runs", () => here({ ...wanted, search: wanted.search.trim() }), line, none);
  const choices = (any, values) => [["", any], ...values.map((each) => [each, nameOf(each)])];
  poll(3000, signal, list.refresh);
  return h(
    ".stack",
    heading(
      "Runs",
      "Everything started in this workspace, newest first.",
      h("a.button.primary", { href: "#/" }, icon("plus"), "New run"),
    ),
    filters(list, wanted, "Search runs", {
      status: choices("Any status", STATUSES),
      kind: choices("Any kind", Object.keys(KINDS)),
    }),
    list,
  );
}
