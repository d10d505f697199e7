// Modal dialogs. The browser holds the focus in them, and closes them on Escape.

import { h } from "../dom.js";
import { button, iconButton } from "./controls.js";
import { form } from "./forms.js";

export function dialog(title, content, shape = "") {
  const element = h(
    `dialog.${shape}`,
    { "aria-label": title, onclose: () => element.remove() },
    h(
      "header.spread",
      h("h2", title),
      iconButton("close", "Close", () => element.close()),
    ),
    h(".stack", content),
  );
  document.body.append(element);
  element.showModal();
  element.querySelector("input, textarea, select")?.focus();
  return element;
}

export function formDialog(title, fields, label, send, { tone = "primary", shape } = {}) {
  const buttons = h(
    ".row.end",
    button("Close", () => element.close()),
    h(`button.button.${tone}`, label),
  );
  const sendAndClose = async (data) => {
    await send(data);
    element.close();
  };
  const element = dialog(title, form(sendAndClose, fields, buttons), shape);
}

export const confirm = (title, consequence, label, action) =>
  formDialog(title, h("p", consequence), label, action, { tone: "danger" });
