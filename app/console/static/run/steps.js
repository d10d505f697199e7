// The journal: each step, what it asked and got, and a fork from it.

import { get } from "../api.js";
import { h } from "../dom.js";
import { duration, json, money, words } from "../format.js";
import { output } from "../ui/code.js";
import { iconButton } from "../ui/controls.js";
import { dialog } from "../ui/dialogs.js";
import { card, fold } from "../ui/parts.js";
import { later } from "../ui/states.js";
import { fork } from "./actions.js";

/** JSON, with the line breaks of prompts and scripts as line breaks. */
const readable = (value) =>
  output(json(value).replace(/\\./g, (escape) => (escape === "\\n" ? "\n" : escape)));

function showStep(runId, { number, phase }) {
  const call = ({ effect, request, response, error, seconds }) =>
    fold(
      [effect, request.role && h("code", request.role), h("span.muted", duration(seconds))],
      [
        h("small", "Request"),
        readable(request),
        h("small", error ? "Error" : "Response"),
        readable(error ?? response),
      ],
    );
  async function journal() {
    const [step] = (await get(`/api/runs/${runId}/steps`, { cursor: number - 1, limit: 1 })).items;
    return [
      h("p.muted", `${duration(step.seconds)} · ${money(step.spending.cost_usd)}`),
      step.calls.map(call),
      fold("The state that it started from", readable(step.state)),
      fold("Outcome", readable(step.outcome)),
    ];
  }
  dialog(`Step ${number}: ${phase}`, later(journal), "drawer");
}

/** A batch can be forked from its first step alone. */
export function stepsCard(runId, kind, steps) {
  const line = (step) =>
    h(
      "li",
      h(
        "button.step",
        { onclick: () => showStep(runId, step) },
        h("span.muted", step.number),
        words(step.phase),
        h("small", duration(step.seconds)),
      ),
      (kind !== "batch" || step.number === 1) &&
        iconButton("fork", `Fork from step ${step.number}`, () => fork(runId, step)),
    );
  return card("Steps", h("ol.steps", steps.map(line)));
}
