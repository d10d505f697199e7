import { get, remove } from "../api.js";
import { fill, h } from "../dom.js";
import { bytes, plural } from "../format.js";
import { here, session } from "../session.js";
import { delay, unlessPassing } from "../timing.js";
import { button, iconButton } from "../ui/controls.js";
import { confirm } from "../ui/dialogs.js";
import { filters } from "../ui/filters.js";
import { pagedList } from "../ui/list.js";
import { entry, heading } from "../ui/parts.js";
import { empty } from "../ui/states.js";
import { dropZone } from "../ui/upload.js";

/** A file's description once it has been read, or as it is when `wanted` turns false. */
export async function described(file, wanted) {
  for (let wait = 50; ; wait = Math.min(1.3 * wait, 5000)) {
    const description = await get(`/api/files/${file.id}/description`);
    if (description.ready || !wanted()) return description;
    await delay(wait);
  }
}

export function contents({ format, pages, table_count, tables = [] }) {
  const tabular =
    table_count === 1 && tables[0]
      ? plural(tables[0].rows, "row")
      : table_count && plural(table_count, "table");
  return [format?.toUpperCase(), pages && plural(pages, "page"), tabular].filter(Boolean);
}

export const warningsOf = ({ warnings = [], tables = [] }) => [
  ...warnings,
  ...tables.flatMap((each) => each.oddities),
];

export function confirmDeletion(file, then) {
  const action = () => remove(`/api/files/${file.id}`).then(then);
  confirm(
    "Delete this file?",
    `${file.name} leaves the workspace. Runs that have it keep it.`,
    "Delete",
    action,
  );
}

function line(file, reload) {
  const [about, flag] = [h("span", `${bytes(file.size)} · Reading…`), h("span")];
  const element = entry(
    "file",
    h("a", { href: `#/files/${file.id}` }, file.name),
    about,
    flag,
    iconButton("trash", `Delete ${file.name}`, () => confirmDeletion(file, reload)),
  );
  function describe({ error, details }) {
    const warnings = warningsOf(details).length;
    fill(about, [bytes(file.size), ...contents(details)].join(" · "));
    fill(
      flag,
      error
        ? h("span.badge.bad", "Unreadable")
        : warnings > 0 && h("span.badge.warn", plural(warnings, "warning")),
    );
  }
  // Only the files in view are asked about, since asking moves a file to the front of the readers' queue.
  const watcher = new IntersectionObserver((changes) => {
    if (!changes.some((each) => each.isIntersecting)) return;
    watcher.disconnect();
    described(file, () => element.isConnected).then(describe, unlessPassing);
  });
  watcher.observe(element);
  return element;
}

export async function filesPage({ query }) {
  const wanted = { search: query.search ?? "" };
  const none = () =>
    wanted.search
      ? empty("search", "No file matches", "Try other words of its name.")
      : empty("folder", "No files yet", "Spreadsheets, PDFs, documents, mail, images and ZIPs all work.");
  const asked = () => here({ search: wanted.search.trim() });
  const list = pagedList("/api/files", asked, (file) => line(file, list.reload), none);
  const { id, name } = session.workspace;
  const clear = () =>
    confirm("Delete all files?", `Every file leaves ${name}. Runs keep theirs.`, "Delete all", () =>
      remove(`/api/workspaces/${id}/files`).then(list.reload),
    );
  return h(
    ".stack",
    heading(
      "Files",
      "What the runs of this workspace can read.",
      button("Clear all", clear, { picture: "trash" }),
    ),
    dropZone(list.reload),
    filters(list, wanted, "Search files"),
    list,
  );
}
