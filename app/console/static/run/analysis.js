// An analysis: its answer, its plan, and what each round wrote, got and was told.

import { h } from "../dom.js";
import { plural } from "../format.js";
import { artifacts } from "../ui/artifacts.js";
import { python } from "../ui/code.js";
import { copyButton } from "../ui/controls.js";
import { markdown } from "../ui/markdown.js";
import { badge, card, cardWith, fold, notices } from "../ui/parts.js";
import { editButton, followUp, recipeButton } from "./actions.js";
import { dataOf, hasEnded } from "./follow.js";
import { declared, scriptOutput } from "./script.js";

/** Every step that was ever planned, in order, with the dropped ones marked. */
function planOf(events) {
  const all = [];
  for (const { steps, dropped } of dataOf(events, "plan.updated")) {
    const whole = [...steps, ...dropped];
    const standing = () => all.filter((step) => !step.dropped);
    all.push(...whole.slice(standing().length).map((text) => ({ text, dropped: false })));
    for (const step of standing().slice(steps.length)) step.dropped = true;
  }
  return all;
}

/** A round starts when a step is planned. Scripts before the first look into unknown files. */
function roundsOf(events) {
  const rounds = [{ attempts: [] }];
  for (const { type, data } of events) {
    const round = rounds.at(-1);
    if (type === "plan.updated" && !data.dropped.length)
      rounds.push({ step: data.steps.at(-1), attempts: [] });
    if (type === "code.written") round.attempts.push({ ...data });
    if (type === "script.finished") {
      if (!round.attempts.length) round.attempts.push({}); // A fork may start at the execution.
      round.attempts.at(-1).result = data;
    }
    if (type === "verdict.given") round.verdict = data;
  }
  return rounds;
}

/** An answer is data, not Markdown, unless it is a table. */
export function answerText(answer) {
  if (answer?.startsWith("|")) return markdown(answer);
  return answer && h(answer.length > 80 ? "p.verbatim" : "p.verbatim.answer", answer);
}

function answerCard(id, result, succeeded) {
  const standing = result.verified ? "verified" : result.answerable ? "unverified" : "unanswerable";
  return cardWith(
    succeeded ? "Answer" : "Work so far",
    [badge(standing), result.answer && copyButton(result.answer)],
    answerText(result.answer) || declared(result.declared),
    markdown(result.explanation),
    notices("warn", result.doubts),
    artifacts(id, result.artifacts),
    result.code &&
      h(
        "footer.spread",
        h(
          "small",
          `Read ${result.files_read.slice(0, 5).join(", ") || "no file"}${result.files_read.length > 5 ? " and more" : ""}`,
        ),
        h(".row", editButton(id, result.code), result.verified && recipeButton(id)),
      ),
  );
}

function planCard(steps) {
  const item = ({ text, dropped }) =>
    dropped ? h("li.dropped", h("s", text), " ", badge("dropped")) : h("li", text);
  return card("Plan", h("ol.plan", steps.map(item)));
}

function attempt(id, { code, result }) {
  return [python(code), result && scriptOutput(id, result)];
}

function roundCard(id, number, { step, attempts, verdict }) {
  const mended = attempts
    .slice(0, -1)
    .map((each) =>
      fold(`Failed with ${each.result?.error?.type ?? "an error"}, and was repaired`, attempt(id, each)),
    );
  return cardWith(
    number ? `Round ${number}` : "Before the first round",
    verdict && badge(verdict.verdict),
    step && h("p.muted", step),
    mended,
    attempts.length > 0 && attempt(id, attempts.at(-1)),
    verdict && [h("p.verdict", h("strong", "Verdict: "), verdict.reason), notices("warn", verdict.anomalies)],
  );
}

function contextCard(selected, recalled) {
  const partial = selected && selected.shown < selected.total;
  if (!partial && !selected?.warnings.length && !recalled) return null;
  return card(
    "Context",
    partial && h("p.muted", `The model is shown ${selected.shown} of ${plural(selected.total, "file")}.`),
    notices("warn", selected?.warnings),
    recalled &&
      fold(
        `Recalled from memory: ${recalled.memories.length}`,
        h(
          "ul",
          recalled.memories.map((each) => h("li", each.text)),
        ),
      ),
  );
}

export const context = (events) => [
  "context",
  contextCard,
  dataOf(events, "files.selected").at(-1),
  dataOf(events, "memory.recalled").at(-1),
];

export const analysisView = () => (run, events) => {
  let plan = planOf(events);
  if (!plan.length) plan = (run.result?.plan ?? []).map((text) => ({ text }));
  const rounds = roundsOf(events).map(
    (round, number) =>
      (number > 0 || round.attempts.length > 0 || round.verdict) && [
        `round ${number}`,
        roundCard,
        run.id,
        number,
        round,
      ],
  );
  return [
    run.result && ["answer", answerCard, run.id, run.result, run.status === "succeeded"],
    run.result && hasEnded(run) && ["follow-up", followUp, run.id],
    plan.length > 0 && ["plan", planCard, plan],
    ...rounds,
    context(events),
  ];
};
