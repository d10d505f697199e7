// A waterfall of a run's steps and its descendants', on one time axis.

import { get } from "../api.js";
import { h } from "../dom.js";
import { duration, money, percent } from "../format.js";
import { runLink } from "../ui/parts.js";

const TICKS = [0, 0.25, 0.5, 0.75, 1];
const WORK = { busy: "Model", good: "Sandbox", plain: "Other" };

function toneOf({ calls }) {
  const has = (effect) => calls.some((call) => call.effect === effect);
  return has("AskModel") ? "busy" : has("RunScript") ? "good" : "plain";
}

export async function waterfall(runId) {
  const { spans, more } = await get(`/api/eval/traces/${runId}`);
  if (!spans.length) return h("p.muted.nothing", "No step has finished yet.");
  const offset = (span) => (Date.parse(span.started_at) - Date.parse(spans[0].started_at)) / 1000;
  const whole = Math.max(...spans.map((span) => offset(span) + span.seconds)) || 1;

  function line(span) {
    const calls = span.calls.map((call) =>
      [call.role ?? call.effect, call.model, duration(call.seconds)].filter(Boolean).join(" "),
    );
    const style = { marginLeft: percent(offset(span) / whole), width: percent(span.seconds / whole) };
    return h(
      ".span",
      { title: [...calls, money(span.cost_usd)].join("\n") },
      h("span.clipped", { style: { paddingLeft: `${12 * (span.depth + 1)}px` } }, span.phase),
      h(".lane", h(`i.${toneOf(span)}`, { style })),
      h("small", duration(span.seconds)),
    );
  }
  function group([id, own]) {
    const [{ depth, title }] = own;
    return [
      h(".run.clipped", { style: { paddingLeft: `${12 * depth}px` } }, runLink(id, title)),
      own.map(line),
    ];
  }
  return [
    h(
      ".row",
      Object.entries(WORK).map(([tone, label]) => h(`span.badge.${tone}`, label)),
    ),
    h(
      ".waterfall",
      h(
        ".span",
        h("span"),
        h(
          ".spread.axis",
          TICKS.map((share) => h("small", duration(share * whole))),
        ),
      ),
      [...Map.groupBy(spans, (span) => span.run_id)].map(group),
    ),
    more && h("small", `The first ${spans.length} steps are shown.`),
  ];
}
