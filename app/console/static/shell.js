// What surrounds every page: the workspace selector and the navigation.

import { auth, get } from "./api.js";
import { fill, h } from "./dom.js";
import { go } from "./router.js";
import { chooseWorkspace, forgetTokens, here, session, tokens } from "./session.js";
import { poll, unlessPassing } from "./timing.js";
import { iconButton } from "./ui/controls.js";
import { icon } from "./ui/icons.js";

const PLACES = [
  ["/", "plus", "New run"],
  ["/runs", "clock", "Runs"],
  ["/inbox", "inbox", "Inbox"],
  ["/files", "folder", "Files"],
  ["/library", "book", "Library"],
  ["/evaluation", "chart", "Evaluation"],
  ["/settings", "sliders", "Settings"],
];

export const brand = () =>
  h("a.brand", { href: "#/" }, h("img", { src: "/console/logo.svg", alt: "" }), "Datamill");

export function shell(outlet, signal) {
  return h(
    ".shell",
    h("button.skip", { onclick: () => outlet.focus() }, "Skip to the content"),
    h(
      "aside.sidebar",
      brand(),
      workspaceSelector(signal),
      navigation(signal),
      h("a.place.reference", { href: "/api/docs", target: "_blank" }, icon("code"), "API reference"),
      h(".account", h("span.clipped", session.account.email), iconButton("exit", "Sign out", signOut)),
    ),
    outlet,
  );
}

async function signOut() {
  const { refresh_token } = tokens();
  forgetTokens();
  await auth("logout", { refresh_token }).catch(unlessPassing);
}

function workspaceSelector(signal) {
  const selector = h("select", { "aria-label": "Workspace" });
  const draw = () => {
    fill(
      selector,
      session.workspaces.map(({ id, name }) => h("option", { value: id }, name)),
    );
    selector.value = session.workspace.id;
  };
  selector.addEventListener("change", () => {
    chooseWorkspace(selector.value);
    go(location.hash.match(/^#(\/\w*)/)?.[1] ?? "/");
  });
  addEventListener("datamill:workspace", draw, { signal });
  draw();
  return selector;
}

function navigation(signal) {
  const links = PLACES.map(([path, picture, label]) =>
    h("a.place", { href: `#${path}` }, icon(picture), h("span", label), path === "/inbox" && waiting(signal)),
  );
  const mark = ({ detail: path }) => {
    for (const link of links) link.ariaCurrent = link.hash === `#/${path.split("/")[1]}` ? "page" : null;
  };
  addEventListener("datamill:page", mark, { signal });
  return h("nav", { "aria-label": "Main" }, links);
}

function waiting(signal) {
  const counter = h("span.counter");
  async function recount() {
    const { items, next } = await get("/api/runs", here({ status: "needs_human", limit: 99 }));
    counter.textContent = items.length ? `${items.length}${next ? "+" : ""}` : "";
  }
  for (const type of ["datamill:page", "datamill:status"]) {
    addEventListener(type, () => recount().catch(unlessPassing), { signal });
  }
  poll(10_000, signal, recount);
  return counter;
}
