// What a workspace keeps for later runs.

import { address, post, remove } from "../api.js";
import { h } from "../dom.js";
import { json, moment, plural, words } from "../format.js";
import { here } from "../session.js";
import { DEFINITION } from "../start/kinds.js";
import { output, python } from "../ui/code.js";
import { button, iconButton, tabs } from "../ui/controls.js";
import { confirm, dialog, formDialog } from "../ui/dialogs.js";
import { form, input, linesOf, parseJson, prose, select, source, submit, textOf } from "../ui/forms.js";
import { pagedList } from "../ui/list.js";
import { card, entry, heading } from "../ui/parts.js";
import { empty } from "../ui/states.js";

/** `describe` gives an item's `[title, about, ...actions]`. */
function shelf(path, picture, none, describe) {
  function line(item) {
    const [title, about, ...actions] = describe(item);
    const discard = () =>
      confirm("Delete this?", title, "Delete", () => remove(`${path}/${item.id}`).then(list.reload));
    return entry(picture, title, about, actions, iconButton("trash", `Delete ${title}`, discard));
  }
  const list = pagedList(path, here, line, () => empty(picture, ...none));
  return list;
}

const view = (title, content) => button("View", () => dialog(title, content(), "wide"));
const start = (kind, saved) => h("a.button", { href: address("#/", { kind, saved }) }, "Run");
const nameField = () =>
  input("Name", "name", { required: true, maxlength: 200, hint: "One of the same name is replaced." });

function memory() {
  const none = ["Nothing is remembered yet", "Add a fact, or let a verified analysis leave its script."];
  const list = shelf("/api/memories", "book", none, ({ text, kind, code, files, created_at }) => [
    text,
    [words(kind), ...files, moment(created_at)].join(" · "),
    code && view("Remembered script", () => python(code)),
  ]);
  async function add(data, element) {
    await post("/api/memories", here({ text: data.get("text") }));
    element.reset();
    await list.reload();
  }
  const placeholder = "Our financial year starts in April.";
  const fact = prose("A fact that runs should know", "text", {
    required: true,
    rows: 2,
    maxlength: 2000,
    placeholder,
  });
  return [card(null, form(add, fact, h(".row.end", submit("Add fact")))), list];
}

function recipes() {
  const none = [
    "No recipes yet",
    "Save a verified analysis as a recipe, and run it on new files with no model.",
  ];
  return shelf("/api/recipes", "code", none, ({ name, question, code }) => [
    name,
    question,
    view(name, () => python(code)),
    start("script", name),
  ]);
}

function workflows() {
  const list = shelf(
    "/api/workflows",
    "flow",
    ["No saved workflows", "Save a definition to start it by name."],
    ({ name, definition }) => [
      name,
      `${words(definition.pattern)} · ${plural(definition.steps.length, "step")}`,
      view(name, () => output(json(definition))),
      start("workflow", name),
    ],
  );
  const save = (data) =>
    post(
      "/api/workflows",
      here({ name: data.get("name"), definition: parseJson(data.get("definition"), "The definition") }),
    ).then(list.reload);
  const add = () =>
    formDialog(
      "New workflow",
      [nameField(), source("Definition (JSON)", "definition", { value: json(DEFINITION) })],
      "Save",
      save,
      { shape: "wide" },
    );
  return [h(".row.end", button("New workflow", add, { picture: "plus" })), list];
}

function profiles() {
  const none = [
    "No profiles",
    "A profile gives a task or a workflow's step its instructions, model tier and tools.",
  ];
  const list = shelf(
    "/api/profiles",
    "sliders",
    none,
    ({ name, model_tier, allowed_tools, instructions }) => [
      name,
      [model_tier, allowed_tools?.join(", "), instructions].filter(Boolean).join(" · "),
    ],
  );
  async function save(data) {
    const allowed_tools = textOf(data, "tools") && linesOf(data, "tools");
    const own = {
      instructions: textOf(data, "instructions"),
      model_tier: textOf(data, "tier"),
      allowed_tools,
    };
    await post("/api/profiles", here({ name: data.get("name"), ...own })).then(list.reload);
  }
  const fields = () => [
    nameField(),
    prose("Instructions", "instructions"),
    select("Model tier", "tier", [["", "Automatic"], "cheap", "standard", "strong"]),
    prose("Allowed tools (one a line)", "tools", { hint: "Leave it empty to allow all." }),
  ];
  return [
    h(
      ".row.end",
      button("New profile", () => formDialog("New profile", fields(), "Save", save), { picture: "plus" }),
    ),
    list,
  ];
}

export async function libraryPage({ query }) {
  return h(
    ".stack",
    heading("Library", "What this workspace keeps for later runs."),
    tabs({ Memory: memory, Recipes: recipes, Workflows: workflows, Profiles: profiles }, query.tab),
  );
}
