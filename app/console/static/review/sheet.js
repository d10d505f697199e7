// A page of the file, with the cited box marked.

import { request } from "../api.js";
import { fill, h } from "../dom.js";
import { percent } from "../format.js";
import { dataUrl } from "../ui/artifacts.js";
import { button } from "../ui/controls.js";
import { cardWith } from "../ui/parts.js";
import { failure, loading } from "../ui/states.js";

export function sheet(itemPath) {
  const [frame, controls, quote] = [h(".frame", { tabindex: 0 }, loading()), h(".row"), h("p.quote")];
  const pictures = new Map();
  let latest = 0;

  async function fetchPage(page) {
    const response = await request(`${itemPath}/pages/${page}`);
    const image = h("img", { src: await dataUrl(await response.blob()), alt: `Page ${page}` });
    await image.decode();
    return { image, size: response.headers.get("Page-Size").split(" ").map(Number) };
  }

  function draw({ image, size: [width, height] }, box) {
    const [left, top, right, bottom] = box ?? [];
    const style = box && {
      left: percent(left / width),
      top: percent(top / height),
      width: percent((right - left) / width),
      height: percent((bottom - top) / height),
    };
    fill(frame, h(".sheet", image, box && h("mark.box", { style })));
    if (box) frame.scrollTop = (top / height) * image.height - frame.clientHeight / 2;
  }

  async function turnTo(page, box) {
    const turn = ++latest;
    if (!pictures.has(page)) pictures.set(page, fetchPage(page));
    let last = false;
    try {
      const picture = await pictures.get(page);
      if (turn === latest) draw(picture, box);
    } catch (error) {
      pictures.delete(page);
      last = error.status === 404;
      const absent = h(
        "p.muted.nothing",
        page > 1 ? "There is no such page." : "Only PDFs and images have page pictures.",
      );
      if (turn === latest) fill(frame, last ? absent : failure(error, () => turnTo(page, box)));
    }
    if (turn !== latest) return;
    fill(
      controls,
      page > 1 && button("Previous page", () => turnTo(page - 1)),
      h("span.muted", `Page ${page}`),
      !last && button("Next page", () => turnTo(page + 1)),
    );
  }

  function show(evidence) {
    fill(quote, evidence?.quote ? h("q", evidence.quote) : h("span.muted", "Nothing is quoted for this."));
    if (evidence?.page || !latest) turnTo(evidence?.page ?? 1, evidence?.box);
    else frame.querySelector(".box")?.remove();
  }
  return { element: cardWith("Source", controls, quote, frame), show };
}
