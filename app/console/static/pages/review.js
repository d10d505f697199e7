// One file of a batch: its page, and its fields to correct beside it.

import { get, post } from "../api.js";
import { h } from "../dom.js";
import { json } from "../format.js";
import { correctionsOf, leafField, leaves, pointerOf } from "../review/fields.js";
import { sheet } from "../review/sheet.js";
import { go, show } from "../router.js";
import { dataOfItem, doubtsOf } from "../run/items.js";
import { scriptOutput } from "../run/script.js";
import { button, toast } from "../ui/controls.js";
import { formDialog } from "../ui/dialogs.js";
import { form, input, parseJson, source, submit, textOf } from "../ui/forms.js";
import { markdown } from "../ui/markdown.js";
import { badge, cardWith, heading, notices, runLink } from "../ui/parts.js";

async function goToNext(id, number) {
  const after = async (cursor) =>
    (await get(`/api/runs/${id}/items`, { status: "needs_review", cursor, limit: 1 })).items[0];
  const next = (await after(number)) ?? (await after(0));
  toast(next ? "Accepted." : "Accepted. No file is left to review.");
  go(next ? `/runs/${id}/items/${next.number}` : `/runs/${id}`);
}

/** For what single fields cannot do, such as adding a line that was missed. */
function editWhole(path, data) {
  async function send(written) {
    const changed = Object.entries(parseJson(written.get("data"), "The data") ?? {}).filter(
      ([key, value]) => json(value) !== json(data[key]),
    );
    const corrections = Object.fromEntries(changed.map(([key, value]) => [pointerOf([key]), value]));
    await post(`${path}/review`, { corrections, accept: false }).then(show);
  }
  formDialog("Edit as JSON", source("Data", "data", { value: json(data), rows: 20 }), "Save", send, {
    shape: "wide",
  });
}

export async function reviewPage({ id, number }) {
  const path = `/api/runs/${id}/items/${number}`;
  const [run, item] = await Promise.all([get(`/api/runs/${id}`), get(path)]);
  const { type, schema } = run.input.operation;
  const { evidence = {}, issues = [], explanation } = item.result ?? {};
  const reviewable = ["succeeded", "needs_review"].includes(item.status);
  const data = dataOfItem(item);
  const issuesOf = ({ pointer }) => issues.filter((each) => each.pointer === pointer);
  const doubtedFirst = (one, other) => issuesOf(other).length - issuesOf(one).length;
  const values = reviewable ? leaves(data, schema).sort(doubtedFirst) : [];
  const beside = new Set(values.flatMap(issuesOf).map((each) => each.message));
  const page = sheet(path);

  async function send(written) {
    const accept = !written.has("draft");
    await post(`${path}/review`, {
      corrections: correctionsOf(values, written),
      accept,
      note: textOf(written, "note"),
    });
    if (accept) return goToNext(id, number);
    toast("Saved. It still needs review.");
    return show();
  }
  const fields = values.map((leaf) =>
    leafField(leaf, issuesOf(leaf), () => page.show(evidence[leaf.pointer])),
  );
  const first =
    values.find((leaf) => issuesOf(leaf).length) ?? values.find((leaf) => evidence[leaf.pointer]?.box);
  fields[values.indexOf(first)]?.querySelector("[name]").setAttribute("autofocus", "");
  page.show(evidence[first?.pointer]);

  const details = cardWith(
    values.length ? "Fields" : "Result",
    reviewable && type === "extract" && button("Edit as JSON", () => editWhole(path, data)),
    notices(
      item.error ? "bad" : "warn",
      doubtsOf(item).filter((each) => !beside.has(each)),
    ),
    markdown(explanation),
    item.result && type !== "extract" && scriptOutput(item.run_id ?? id, item.result),
    reviewable &&
      form(
        send,
        h(".values", fields),
        input("Note (optional)", "note", { value: item.review?.note }),
        h(".row.pinned", submit("Accept and go on"), h("button.button", { name: "draft" }, "Save for later")),
      ),
  );
  const about = h(
    ".row",
    badge(item.review?.accepted ? "reviewed" : item.status),
    `File ${number} of ${run.result.total}`,
    item.run_id && runLink(item.run_id, "Open its run"),
  );
  return h(
    ".stack",
    heading(item.file, about, h("a.button", { href: `#/runs/${id}` }, "Back to the batch")),
    h(".review", page.element, details),
  );
}
