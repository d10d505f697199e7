// A batch's items by their place in the table, fetched a page at a time as they come into view.

import { get } from "../api.js";
import { coalesced } from "../timing.js";

const PAGE = 200;

/** `loaded` is told when there is more to draw, or is given the error that stands in the way. */
export function itemSource(runId, status, loaded) {
  const pages = new Map();
  const wanted = new Set();
  let version = 0;
  const isFresh = (page) => pages.get(page)?.version === version;

  async function load(page) {
    // Numbers count from 1 with no gap, so any page is one request. With a filter, each leads to the next.
    if (status && page > 0 && !isFresh(page - 1)) await load(page - 1);
    const [asked, cursor] = [version, page > 0 ? (status ? pages.get(page - 1).next : page * PAGE) : 0];
    const found =
      cursor === null
        ? { items: [], next: null }
        : await get(`/api/runs/${runId}/items`, { status, cursor, limit: PAGE });
    pages.set(page, { ...found, version: asked });
  }

  const catchUp = coalesced(async () => {
    // Only the latest wishes count: the rows that were scrolled past are not fetched.
    const due = [...wanted].slice(-2).filter((page) => !isFresh(page));
    wanted.clear();
    if (due.length) await Promise.all(due.map(load)).then(() => loaded(), loaded);
  }, 30);

  return {
    /** A stale item is shown until its fresh one is here. */
    at(index) {
      const page = Math.floor(index / PAGE);
      if (!isFresh(page)) {
        wanted.delete(page);
        wanted.add(page);
        queueMicrotask(catchUp);
      }
      return pages.get(page)?.items[index % PAGE];
    },
    expire: () => version++,
  };
}

/** The extracted fields or the answer, as corrected. */
export function dataOfItem({ review, result }) {
  if (review) return review.data;
  return result && "answer" in result ? { answer: result.answer } : (result?.data ?? {});
}

export function doubtsOf({ result, error }) {
  const { issues = [], doubts = [], anomalies = [], warnings = [] } = result ?? {};
  return [error?.message, ...issues.map((each) => each.message), ...doubts, ...anomalies, ...warnings].filter(
    Boolean,
  );
}
