// A task: its output, the critic's judgement, and every use of a tool.

import { h } from "../dom.js";
import { json, words } from "../format.js";
import { artifacts } from "../ui/artifacts.js";
import { output, python } from "../ui/code.js";
import { markdown } from "../ui/markdown.js";
import { badge, card, cardWith, fold, notice, notices, runLink } from "../ui/parts.js";
import { context } from "./analysis.js";

function roundsOf(events) {
  const rounds = [];
  for (const { type, data } of events) {
    if (!/^(task|tool)\./.test(type)) continue;
    if (type === "task.planned" || !rounds.length) rounds.push({ actions: {} });
    const round = rounds.at(-1);
    if (type === "task.planned")
      for (const node of data.nodes) round.actions[node.id] = { node, status: "pending" };
    else if (type === "task.judged") round.judged = data;
    else if (type === "task.adapted") round.adapted = data;
    else round.actions[data.node.id] = data;
  }
  return rounds;
}

function action({ node, status, error, run_id, output: given }) {
  const { code, ...others } = node.task ?? node.arguments;
  const shown = typeof code === "string" ? others : (node.task ?? node.arguments);
  return fold(
    [h("code", node.tool ?? "sub-task"), h("span.muted", node.id), badge(status)],
    [
      typeof code === "string" && python(code),
      Object.keys(shown).length > 0 && output(json(shown)),
      error && notice("bad", error.message),
      output(given),
      run_id && runLink(run_id, "Open its run"),
    ],
  );
}

const judgement = ({ criterion, met, reason }) =>
  h("li.entry", h(".what", h("", criterion), h(".about", reason)), badge(met ? "met" : "not_met"));

function roundCard(number, { actions, judged, adapted }) {
  return cardWith(
    `Round ${number}`,
    judged && badge(judged.accepted ? "accepted" : "not_accepted"),
    Object.values(actions).map(action),
    judged && [h("ul.entries", judged.judgements.map(judgement)), notices("warn", judged.anomalies)],
    adapted && h("p.verdict", h("strong", `${words(adapted.choice)}: `), adapted.reason),
  );
}

const outputCard = (id, result) =>
  cardWith(
    "Output",
    badge(result.accepted ? "accepted" : "not_accepted"),
    markdown(result.output),
    artifacts(id, result.artifacts),
  );

export const taskView = () => (run, events) => {
  // What became of a node that was skipped is in the result alone.
  const rounds = roundsOf(events);
  for (const each of run.result?.actions ?? []) {
    const round = rounds.findLast(({ actions }) => actions[each.node.id]?.status === "pending");
    if (round && each.status === "skipped") round.actions[each.node.id] = each;
  }
  return [
    run.result?.output && ["output", outputCard, run.id, run.result],
    [
      "criteria",
      (criteria) =>
        card(
          "Criteria",
          h(
            "ol.plan",
            criteria.map((each) => h("li", each)),
          ),
        ),
      run.input.criteria,
    ],
    ...rounds.map((round, place) => [`round ${place}`, roundCard, place + 1, round]),
    context(events),
  ];
};
