import { post, remove } from "../api.js";
import { h } from "../dom.js";
import { moment, words } from "../format.js";
import { restart, session } from "../session.js";
import { applyTheme, theme } from "../theme.js";
import { button, copyButton, iconButton } from "../ui/controls.js";
import { confirm, dialog, formDialog } from "../ui/dialogs.js";
import { input, select } from "../ui/forms.js";
import { pagedList } from "../ui/list.js";
import { card, cardWith, entry, heading } from "../ui/parts.js";

function adding(title, create) {
  const name = () => input("Name", "name", { required: true, maxlength: 200 });
  return button(
    title,
    () => formDialog(title, name(), "Create", (data) => create({ name: data.get("name") })),
    { picture: "plus" },
  );
}

function keys() {
  function line({ id, name, created_at }) {
    const revoke = () =>
      confirm("Revoke this key?", `Whatever uses ${name} stops working.`, "Revoke", () =>
        remove(`/api/keys/${id}`).then(list.reload),
      );
    return entry(
      "code",
      name,
      `Created ${moment(created_at)}`,
      iconButton("trash", `Revoke ${name}`, revoke),
    );
  }
  const list = pagedList(
    "/api/keys",
    () => ({}),
    line,
    () => h("p.muted", "No keys yet. A key lets the command line and your programs act as you."),
  );
  async function create(body) {
    const { key } = await post("/api/keys", body);
    await list.reload();
    dialog("Your new key", [
      h("p", "Copy it now. It is shown only once."),
      h(".code", h("pre.secret", key), copyButton(key)),
    ]);
  }
  return cardWith(
    "API keys",
    [h("a", { href: "/api/docs", target: "_blank" }, "API reference"), adding("New key", create)],
    list,
  );
}

function workspaces() {
  function line({ id, name, is_default, created_at }) {
    const discard = () =>
      confirm("Delete this workspace?", `${name} goes for good, with all its files and runs.`, "Delete", () =>
        remove(`/api/workspaces/${id}`).then(restart),
      );
    return entry(
      "folder",
      name,
      `Created ${moment(created_at)}`,
      is_default ? h("span.badge.plain", "Default") : iconButton("trash", `Delete ${name}`, discard),
    );
  }
  const create = (body) => post("/api/workspaces", body).then(restart);
  return cardWith(
    "Workspaces",
    adding("New workspace", create),
    h("ul.entries", session.workspaces.map(line)),
  );
}

export async function settingsPage() {
  const themes = ["system", "light", "dark"].map((each) => [each, words(each)]);
  const appearance = select("Theme", "theme", themes, {
    value: theme(),
    onchange: ({ target }) => applyTheme(target.value),
  });
  return h(
    ".stack.narrow",
    heading("Settings", `Signed in as ${session.account.email}`),
    keys(),
    workspaces(),
    card("Appearance", appearance),
  );
}
