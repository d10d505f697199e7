// A workflow: its output, and each step or iteration.

import { h } from "../dom.js";
import { duration } from "../format.js";
import { artifacts } from "../ui/artifacts.js";
import { markdown } from "../ui/markdown.js";
import { badge, card, cardWith, notice, notices, runLink } from "../ui/parts.js";
import { dataOf } from "./follow.js";

const MOST_SHOWN = 100;
const keyOf = (step) => `step ${step.id} ${step.iteration}`;

/** The result has every step's status but not every output, and the events have the outputs. */
function stepsOf(result, events) {
  const told = new Map(dataOf(events, "workflow.step").map((step) => [keyOf(step), step]));
  const current = new Map(
    result.steps.map((step) => [keyOf(step), (step.output_omitted && told.get(keyOf(step))) || step]),
  );
  return [...[...told.values()].filter((step) => !current.has(keyOf(step))), ...current.values()];
}

function stepCard({ name, iteration, status, seconds, verified, output, error, run_id }) {
  const marks = [
    seconds != null && h("small", duration(seconds)),
    verified != null && badge(verified ? "verified" : "unverified"),
    badge(status),
  ];
  return cardWith(
    iteration ? `${name}, iteration ${iteration}` : name,
    marks,
    markdown(output),
    error && notice("bad", error.message),
    run_id && runLink(run_id, "Open its run"),
  );
}

const outputCard = (id, output, unverified, made) =>
  card(
    "Output",
    markdown(output),
    notices(
      "warn",
      unverified.map((step) => `The answer of ${step} is not verified.`),
    ),
    artifacts(id, made),
  );

export const workflowView =
  () =>
  ({ id, result, status }, events) => {
    if (!result) return [];
    const steps = stepsOf(result, events);
    return [
      status === "succeeded" && [
        "output",
        outputCard,
        id,
        result.output,
        result.unverified,
        result.artifacts,
      ],
      steps.length > MOST_SHOWN && [
        "cut",
        () => h("p.muted", `The latest ${MOST_SHOWN} iterations are shown.`),
      ],
      ...steps.slice(-MOST_SHOWN).map((step) => [keyOf(step), stepCard, step]),
    ];
  };
