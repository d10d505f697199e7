// Scripts and their output.

import { h } from "../dom.js";
import { copyButton } from "./controls.js";

const KEYWORDS =
  "and as assert break class continue def elif else except False finally for from if import in is lambda None not or pass raise return True try while with yield";
const TOKENS = new RegExp(
  [
    /(?<comment>#.*)/.source,
    /(?<string>"""[^]*?"""|'''[^]*?'''|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')/.source,
    /(?<number>\b\d[\d_.]*)/.source,
    `(?<keyword>\\b(?:${KEYWORDS.replaceAll(" ", "|")})\\b)`,
  ].join("|"),
  "g",
);
const MOST_COLOURED = 30_000;

function coloured(code) {
  const pieces = [];
  let end = 0;
  for (const match of code.slice(0, MOST_COLOURED).matchAll(TOKENS)) {
    const kind = Object.keys(match.groups).find((name) => match.groups[name]);
    pieces.push(code.slice(end, match.index), h(`span.${kind}`, match[0]));
    end = match.index + match[0].length;
  }
  return [...pieces, code.slice(end)];
}

export const python = (code) =>
  code && h(".code", h("pre", { tabindex: 0 }, coloured(code.trimEnd())), copyButton(code));

export const output = (text, tone = "") => text && h(`pre.output.${tone}`, { tabindex: 0 }, text.trimEnd());
