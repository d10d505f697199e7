// Markdown, built from the tree that the server parses. Only these tags exist, and no link does.

import { request } from "../api.js";
import { fill, h } from "../dom.js";
import { isPicture, picture } from "./artifacts.js";

const TAGS = new Set(
  "p ul ol li blockquote pre code em strong s hr br table thead tbody tr th td".split(" "),
);
const HEADINGS = { h1: "h2", h2: "h3", h3: "h4", h4: "h5", h5: "h6", h6: "h6" };

/** A picture must be one of the run's `artifacts`. `cite` may make an element of a citation's number. */
export function markdown(text, { runId, artifacts = [], cite } = {}) {
  if (!text) return null;
  function build(node) {
    if (typeof node === "string") return node;
    if ("citation" in node) return cite?.(Number(node.citation)) ?? `[${node.citation}]`;
    if ("picture" in node) {
      const artifact = artifacts.find((each) => each.name === node.picture && isPicture(each));
      return artifact ? picture(runId, artifact) : node.caption;
    }
    const tag = HEADINGS[node.tag] ?? (TAGS.has(node.tag) ? node.tag : "span");
    const element = h(tag, { start: node.start }, node.children.map(build));
    return tag === "table" ? h(".scroller", element) : element;
  }
  const plain = h("p.verbatim", text);
  const element = h(".prose", plain);
  request("/console/markdown", { method: "POST", body: text })
    .then((response) => response.json())
    .then(
      (tree) => fill(element, tree.map(build)),
      () => fill(element, plain),
    );
  return element;
}
