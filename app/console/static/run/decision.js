// What a run asks of a person, and their answer.

import { post } from "../api.js";
import { h } from "../dom.js";
import { words } from "../format.js";
import { budgetOf, limitField, LIMITS } from "../start/limits.js";
import { form, prose, submit, textOf } from "../ui/forms.js";

export function decision({ id, pending, budget }, decided) {
  if (!pending) return h("p.muted", "This has been decided.");
  const { reason, message } = pending;
  const isLimit = reason in LIMITS;
  async function send(data) {
    const approve = !data.has("deny");
    await post(`/api/runs/${id}/decision`, {
      approve,
      note: textOf(data, "note"),
      budget: approve ? budgetOf(data) : {},
    });
    await decided();
  }
  return form(
    send,
    h(
      "strong",
      isLimit ? "A limit was reached" : reason === "approval" ? "Approval is needed" : words(reason),
    ),
    h("p.verbatim.message", { tabindex: 0 }, message),
    isLimit &&
      limitField(reason, {
        value: 2 * budget[reason] || 1,
        required: true,
        hint: `It is ${budget[reason]} now.`,
      }),
    prose("Note (optional)", "note", { rows: 2, placeholder: "Guidance for what follows" }),
    h(
      ".row",
      submit("Approve"),
      h("button.button", { name: "deny", formnovalidate: true }, "Deny and cancel"),
    ),
  );
}
