// The pieces that pages are laid out with.

import { h } from "../dom.js";
import { percent, words } from "../format.js";
import { icon } from "./icons.js";

const TONES = {
  good: ["succeeded", "verified", "sufficient", "accepted", "met", "correct", "reviewed"],
  busy: ["running", "started"],
  warn: [
    "needs_human",
    "needs_review",
    "needs_approval",
    "paused",
    "unverified",
    "unanswerable",
    "insufficient",
    "some_failed",
    "not_accepted",
  ],
  bad: ["failed", "refused", "not_met", "wrong"],
};
const NAMES = { needs_human: "Needs you", unverified: "Not verified" };
const BATCH_TITLES = new Map([
  ["extract", "Extract fields from every file"],
  ["parse", "Parse every file"],
  ["script", "Run a script on every file"],
]);
const TELLING_REASONS = ["verified", "unverified", "unanswerable", "some_failed", "needs_review"];

export const toneOf = (status) => Object.keys(TONES).find((tone) => TONES[tone].includes(status)) ?? "plain";
export const nameOf = (status) => NAMES[status] ?? words(status);
export const badge = (status) => h(`span.badge.${toneOf(status)}`, nameOf(status));

/** "Succeeded" alone would hide an answer that is not verified. */
export const outcomeOf = ({ status, stop_reason }) =>
  TELLING_REASONS.includes(stop_reason) ? stop_reason : status;

/** A batch that asks no question has its operation for a title. */
export const titleOf = ({ kind, title }) => (kind === "batch" && BATCH_TITLES.get(title)) || title;

export const heading = (title, about, ...actions) =>
  h("header.heading", h("", h("h1", title), about && h(".about", about)), h(".row", actions));

export const card = (title, ...content) => cardWith(title, null, content);

export const cardWith = (title, actions, ...content) =>
  h("section.card", title && h("header", h("h2", title), h(".row", actions)), content);

export const notice = (tone, ...content) => h(`.notice.${tone}`, icon("alert"), h("", content));

export const notices = (tone, messages) =>
  messages?.length > 0 &&
  notice(
    tone,
    messages.map((each) => h("p", each)),
  );

export const fold = (title, content, open) =>
  h("details.fold", { open }, h("summary", title), h(".stack", content));

export const stat = (label, value, about) =>
  h(".stat", h("span", label), h("strong", value), about && h("small", about));

export const runLink = (id, label) => h("a", { href: `#/runs/${id}` }, label);

export function meter(label, used, limit, format) {
  const share = limit ? Math.min(1, used / limit) : 0;
  return h(
    ".meter",
    h(".spread", h("span.muted", label), h("span", format(used), h("span.muted", ` of ${format(limit)}`))),
    h(".track", h(share > 0.85 ? "i.warn" : "i.busy", { style: { width: percent(share) } })),
  );
}

const tableRow = (cells) =>
  h(
    "tr",
    cells.map((cell) => h("td", [cell])),
  );

export const table = (columns, rows) =>
  h(
    ".scroller",
    { tabindex: 0 },
    h(
      "table",
      h(
        "thead",
        h(
          "tr",
          columns.map((name) => h("th", name)),
        ),
      ),
      h("tbody", rows.map(tableRow)),
    ),
  );

/** A line of a list: what it is, a second line about it, and what goes at its end. */
export const entry = (picture, title, about, ...end) =>
  h("li.entry", icon(picture), h(".what", h(".title", title), h(".about", about)), h(".row", end));
