// Which of the workspace's files a new run gets.

import { all, get } from "../api.js";
import { fill, h } from "../dom.js";
import { bytes, count, plural } from "../format.js";
import { here } from "../session.js";
import { button } from "../ui/controls.js";
import { formDialog } from "../ui/dialogs.js";
import { check, invalid } from "../ui/forms.js";
import { dropZone } from "../ui/upload.js";

const MOST_LISTED = 200;

function chooser(files, chosen) {
  const list = h(".picker");
  const search = h("input", {
    type: "search",
    placeholder: "Filter by name",
    "aria-label": "Filter by name",
    oninput: draw,
    // It would close the dialog with nothing selected, which gives the run every file.
    onkeydown: (event) => event.key === "Enter" && event.preventDefault(),
  });
  const matching = () => files.filter(({ name }) => name.toLowerCase().includes(search.value.toLowerCase()));
  function draw() {
    const found = matching();
    const box = ({ id, name, size }) =>
      check([name, " ", h("span.muted", bytes(size))], null, {
        checked: chosen.has(id),
        onchange: ({ target }) => (target.checked ? chosen.add(id) : chosen.delete(id)),
      });
    const rest = found.length > MOST_LISTED && h("p.muted", `And ${count(found.length - MOST_LISTED)} more.`);
    fill(list, found.slice(0, MOST_LISTED).map(box), rest);
  }
  const each = (change) => () => {
    for (const { id } of matching()) chosen[change](id);
    draw();
  };
  draw();
  return [
    search,
    h(".row", button("Select matching", each("add")), button("Clear matching", each("delete"))),
    list,
  ];
}

export async function filePicker() {
  const summary = h(".spread");
  let chosen = new Set();

  async function choose() {
    const draft = new Set(chosen);
    const fields = [
      h("p.muted", "With none selected, the run gets them all."),
      chooser(await all("/api/files", here()), draft),
    ];
    formDialog("Select files", fields, "Use these", () => {
      chosen = draft;
      return draw();
    });
  }
  async function draw() {
    const { items, next } = await get("/api/files", here({ limit: 3 }));
    const every = `All of this workspace: ${items.map((each) => each.name).join(", ")}${next ? " and more" : ""}`;
    const told = chosen.size
      ? `${plural(chosen.size, "file")} selected`
      : items.length
        ? every
        : "This workspace has no files yet.";
    fill(summary, h("span.muted.clipped", told), items.length > 0 && button("Select", choose));
  }
  const zone = dropZone((files) => {
    if (chosen.size) for (const { id } of files) chosen.add(id);
    return draw();
  });
  function ids() {
    if (zone.ariaBusy) throw invalid("Files are still being uploaded. Start the run when they are in.");
    return chosen.size ? [...chosen] : undefined;
  }
  await draw();
  return { element: h("fieldset.stack.tight", h("legend", "Files"), summary, zone), ids };
}
