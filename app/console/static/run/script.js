// What a script gave, and the view of a run that is one script.

import { h } from "../dom.js";
import { count, text } from "../format.js";
import { artifacts } from "../ui/artifacts.js";
import { output, python } from "../ui/code.js";
import { card, cardWith, notices, table } from "../ui/parts.js";
import { editButton } from "./actions.js";

const ROWS_SHOWN = 100;

export function declared(result) {
  if (!result) return null;
  const { type, value, truncated } = result;
  if (type !== "table" || !value?.rows)
    return h("p.declared", h("span.muted", "result = "), text(value), truncated && "…");
  const cut = truncated || value.rows.length > ROWS_SHOWN;
  const rows = value.rows.slice(0, ROWS_SHOWN).map((row) => row.map(text));
  return [table(value.columns.map(text), rows), cut && h("small", `The first ${count(rows.length)} rows.`)];
}

export function scriptOutput(runId, result) {
  const { stdout, stderr, error } = result;
  return [
    output(stdout),
    output(error ? error.traceback || `${error.type}: ${error.message}` : stderr, error ? "bad" : ""),
    declared(result.declared),
    artifacts(runId, result.artifacts),
  ];
}

function resultCard(runId, result) {
  const stoodFor = Object.entries(result.inputs ?? {}).map(([name, file]) => `${file} stood for ${name}.`);
  const parts = [notices("warn", result.anomalies), scriptOutput(runId, result)].flat().filter(Boolean);
  return card(
    "Result",
    parts.length ? parts : h("p.muted", "There is no output."),
    stoodFor.length > 0 && h("small", stoodFor.join(" ")),
  );
}

const scriptCard = (runId, code) => cardWith("Script", editButton(runId, code), python(code));

export const scriptView = () => (run) => [
  run.result && ["result", resultCard, run.id, run.result],
  ["script", scriptCard, run.id, run.input.code ?? run.input.recipe.code],
];
