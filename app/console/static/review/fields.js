// An item's values as fields, and the corrections that they make.

import { h } from "../dom.js";
import { text } from "../format.js";
import { field, invalid } from "../ui/forms.js";

const escaped = (key) => key.replaceAll("~", "~0").replaceAll("/", "~1");
export const pointerOf = (path) => path.map((key) => `/${escaped(key)}`).join("");

function resolved(schema, root) {
  const target =
    schema?.$ref
      ?.split("/")
      .slice(1)
      .reduce((found, key) => found?.[key], root) ?? schema;
  const option = (target?.anyOf ?? target?.oneOf)?.find((each) => each.type !== "null");
  return option ? resolved(option, root) : target;
}

/** Each single value, with its JSON pointer and the type that the schema gives it. */
export function leaves(value, given, path = [], root = given) {
  const schema = resolved(given, root);
  if (value && typeof value === "object") {
    const inner = (key) => (Array.isArray(value) ? schema?.items : schema?.properties?.[key]);
    return Object.entries(value).flatMap(([key, each]) => leaves(each, inner(key), [...path, key], root));
  }
  const type =
    [schema?.type].flat().find((each) => each && each !== "null") ??
    (value === null ? "string" : typeof value);
  return [
    {
      pointer: pointerOf(path),
      label: path.map((key) => (/^\d+$/.test(key) ? +key + 1 : key)).join(" › "),
      value,
      type,
    },
  ];
}

export function leafField({ pointer, label, value }, issues, onfocus) {
  const [tag, rows] = text(value).includes("\n") ? ["textarea", 4] : ["input"];
  const control = h(tag, {
    name: pointer,
    rows,
    value: text(value),
    placeholder: "Empty",
    autocomplete: "off",
    onfocus,
  });
  const element = field(
    label,
    control,
    issues.map((each) => each.message.replace(`${pointer}: `, "")).join(" "),
  );
  element.classList.toggle("doubted", issues.length > 0);
  return element;
}

function typed({ label, type }, written) {
  if (!written.trim()) return null;
  if (type === "string") return written;
  try {
    return JSON.parse(written);
  } catch {
    const wanted = { number: "a number such as 1234.5", integer: "a whole number", boolean: "true or false" }[
      type
    ];
    throw invalid(`${label} must be ${wanted ?? "JSON"}.`);
  }
}

export function correctionsOf(all, data) {
  const lines = (written) => written.replace(/\r\n?/g, "\n");
  const changed = all.filter(({ pointer, value }) => lines(data.get(pointer)) !== lines(text(value)));
  return Object.fromEntries(changed.map((leaf) => [leaf.pointer, typed(leaf, data.get(leaf.pointer))]));
}
