// A run's model and budget, wherever one is started or steered.

import { h } from "../dom.js";
import { session } from "../session.js";
import { input, numberOf, select, textOf } from "../ui/forms.js";
import { fold } from "../ui/parts.js";

export const LIMITS = {
  max_cost_usd: { label: "Cost limit (USD)", min: 0, step: "any" },
  max_rounds: { label: "Round limit", min: 1 },
  max_steps: { label: "Step limit", min: 1 },
  max_seconds: { label: "Time limit (s)", min: 1, step: "any" },
};

export function limitField(name, more) {
  const { label, ...range } = LIMITS[name];
  return input(label, name, { type: "number", ...range, ...more });
}

export const budgetOf = (data) =>
  Object.fromEntries(Object.keys(LIMITS).map((name) => [name, numberOf(data, name)]));

export const settingsOf = (data) => ({ model: textOf(data, "model"), budget: budgetOf(data) });

/** `usual` is the budget that holds where a field is left empty, if that is known. */
export function settingsFields({ usual = {}, model = true } = {}) {
  const models = model && select("Model", "model", [["", "Automatic"], ...session.account.models]);
  const limits = Object.keys(LIMITS).map((name) =>
    limitField(name, { placeholder: usual[name] ?? "Automatic" }),
  );
  return fold(model ? "Model and budget" : "Budget", [models, h(".fields", limits)]);
}
