import { h } from "../dom.js";
import { duration, moment, money, words } from "../format.js";
import { remember } from "../router.js";
import { here } from "../session.js";
import { KINDS } from "../start/kinds.js";
import { coalesced, poll } from "../timing.js";
import { options } from "../ui/forms.js";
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
  const filters = { search: query.search ?? "", status: query.status ?? "", kind: query.kind ?? "" };
  const none = () =>
    Object.values(filters).some(Boolean)
      ? empty("search", "No run matches", "Try other words, or clear a filter.")
      : empty("clock", "No runs yet", h("a", { href: "#/" }, "Ask your first question"));
  const list = pagedList("/api/runs", () => here({ ...filters, search: filters.search.trim() }), line, none);
  const reload = coalesced(list.reload, 200);
  function filter(tag, name, more, ...children) {
    const oninput = ({ target }) => {
      filters[name] = target.value;
      remember(filters);
      reload();
    };
    return h(tag, { "aria-label": words(name), value: filters[name], oninput, ...more }, children);
  }
  const choices = (any, values) => options([["", any], ...values.map((each) => [each, nameOf(each)])]);
  poll(3000, signal, list.refresh);
  return h(
    ".stack",
    heading(
      "Runs",
      "Everything started in this workspace, newest first.",
      h("a.button.primary", { href: "#/" }, icon("plus"), "New run"),
    ),
    h(
      ".filters",
      filter("input", "search", { type: "search", placeholder: "Search runs", maxlength: 200 }),
      filter("select", "status", {}, choices("Any status", STATUSES)),
      filter("select", "kind", {}, choices("Any kind", Object.keys(KINDS))),
    ),
    list,
  );
}
