import { get } from "../api.js";
import { fill, h } from "../dom.js";
import { overview } from "../evaluation/overview.js";
import { saved } from "../evaluation/saved.js";
import { remember } from "../router.js";
import { waterfall } from "../run/trace.js";
import { here } from "../session.js";
import { tabs } from "../ui/controls.js";
import { select } from "../ui/forms.js";
import { card, heading } from "../ui/parts.js";
import { empty, later } from "../ui/states.js";

async function trace(chosen) {
  const { items: runs } = await get("/api/runs", here({ limit: 50 }));
  if (chosen && !runs.some((run) => run.id === chosen))
    runs.unshift(await get(`/api/runs/${encodeURIComponent(chosen)}`));
  if (!runs.length) return empty("clock", "No run to trace yet", h("a", { href: "#/" }, "Start a run"));
  const chart = h("");
  const draw = (id) =>
    fill(
      chart,
      later(() => waterfall(id)),
    );
  const onchange = ({ target }) => {
    remember({ run: target.value });
    draw(target.value);
  };
  const value = chosen ?? runs[0].id;
  draw(value);
  return card(
    null,
    select(
      "Run",
      "run",
      runs.map((run) => [run.id, `${run.kind}: ${run.title.slice(0, 90)}`]),
      { value, onchange },
    ),
    chart,
  );
}

export async function evaluationPage({ query }) {
  const panels = {
    Overview: () => later(overview),
    Trace: () => later(() => trace(query.run)),
    "Known answers": () => later(saved),
  };
  return h(
    ".stack",
    heading("Evaluation", "How your runs went, and how they score against known answers."),
    tabs(panels, query.tab),
  );
}
