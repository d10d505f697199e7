// Bar charts. Every value is also written out, so nothing is told by length or colour alone.

import { h } from "../dom.js";
import { count, percent } from "../format.js";

const scaled = (points, most = Math.max(...points.map((each) => each.value)) || 1) => {
  return points.map((each) => ({ tone: "busy", ...each, size: percent(each.value / most) }));
};
const nothing = (why) => h("p.muted.nothing", why);

export function bars(points, { format = count, none, most } = {}) {
  const bar = ({ label, value, size, tone }) =>
    h(
      "li",
      h("span.clipped", { title: label }, label),
      h(".track", h(`i.${tone}`, { style: { width: size } })),
      h("b", format(value)),
    );
  return points.length ? h("ul.bars", scaled(points, most).map(bar)) : nothing(none);
}

export function columns(points, { format = count, none } = {}) {
  const column = ({ label, value, size }) =>
    h("li", h(".plot", h("i.busy", { style: { height: size } }, h("b", format(value)))), h("span", label));
  return points.length ? h("ul.columns", { tabindex: 0 }, scaled(points).map(column)) : nothing(none);
}
