// Shows the page that the address names. A page is an async function that gives its elements.

import { fill } from "./dom.js";
import { failure, loading } from "./ui/states.js";

let outlet, routes, leaving;

export function mount(element, table) {
  [outlet, routes] = [element, table];
  return show();
}

export function unmount() {
  leaving?.abort();
  outlet = null;
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
}

export function go(path) {
  if (location.hash === `#${path}`) show();
  else location.hash = path;
}

/** Puts a page's filters in the address, so that a reload keeps them. */
export function remember(values) {
  const query = new URLSearchParams(location.hash.split("?")[1]);
  for (const [name, value] of Object.entries(values)) value ? query.set(name, value) : query.delete(name);
  history.replaceState(null, "", `${location.hash.split("?")[0] || "#/"}${query.size ? `?${query}` : ""}`);
}

export async function show() {
  if (!outlet) return;
  leaving?.abort();
  const { signal } = (leaving = new AbortController());
  const [path, search] = (location.hash.slice(1) || "/").split("?");
  const [pattern, page] = routes.find(([each]) => each.test(path));
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  dispatchEvent(new CustomEvent("datamill:page", { detail: path }));
  fill(outlet, loading());
  const query = Object.fromEntries(new URLSearchParams(search));
  const content = await page({ ...path.match(pattern).groups, query, signal }).catch((error) =>
    failure(error, show),
  );
  if (signal.aborted) return;
  fill(outlet, content);
  document.title = [outlet.querySelector("h1")?.textContent.slice(0, 80), "Datamill"]
    .filter(Boolean)
    .join(" · ");
  (outlet.querySelector("[autofocus]") ?? outlet).focus({ preventScroll: true });
  scrollTo(0, 0);
}
