// What a person can do with a run.

import { address, post, remove } from "../api.js";
import { h } from "../dom.js";
import { words } from "../format.js";
import { go } from "../router.js";
import { settingsFields, settingsOf } from "../start/limits.js";
import { startRun } from "../start/submit.js";
import { download } from "../ui/artifacts.js";
import { button, menu, toast } from "../ui/controls.js";
import { confirm, formDialog } from "../ui/dialogs.js";
import { form, input, prose, source, submit, textOf } from "../ui/forms.js";
import { card } from "../ui/parts.js";
import { hasEnded, isWorking } from "./follow.js";

const DOCUMENTS = { md: "Markdown", html: "HTML", zip: "ZIP" };
const WITH_NOTEBOOK = { ...DOCUMENTS, ipynb: "Notebook" };
const EXPORTS = {
  analysis: WITH_NOTEBOOK,
  script: WITH_NOTEBOOK,
  research: DOCUMENTS,
  task: DOCUMENTS,
  workflow: DOCUMENTS,
  batch: { xlsx: "Excel", csv: "CSV", jsonl: "JSON Lines", parquet: "Parquet" },
};

const derive = (id, action, body) =>
  post(`/api/runs/${id}/${action}`, body).then((made) => go(`/runs/${made.id}`));

export function fork(id, { number, phase }) {
  const fields = [
    h("p.muted", `A new run takes step ${number} (${phase}) and all after it anew. This one stays as it is.`),
    prose("Guidance", "guidance", { placeholder: "What should it do differently?" }),
    settingsFields(),
  ];
  formDialog(`Fork from step ${number}`, fields, "Fork", (data) =>
    derive(id, "fork", { step: number, guidance: textOf(data, "guidance"), ...settingsOf(data) }),
  );
}

export function editButton(id, code) {
  const send = (data) => startRun({ kind: "script", code: data.get("code"), files_of: id });
  const field = () =>
    source("Python", "code", { value: code, rows: 18, hint: "It runs on the same files, with no model." });
  return button(
    "Edit and run",
    () => formDialog("Edit the script", field(), "Run", send, { shape: "wide" }),
    { picture: "code" },
  );
}

export function recipeButton(id) {
  const save = (data) =>
    post("/api/recipes", { name: data.get("name"), run_id: id }).then(() =>
      toast("The recipe is in the library."),
    );
  const hint = "A recipe runs this script on new files, with no model. One of the same name is replaced.";
  return button(
    "Save as recipe",
    () => formDialog("Save as recipe", input("Name", "name", { required: true, hint }), "Save", save),
    { picture: "book" },
  );
}

export function followUp(id) {
  const send = (data) => startRun({ kind: "analysis", question: data.get("question"), follows: id });
  const question = input("Ask a follow-up", "question", {
    required: true,
    placeholder: "And without returns?",
    autocomplete: "off",
  });
  return card(null, form(send, h(".inline", question, submit("Ask"))));
}

function repair(id) {
  const fields = [
    h("p.muted", "An analysis is shown the recipe and its fault, and mends it for these files."),
    settingsFields(),
  ];
  formDialog("Repair the recipe", fields, "Start the repair", (data) =>
    derive(id, "repair", settingsOf(data)),
  );
}

/** The names of the actions that the run's state allows. */
export function allowed(run) {
  const root = !run.parent_id;
  const conditions = {
    pause: isWorking(run),
    resume: run.status === "paused",
    cancel: !hasEnded(run),
    retry: root && (run.status === "failed" || run.stop_reason === "some_failed"),
    repair: run.kind === "script" && run.input.recipe && (run.error || run.stop_reason === "needs_review"),
    export: run.kind in EXPORTS && run.result,
    replay: hasEnded(run) && run.kind !== "replay",
    delete: root && hasEnded(run),
  };
  return Object.keys(conditions).filter((name) => conditions[name]);
}

export function actions({ id, kind }, names, changed) {
  const path = `/api/runs/${id}`;
  async function steer(name) {
    const run = await post(`${path}/${name}`);
    if (name === "pause" && isWorking(run)) toast("It pauses when the step in hand is done.");
    changed();
  }
  const steering = (name, picture) => button(words(name), () => steer(name), { picture });
  const exporter = ([format, label]) =>
    button(label, () => download(address(`${path}/export`, { format }), `${kind}-${id}.${format}`));
  const discard = () =>
    confirm("Delete this run?", "Its result and journal go for good.", "Delete", () =>
      remove(path).then(() => go("/runs")),
    );
  const has = (name) => names.includes(name);
  const others = [
    has("replay") && button("Replay from the journal", () => derive(id, "replay")),
    has("delete") && button("Delete", discard),
  ];
  return h(
    ".row",
    has("pause") && steering("pause", "pause"),
    has("resume") && steering("resume", "play"),
    has("cancel") && steering("cancel", "close"),
    has("retry") && steering("retry", "retry"),
    has("repair") && button("Repair", () => repair(id), { tone: "primary" }),
    has("export") && menu("Export", "download", Object.entries(EXPORTS[kind]).map(exporter)),
    others.some(Boolean) && menu("More", null, others),
  );
}
