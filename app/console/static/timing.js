// Waiting and repeating.

export const delay = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** Repeats `work` while the tab is in view, until `signal` aborts. A failure waits for the next turn. */
export async function poll(milliseconds, signal, work) {
  for (await delay(milliseconds); !signal.aborted; await delay(milliseconds)) {
    if (!document.hidden) await work().catch(unlessPassing);
  }
}

/** Background work passes over a failed request, but not over a bug. */
export function unlessPassing(error) {
  if (error.status === undefined) throw error;
}

/** Calls that arrive while `work` is under way become one more call after it. */
export function coalesced(work, rest = 100) {
  let busy = false;
  let again = false;
  return async () => {
    again = true;
    if (busy) return;
    busy = true;
    try {
      while (again) {
        again = false;
        await work();
        await delay(rest);
      }
    } finally {
      busy = false;
    }
  };
}
