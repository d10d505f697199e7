import { all, get } from "../api.js";
import { h, live } from "../dom.js";
import { moment, money, words } from "../format.js";
import { decision } from "../run/decision.js";
import { here } from "../session.js";
import { poll } from "../timing.js";
import { card, heading, runLink } from "../ui/parts.js";
import { empty, later } from "../ui/states.js";

export async function inboxPage({ signal }) {
  const list = h(".stack");
  const show = live(list);
  function request(summary) {
    const about = [
      words(summary.kind),
      moment(summary.created_at),
      `${money(summary.usage.cost_usd)} so far`,
    ];
    const asked = later(async () => decision(await get(`/api/runs/${summary.id}`), refresh));
    return card(runLink(summary.id, summary.title), h(".about", about.join(" · ")), asked);
  }
  async function refresh() {
    const runs = await all("/api/runs", here({ status: "needs_human" }));
    const none = [
      "none",
      () => empty("inbox", "Nothing needs you", "Approvals, and runs that reach a limit, wait here."),
    ];
    show(...runs.map((run) => [run.id, request, run]), !runs.length && none);
    dispatchEvent(new Event("datamill:status"));
  }
  await refresh();
  poll(4000, signal, refresh);
  return h(".stack.narrow", heading("Inbox", "Runs in this workspace that wait for your decision."), list);
}
