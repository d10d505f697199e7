import { post } from "../api.js";
import { go } from "../router.js";

let unanswered = null;

/** Starts a run and opens it. If the answer is lost, sending the same again finds the same run. */
export async function startRun(request) {
  const print = JSON.stringify(request);
  if (unanswered?.print !== print)
    unanswered = { print, key: crypto.getRandomValues(new Uint32Array(4)).join("-") };
  const run = await post("/api/runs", request, { "Idempotency-Key": unanswered.key });
  unanswered = null;
  go(`/runs/${run.id}`);
}
