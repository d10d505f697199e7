// How the workspace's latest runs went.

import { get } from "../api.js";
import { h } from "../dom.js";
import { count, duration, money, percent, plural } from "../format.js";
import { here } from "../session.js";
import { bars, columns } from "../ui/charts.js";
import { card, nameOf, outcomeOf, stat, table, toneOf } from "../ui/parts.js";
import { empty } from "../ui/states.js";

const RUNS = 200;
const DAYS = 14;
const DAY = 86_400_000;

const sum = (list, name) => list.reduce((total, each) => total + each[name], 0);

function outcomes(tallies) {
  const outcome = ({ label }) => outcomeOf({ status: label.split("/")[0], stop_reason: label.split("/")[1] });
  const point = ([name, own]) => ({ label: nameOf(name), value: sum(own, "count"), tone: toneOf(name) });
  return [...Map.groupBy(tallies, outcome)].map(point).sort((one, other) => other.value - one.value);
}

/** The days up to the last with a run, empty ones too, so that the axis is time. */
function daily(days, name) {
  const [first, last] = [days[0], days.at(-1)].map((each) => Date.parse(each.day));
  const length = Math.min(DAYS, Math.max(7, (last - first) / DAY + 1));
  return Array.from({ length }, (_, place) => {
    const day = new Date(last - (length - 1 - place) * DAY).toISOString().slice(0, 10);
    return { label: day.slice(5), value: days.find((each) => each.day === day)?.[name] ?? 0 };
  });
}

function callCards(calls) {
  const several = new Set(calls.map((each) => each.model)).size > 1;
  const by = (name) =>
    calls.map((each) => ({ label: several ? `${each.role} · ${each.model}` : each.role, value: each[name] }));
  const row = (each) => [
    each.role,
    each.model,
    count(each.calls),
    duration(each.median_seconds),
    duration(each.p95_seconds),
    count(each.prompt_tokens),
    count(each.output_tokens),
    percent(each.cache_hit_rate),
    money(each.cost_usd),
  ];
  return [
    h(
      ".pair",
      card("Cost by role and model", bars(by("cost_usd"), { format: money })),
      card("Median latency by role and model", bars(by("median_seconds"), { format: duration })),
    ),
    card(
      "Model calls",
      table(
        [
          "Role",
          "Model",
          "Calls",
          "Median",
          "95th percentile",
          "Tokens in",
          "Tokens out",
          "Cache hits",
          "Cost",
        ],
        calls.map(row),
      ),
    ),
  ];
}

export async function overview() {
  const summary = await get("/api/eval/summary", here({ runs: RUNS }));
  if (!summary.runs) return empty("chart", "Nothing to measure yet", h("a", { href: "#/" }, "Start a run"));
  const { calls, days } = summary;
  const tallied = (tallies, tone = "busy") =>
    tallies.map(({ label, count }) => ({ label, value: count, tone }));
  const verified = summary.outcomes.find((each) => each.label === "succeeded/verified")?.count ?? 0;
  return [
    h(
      ".stats",
      stat("Runs", count(summary.runs), summary.runs === RUNS ? "The latest" : "In this workspace"),
      stat("Verified answers", count(verified), "Checked, not known to be correct"),
      stat("Cost", money(summary.cost_usd), plural(sum(calls, "calls"), "model call")),
      stat(
        "Cache hits",
        percent(sum(calls, "cache_read_tokens") / (sum(calls, "prompt_tokens") || 1)),
        "Of prompt tokens",
      ),
    ),
    h(
      ".pair",
      card("Outcomes", bars(outcomes(summary.outcomes))),
      card(
        "Repairs by error type",
        bars(tallied(summary.repairs, "warn"), { none: "No script has failed." }),
      ),
      card(
        "Analyses by number of rounds",
        columns(tallied(summary.rounds), { none: "No analysis has finished." }),
      ),
      card(
        "Cost by day (UTC)",
        columns(daily(days, "cost_usd"), { format: (dollars) => (dollars ? money(dollars) : "") }),
      ),
    ),
    calls.length > 0 && callCards(calls),
  ];
}
