// A table of any length that holds only the rows in view.

import { fill, h, live } from "../dom.js";

const ROW_HEIGHT = 40;
const MOST_IN_VIEW = 15;
const MARGIN = 8;

/** `rowAt(index)` gives a row's value, or nothing while it loads. `cells` draws a value. */
export function grid({ label, columns, rowAt, cells }) {
  const layout = { gridTemplateColumns: columns.map((each) => each.width).join(" ") };
  const body = h(".rows", { role: "rowgroup" });
  const head = h(
    ".line.head",
    { role: "row", style: layout },
    columns.map(({ name }) => h("span", { role: "columnheader" }, name)),
  );
  const element = h(
    ".grid",
    { role: "table", "aria-label": label, tabindex: 0, onscroll: () => draw() },
    head,
    body,
  );
  const show = live(body);
  let total = 0;

  function line(index, value) {
    const style = { ...layout, top: `${index * ROW_HEIGHT}px` };
    const row = h(".line", { role: "row", "aria-rowindex": index + 2, style });
    fill(
      row,
      (value ? cells(value) : ["…"]).map((cell) => h("span", { role: "cell" }, [cell])),
    );
    return row;
  }

  function draw(rows = total) {
    total = rows;
    element.ariaRowCount = total + 1;
    body.style.height = `${total * ROW_HEIGHT}px`;
    const top = Math.floor(element.scrollTop / ROW_HEIGHT);
    const [first, end] = [Math.max(0, top - MARGIN), Math.min(total, top + MOST_IN_VIEW + MARGIN)];
    const indexes = Array.from({ length: end - first }, (_, place) => first + place);
    show(...indexes.map((index) => [index, line, index, rowAt(index)]));
  }

  element.style.maxHeight = `${MOST_IN_VIEW * ROW_HEIGHT}px`;
  body.style.minWidth =
    head.style.minWidth = `${columns.reduce((sum, each) => sum + parseInt(each.width.match(/\d+/)), 0)}px`;
  return { element, draw };
}
