// Where a run is in its loop.

import { h } from "../dom.js";
import { words } from "../format.js";
import { icon } from "../ui/icons.js";

const LOOPS = {
  analysis: "analyze probe? inspect? plan code execute debug? verify route? finalize",
  research: "analyze divide gather write conclude",
  task: "perceive plan act approved? observe compose reflect adapt?",
};

/** A phase marked `?` is shown once it has been reached. `current` is null when the run has ended. */
export function phases(kind, current, taken, working) {
  if (!LOOPS[kind]) return null;
  function phase(marked) {
    const name = marked.replace("?", "");
    const state =
      name === current ? `current${working ? ".working" : ""}` : taken.includes(name) ? "taken" : "";
    const mark = h("i", state === "taken" && icon("check"));
    return (
      (state || name === marked) &&
      h(`li.${state}`, { "aria-current": name === current && "step" }, mark, words(name))
    );
  }
  return h("ol.phases", { "aria-label": "Phases" }, LOOPS[kind].split(" ").map(phase));
}
