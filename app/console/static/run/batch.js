// A batch: its progress, and a row for each file.

import { fill, h } from "../dom.js";
import { count, duration, money, percent, plural, text } from "../format.js";
import { remember } from "../router.js";
import { button } from "../ui/controls.js";
import { options } from "../ui/forms.js";
import { grid } from "../ui/grid.js";
import { badge, cardWith, nameOf, notice, toneOf } from "../ui/parts.js";
import { dataOf, isWorking } from "./follow.js";
import { dataOfItem, doubtsOf, itemSource } from "./items.js";

const STATUSES = ["succeeded", "needs_review", "failed", "cancelled", "running", "queued"];
const MOST_FIELDS = 30;

function progressCard(counts, pace) {
  const { total, reused, files, estimated_cost_usd: estimate } = counts;
  const present = STATUSES.filter((status) => counts[status]);
  const part = (status) => h(`i.${toneOf(status)}`, { style: { width: percent(counts[status] / total) } });
  const notes = [
    reused > 0 && `${count(reused)} reused at no cost`,
    pace?.files_per_second > 0 &&
      `${pace.files_per_second.toFixed(1)} files a second, ${duration(pace.seconds_left)} left`,
    estimate != null && `All ${plural(files, "file")} would cost about ${money(estimate)}`,
  ];
  return cardWith(
    `${count(total - counts.queued - counts.running)} of ${plural(total, "file")} done`,
    h("small", notes.filter(Boolean).join(" · ")),
    h(".track.thick", present.filter((status) => status !== "queued").map(part)),
    h(
      ".row",
      present.map((status) =>
        h(`span.badge.${toneOf(status)}`, `${nameOf(status)} ${count(counts[status])}`),
      ),
    ),
  );
}

function valueColumns({ type, schema }) {
  const field = (name) => [name, (item) => dataOfItem(item)[name]];
  if (type === "parse")
    return ["format", "pages", "table_count"].map((name) => [name, (item) => item.result?.[name]]);
  if (type === "script") return [["result", (item) => item.result?.declared?.value]];
  if (type === "ask") return [field("answer")];
  return schema.properties
    ? Object.keys(schema.properties).slice(0, MOST_FIELDS).map(field)
    : [["data", dataOfItem]];
}

function itemsCard(run, query) {
  const values = valueColumns(run.input.operation);
  const cell = (value) =>
    Array.isArray(value) && typeof value[0] === "object"
      ? plural(value.length, "row")
      : text(value).slice(0, 300);
  let status = STATUSES.includes(query.status) ? query.status : "";
  let [source, counts] = [null, {}];
  const table = grid({
    label: "Results",
    columns: [
      { name: "File", width: "minmax(190px, 2fr)" },
      { name: "Status", width: "140px" },
      ...values.map(([name]) => ({ name, width: "minmax(130px, 1fr)" })),
      { name: "Notes", width: "minmax(200px, 2fr)" },
    ],
    rowAt: (index) => source.at(index),
    cells: (item) => [
      h("a", { href: `#/runs/${run.id}/items/${item.number}`, title: item.file }, item.file),
      badge(item.review?.accepted ? "reviewed" : item.status),
      ...values.map(([, read]) => cell(read(item))),
      item.review?.accepted ? item.review.note : doubtsOf(item)[0],
    ],
  });
  const remark = h(".refusal");
  function draw(error) {
    const rows = counts[status || "total"] ?? 0;
    if (error)
      return fill(
        remark,
        notice(
          "bad",
          h(
            ".spread",
            error.message,
            button("Try again", () => draw()),
          ),
        ),
      );
    fill(
      remark,
      !rows && h("p.muted.nothing", status ? "No file has this status." : "The files are being listed."),
    );
    table.draw(rows);
  }
  function filter(chosen) {
    status = chosen;
    source = itemSource(run.id, status, draw);
    table.element.scrollTop = 0;
    draw();
  }
  const onchange = ({ target }) => {
    remember({ status: target.value });
    filter(target.value);
  };
  const choices = options([["", "All files"], ...STATUSES.map((each) => [each, nameOf(each)])]);
  const element = cardWith(
    "Results",
    h("select", { "aria-label": "Show", value: status, onchange }, choices),
    table.element,
    remark,
  );
  filter(status);
  return (latest) => {
    if (JSON.stringify(latest) !== JSON.stringify(counts)) {
      counts = latest;
      source.expire();
      draw();
    }
    return element;
  };
}

export function batchView(first, query) {
  const items = itemsCard(first, query);
  return (run, events) => [
    ["progress", progressCard, run.result, isWorking(run) && dataOf(events, "batch.progress").at(-1)],
    items(run.result),
  ];
}
