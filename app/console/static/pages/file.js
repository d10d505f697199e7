// One file: what the readers made of it.

import { get } from "../api.js";
import { fill, h } from "../dom.js";
import { bytes, count, moment, text } from "../format.js";
import { go } from "../router.js";
import { download } from "../ui/artifacts.js";
import { output } from "../ui/code.js";
import { button } from "../ui/controls.js";
import { card, cardWith, fold, heading, notice, notices, table } from "../ui/parts.js";
import { later } from "../ui/states.js";
import { confirmDeletion, contents, described, warningsOf } from "./files.js";

const ROWS_SHOWN = 15;
const TABLES_SHOWN = 10;

/** A card that steps through `total` things, `size` at a time. */
function stepper(title, total, size, load) {
  const [body, controls] = [h(""), h(".row")];
  function draw(start) {
    const end = Math.min(total, start + size);
    fill(
      body,
      later(() => load(start)),
    );
    fill(
      controls,
      h("span.muted", `${size > 1 && total ? `${count(start + 1)}–` : ""}${count(end)} of ${count(total)}`),
      start > 0 && button("Previous", () => draw(start - size)),
      end < total && button("Next", () => draw(end)),
    );
  }
  draw(0);
  return cardWith(title, controls, body);
}

function tablePreview(file, about, index) {
  const title = about.title ?? (typeof about.selector === "string" ? about.selector : `Table ${index + 1}`);
  return stepper(title, about.rows, ROWS_SHOWN, async (cursor) => {
    const { columns, items } = await get(`/api/files/${file.id}/tables/${index}`, {
      cursor,
      limit: ROWS_SHOWN,
    });
    const typed = columns.map((name, place) => [name, " ", h("small", about.columns[place]?.type)]);
    return table(
      typed,
      items.map((row) => row.map(text)),
    );
  });
}

function textPreview(file, pages) {
  return stepper("Text", pages, 1, async (cursor) => {
    const [page] = (await get(`/api/files/${file.id}/pages`, { cursor, limit: 1 })).items;
    return [page.reason && notice("warn", page.reason), output(page.text)];
  });
}

export async function filePage({ id, signal }) {
  const file = await get(`/api/files/${id}`);
  const about = h("span", bytes(file.size));
  async function reading() {
    const { ready, text, error, details } = await described(file, () => !signal.aborted);
    if (!ready) return null;
    fill(about, [bytes(file.size), ...contents(details), moment(file.created_at)].join(" · "));
    if (error) return notice("bad", error);
    return [
      notices("warn", warningsOf(details)),
      details.tables.slice(0, TABLES_SHOWN).map((each, index) => tablePreview(file, each, index)),
      details.pages > 0 && textPreview(file, details.pages),
      card(null, fold("The description that a model is shown", output(text), true)),
    ];
  }
  return h(
    ".stack",
    heading(
      file.name,
      about,
      button("Download", () => download(`/api/files/${id}/content`, file.name), { picture: "download" }),
      button("Delete", () => confirmDeletion(file, () => go("/files")), { picture: "trash" }),
    ),
    later(reading),
  );
}
