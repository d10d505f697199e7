// What waits for a person: runs that need a decision, and batches' files that need review.

import { all, get } from "../api.js";
import { h, live } from "../dom.js";
import { moment, money, plural, words } from "../format.js";
import { decision } from "../run/decision.js";
import { here } from "../session.js";
import { poll } from "../timing.js";
import { card, entry, heading, runLink, titleOf } from "../ui/parts.js";
import { empty, later } from "../ui/states.js";

const BATCHES = 20;

/** To count a batch's files reads them all, so it is done for the latest alone, and is not polled. */
async function batchesToReview() {
  const { items } = await get("/api/runs", here({ kind: "batch", limit: BATCHES }));
  const batches = await Promise.all(items.map(({ id }) => get(`/api/runs/${id}`)));
  return batches.filter((batch) => batch.result.needs_review > 0);
}

function reviewLine(batch) {
  const { needs_review: doubted, total } = batch.result;
  return entry(
    "layers",
    runLink(batch.id, titleOf(batch)),
    `${plural(total, "file")} · ${moment(batch.created_at)}`,
    h("a.button", { href: `#/runs/${batch.id}?status=needs_review` }, `Review ${plural(doubted, "file")}`),
  );
}

function request(run, decided) {
  const about = [words(run.kind), moment(run.created_at), `${money(run.usage.cost_usd)} so far`];
  const asked = later(async () => decision(await get(`/api/runs/${run.id}`), decided));
  return card(runLink(run.id, titleOf(run)), h(".about", about.join(" · ")), asked);
}

export async function inboxPage({ signal }) {
  const list = h(".stack");
  const show = live(list);
  const batches = await batchesToReview();
  const reviews = batches.length > 0 && h("ul.entries", batches.map(reviewLine));
  const none = empty("inbox", "Nothing needs you", "Approvals, reached limits and doubted files wait here.");
  async function refresh() {
    const runs = await all("/api/runs", here({ status: "needs_human" }));
    show(...runs.map((run) => [run.id, () => request(run, refresh), run]), reviews || (!runs.length && none));
    dispatchEvent(new Event("datamill:status"));
  }
  await refresh();
  poll(4000, signal, refresh);
  return h(".stack.narrow", heading("Inbox", "What waits for your decision or review here."), list);
}
