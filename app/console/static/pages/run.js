// One run, live. Each kind has a view, which turns the run and its events into parts of the page.

import { h, live } from "../dom.js";
import { count, duration, json, moment, money, words } from "../format.js";
import { show } from "../router.js";
import { actions, allowed } from "../run/actions.js";
import { analysisView } from "../run/analysis.js";
import { batchView } from "../run/batch.js";
import { childTree } from "../run/children.js";
import { decision } from "../run/decision.js";
import { dataOf, Follower, hasEnded, isWorking } from "../run/follow.js";
import { phases } from "../run/phases.js";
import { researchView } from "../run/research.js";
import { scriptView } from "../run/script.js";
import { stepsCard } from "../run/steps.js";
import { taskView } from "../run/task.js";
import { workflowView } from "../run/workflow.js";
import { chooseWorkspace, session } from "../session.js";
import { output } from "../ui/code.js";
import { badge, card, cardWith, fold, meter, notice, runLink, titleOf } from "../ui/parts.js";

const VIEWS = {
  analysis: analysisView,
  batch: batchView,
  research: researchView,
  script: scriptView,
  task: taskView,
  workflow: workflowView,
};
const MOST_STEPS = 200;

const plainView = () => (run) => [
  run.result && ["result", (result) => card("Result", output(json(result))), run.result],
];

function title(run, status) {
  const origins = {
    "Part of a run": run.parent_id,
    "Forked from a run": run.forked_from,
    "Follows a run": run.input.follows,
  };
  const links = Object.entries(origins).map(([label, id]) => id && runLink(id, label));
  return h(
    "",
    h("h1", run.kind === "script" && !run.input.recipe ? "Script" : titleOf(run)),
    h(
      ".about.row",
      h("span", { role: "status" }, badge(status)),
      h("span", [words(run.kind), run.model, moment(run.created_at)].filter(Boolean).join(" · ")),
      links,
    ),
  );
}

function budgetCard(id, usage, budget) {
  const read = usage.input_tokens + usage.cache_read_tokens + usage.cache_write_tokens;
  return cardWith(
    "Budget",
    h("a", { href: `#/evaluation?tab=Trace&run=${id}` }, "Trace"),
    h(
      ".meters",
      meter("Cost", usage.cost_usd, budget.max_cost_usd, money),
      usage.rounds > 0 && meter("Rounds", usage.rounds, budget.max_rounds, count),
      meter("Steps", usage.steps, budget.max_steps, count),
      meter("Time", usage.seconds, budget.max_seconds, duration),
    ),
    read > 0 && h("small", `${count(read)} tokens in, ${count(usage.output_tokens)} out`),
  );
}

function alerts({ run, events, connected, refresh }) {
  const last = events.at(-1);
  const asked = () => h("section.card.asking", decision(run, refresh));
  return [
    !connected && ["offline", () => notice("warn", "The connection was lost. Reconnecting…")],
    run.pending && ["decision", asked, run.pending, dataOf(events, "run.decided").length],
    run.error && [
      "error",
      ({ code, message }) => notice("bad", h("strong", words(code)), h("p.verbatim", message)),
      run.error,
    ],
    last?.type === "run.waiting" && [
      "waiting",
      ({ reason }) => notice("warn", `Waiting: ${reason}`),
      last.data,
    ],
  ];
}

const guidanceCard = (notes) =>
  card(
    "Guidance",
    notes.map((each) => h("p.verbatim", each)),
  );
const inputCard = (input) => card(null, fold("The request", output(json(input))));

export async function runPage({ id, query, signal }) {
  const follower = new Follower(id, signal);
  await follower.start();
  const first = follower.run;
  if (!signal.aborted && first.workspace_id !== session.workspace.id) chooseWorkspace(first.workspace_id);
  const view = (VIEWS[first.kind] ?? plainView)(first, query);
  const [header, main, side] = [h("header.heading"), h(".stack"), h("aside.stack")];
  const [showHeader, showMain, showSide] = [header, main, side].map(live);
  const tree = childTree(id);
  const children = card("Children", tree.element);
  let status = first.status;

  function draw() {
    const { run, events } = follower;
    const steps = dataOf(events, "step.finished");
    const spawned = dataOf(events, "run.spawned").length > 0;
    const taken = [...new Set(steps.map((step) => step.phase))];
    showHeader(
      ["title", (each) => title(run, each), run.status],
      ["actions", (names) => actions(run, names, follower.refresh), allowed(run)],
    );
    showMain(
      ["phases", phases, run.kind, hasEnded(run) ? null : run.phase, taken, isWorking(run)],
      ...alerts(follower),
      ...view(run, events),
    );
    showSide(
      ["budget", budgetCard, id, run.usage, run.budget],
      spawned && children,
      steps.length > 0 && ["steps", stepsCard, id, run.kind, steps.slice(-MOST_STEPS)],
      run.guidance.length > 0 && ["guidance", guidanceCard, run.guidance],
      ["input", inputCard, run.input],
    );
    if (spawned) tree.refresh();
    if (status !== run.status) dispatchEvent(new Event("datamill:status"));
    status = run.status;
  }
  Object.assign(follower, { onchange: draw, ongone: show });
  draw();
  return h(".stack", header, h(first.kind === "batch" ? ".run-page.wide" : ".run-page", main, side));
}
