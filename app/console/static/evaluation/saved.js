// Evaluations against known answers, alone and compared.

import { all, get, remove } from "../api.js";
import { fill, h } from "../dom.js";
import { count, duration, moment, money, percent, text } from "../format.js";
import { show } from "../router.js";
import { here } from "../session.js";
import { bars } from "../ui/charts.js";
import { button, iconButton } from "../ui/controls.js";
import { confirm, dialog } from "../ui/dialogs.js";
import { select } from "../ui/forms.js";
import { grid } from "../ui/grid.js";
import { badge, card, runLink, table } from "../ui/parts.js";
import { empty, later } from "../ui/states.js";

// Each has its label, its format, and the sign of a change for the better.
const MEASURES = {
  accuracy: ["Accuracy", percent, 1],
  correct: ["Correct", count, 1],
  verified: ["Verified", count, 0],
  wrong_but_verified: ["Wrong but verified", count, -1],
  cost_usd: ["Cost", money, -1],
  seconds: ["Time", duration, -1],
};

const caseLink = ({ id, run_id }) => (run_id ? runLink(run_id, id) : id);

function showCases({ name, scores }) {
  const wrongFirst = scores.toSorted((one, other) => one.correct - other.correct);
  const clipped = (value) => h("span", { title: text(value) }, text(value).slice(0, 300));
  const cases = grid({
    label: "Cases",
    columns: ["Case", "Expected", "Answer", "Correct", "Verified"].map((name) => ({
      name,
      width: "minmax(130px, 1fr)",
    })),
    rowAt: (index) => wrongFirst[index],
    cells: (each) => [
      caseLink(each),
      clipped(each.expected),
      clipped(each.answer),
      badge(each.correct ? "correct" : "wrong"),
      badge(each.verified ? "verified" : "unverified"),
    ],
  });
  cases.draw(scores.length);
  dialog(name, cases.element, "wide");
}

async function comparison(baseline, candidate) {
  const { before, after, shared, mended, broken } = await get(
    `/api/eval/evaluations/${candidate.id}/against/${baseline.id}`,
  );
  function row([name, [label, format, better]]) {
    const change = after[name] - before[name];
    const tone = ["bad", "plain", "good"][Math.sign(change * better) + 1];
    return [
      label,
      format(before[name]),
      format(after[name]),
      change ? h(`span.badge.${tone}`, `${change > 0 ? "+" : "−"}${format(Math.abs(change))}`) : "Same",
    ];
  }
  const scores = new Map(candidate.scores.map((each) => [each.id, each]));
  const cases = (label, ids) =>
    h(
      ".row",
      h("strong", `${label}: ${ids.length}`),
      ids.map((id) => h("span", caseLink(scores.get(id) ?? { id }))),
    );
  return [
    table(["", baseline.name, candidate.name, "Change"], Object.entries(MEASURES).map(row)),
    h("small", `Of the ${count(shared)} cases that both have:`),
    cases("Mended", mended),
    cases("Broken", broken),
  ];
}

function compareCard(evaluations) {
  const result = h("");
  const choices = evaluations.map((each, place) => [place, each.name]);
  const fields = [
    ["Baseline", choices.length - 2],
    ["Candidate", choices.length - 1],
  ].map(([label, value]) => select(label, label, choices, { value, onchange: draw }));
  function draw() {
    fill(
      result,
      later(() => comparison(...fields.map((each) => evaluations[each.querySelector("select").value]))),
    );
  }
  draw();
  return card("Compare", h(".fields", fields), result);
}

export async function saved() {
  const evaluations = (await all("/api/eval/evaluations", here())).sort(
    (one, other) => Date.parse(one.updated_at) - Date.parse(other.updated_at),
  );
  if (!evaluations.length) {
    return empty(
      "target",
      "No evaluations yet",
      h("code", "datamill eval SUITE.jsonl"),
      " scores questions against known answers, and saves the result here.",
    );
  }
  function row(each) {
    const discard = () =>
      confirm("Delete this evaluation?", each.name, "Delete", () =>
        remove(`/api/eval/evaluations/${each.id}`).then(show),
      );
    return [
      h(
        "",
        h("strong", each.name),
        h(".about", [each.suite, each.model, moment(each.updated_at)].filter(Boolean).join(" · ")),
      ),
      count(each.totals.cases),
      ...Object.entries(MEASURES).map(([name, [, format]]) => format(each.totals[name])),
      h(
        ".row.unbroken",
        button("Cases", () => showCases(each)),
        iconButton("trash", `Delete ${each.name}`, discard),
      ),
    ];
  }
  const accuracies = evaluations.map(({ name, totals }) => ({ label: name, value: totals.accuracy }));
  return [
    card(
      "Evaluations",
      table(["Name", "Cases", ...Object.values(MEASURES).map(([label]) => label), ""], evaluations.map(row)),
    ),
    card("Accuracy", bars(accuracies, { format: percent, most: 1 })),
    evaluations.length > 1 && compareCard(evaluations),
  ];
}
