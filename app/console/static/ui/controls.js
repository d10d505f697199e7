// Buttons, menus and tabs. A button rests while its action runs, and tells of a failure.

import { fill, h } from "../dom.js";
import { remember } from "../router.js";
import { icon } from "./icons.js";

export function toast(message, tone = "") {
  const element = h(`.toast.${tone}`, message);
  document.getElementById("toasts").append(element);
  setTimeout(() => element.remove(), tone === "bad" ? 9000 : 4000);
}

function acting(action) {
  return async ({ currentTarget: target }) => {
    if (target.ariaBusy) return;
    target.ariaBusy = "true";
    try {
      await action();
    } catch (error) {
      toast(error.message, "bad");
      if (error.status === undefined) throw error;
    } finally {
      target.ariaBusy = null;
    }
  };
}

export const button = (label, action, { picture, tone = "" } = {}) =>
  h(`button.button.${tone}`, { type: "button", onclick: acting(action) }, picture && icon(picture), label);

export const iconButton = (picture, label, action) =>
  h(
    "button.button.quiet",
    { type: "button", "aria-label": label, title: label, onclick: acting(action) },
    icon(picture),
  );

/** Browsers have a clipboard only on HTTPS and localhost. */
export const copyButton = (text) =>
  navigator.clipboard &&
  iconButton("copy", "Copy", () => navigator.clipboard.writeText(text).then(() => toast("Copied.")));

export function menu(label, picture, entries) {
  const choices = h(".choices", { onclick: () => (element.open = false) }, entries);
  const element = h("details.menu", h("summary.button", picture && icon(picture), label), choices);
  element.addEventListener("keydown", ({ key }) => key === "Escape" && (element.open = false));
  return element;
}

addEventListener("click", ({ target }) => {
  for (const open of document.querySelectorAll(".menu[open]")) if (!open.contains(target)) open.open = false;
});

/** `panels` has a function for each label. The chosen one is kept in the address. */
export function tabs(panels, chosen) {
  const labels = Object.keys(panels);
  const panel = h(".stack", { role: "tabpanel" });
  const buttons = labels.map((label, place) =>
    h("button", { role: "tab", onclick: () => choose(place) }, label),
  );
  function draw(place) {
    buttons.forEach((each, at) =>
      Object.assign(each, { ariaSelected: at === place, tabIndex: at === place ? 0 : -1 }),
    );
    fill(panel, panels[labels[place]]());
  }
  function choose(place) {
    draw(place);
    buttons[place].focus();
    remember({ tab: place ? labels[place] : "" });
  }
  function onkeydown({ key, target }) {
    const step = { ArrowRight: 1, ArrowLeft: labels.length - 1 }[key];
    if (step) choose((buttons.indexOf(target) + step) % labels.length);
  }
  draw(Math.max(0, labels.indexOf(chosen)));
  return h(".stack", h(".tabs", { role: "tablist", onkeydown }, buttons), panel);
}
