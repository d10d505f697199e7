// A report, whose citations open their evidence.

import { h } from "../dom.js";
import { artifacts } from "../ui/artifacts.js";
import { output, python } from "../ui/code.js";
import { button } from "../ui/controls.js";
import { dialog } from "../ui/dialogs.js";
import { markdown } from "../ui/markdown.js";
import { badge, card, notice, runLink } from "../ui/parts.js";
import { answerText, context } from "./analysis.js";
import { dataOf } from "./follow.js";

function showEvidence(runId, part) {
  dialog(
    `Evidence [${part.number}]`,
    [
      h(".spread", h("strong", part.question), badge(part.status)),
      part.status === "verified"
        ? answerText(part.answer)
        : notice("warn", "There is no verified answer, so the report does not rest on this."),
      markdown(part.explanation),
      artifacts(part.run_id ?? runId, part.artifacts),
      python(part.code),
      output(part.stdout),
      part.files_read.length > 0 && h("small", `Read ${part.files_read.join(", ")}`),
      part.run_id && runLink(part.run_id, "Open the analysis"),
    ],
    "drawer",
  );
}

function reportCard(runId, result) {
  function cite(number) {
    const part = result.sub_questions.find((each) => each.number === number);
    const about = {
      "aria-label": `Evidence ${number}`,
      title: part?.question,
      onclick: () => showEvidence(runId, part),
    };
    return part && h("button.citation", about, number);
  }
  const report = result.report.replace(/^# .*\n+/, ""); // The page has the title already.
  return card("Report", markdown(report, { runId, artifacts: result.artifacts, cite }));
}

function questionsCard(runId, parts) {
  const line = (part) =>
    h(
      "li.entry",
      h("span.citation", part.number),
      h(".what", part.question),
      h(".row", badge(part.status), part.run_id && button("Evidence", () => showEvidence(runId, part))),
    );
  return card("Sub-questions", h("ul.entries", parts.map(line)));
}

export const researchView = () => (run, events) => {
  const parts = run.result?.sub_questions ?? [];
  const written = run.status === "succeeded" || dataOf(events, "report.checked").length > 0;
  return [
    run.result && written && ["report", reportCard, run.id, run.result],
    parts.length > 0 && ["questions", questionsCard, run.id, parts],
    context(events),
  ];
};
