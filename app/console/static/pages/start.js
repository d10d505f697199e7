import { fill, h } from "../dom.js";
import { words } from "../format.js";
import { remember } from "../router.js";
import { here, session } from "../session.js";
import { KINDS } from "../start/kinds.js";
import { settingsFields, settingsOf } from "../start/limits.js";
import { filePicker } from "../start/picker.js";
import { startRun } from "../start/submit.js";
import { form, submit } from "../ui/forms.js";
import { icon } from "../ui/icons.js";
import { card, heading, notice } from "../ui/parts.js";
import { later } from "../ui/states.js";

export async function startPage({ query }) {
  const { model_problem, budget } = session.account;
  const picker = await filePicker();
  const panel = card(null);
  let chosen = Object.hasOwn(KINDS, query.kind) ? query.kind : "analysis";
  const drafts = {}; // What was typed for one kind is still there after a look at another.

  async function formFor(kind) {
    const { fields, request, noModel, usualBudget } = KINDS[kind];
    const send = (data) =>
      startRun(here({ kind, file_ids: picker.ids(), ...request(data), ...settingsOf(data) }));
    return form(
      send,
      await fields(query),
      h(".files"),
      settingsFields({ usual: usualBudget ? budget : {}, model: !noModel }),
      h(".row.end", submit(`Start ${kind}`)),
    );
  }
  function draw(kind) {
    chosen = kind;
    if (!drafts[kind])
      return fill(
        panel,
        later(() => prepare(kind)),
      );
    fill(drafts[kind].querySelector(".files"), picker.element);
    fill(panel, drafts[kind]);
  }
  async function prepare(kind) {
    const made = await formFor(kind);
    drafts[kind] ??= made;
    if (kind === chosen) draw(kind);
  }
  function choice([kind, { picture, about }]) {
    const onchange = () => {
      remember({ kind });
      draw(kind);
    };
    const radio = h("input", { type: "radio", name: "kind", checked: kind === chosen, onchange });
    return h("label.kind", radio, icon(picture), h("strong", words(kind)), h("small", about));
  }
  await prepare(chosen);
  return h(
    ".stack.narrow",
    heading("New run", "Turn your files into answers that you can check."),
    model_problem && notice("warn", model_problem),
    h(".kinds", { role: "radiogroup", "aria-label": "Kind of run" }, Object.entries(KINDS).map(choice)),
    panel,
  );
}
