// Files from the server, which need a token and so cannot be plain links.

import { request } from "../api.js";
import { h } from "../dom.js";
import { bytes } from "../format.js";
import { button } from "./controls.js";

export async function download(url, name) {
  // As bare bytes, so that HTML or SVG can never be opened as a page of this origin.
  const blob = new Blob([await (await request(url)).blob()], { type: "application/octet-stream" });
  const href = URL.createObjectURL(blob);
  h("a", { href, download: name.split("/").at(-1) }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Unlike a blob's address, a data URL has no origin, even if the picture is opened in a tab. */
export function dataUrl(blob, type = blob.type) {
  return new Promise((resolve, reject) => {
    const reader = Object.assign(new FileReader(), { onload: () => resolve(reader.result), onerror: reject });
    reader.readAsDataURL(new Blob([blob], { type }));
  });
}

const blobPath = (runId, artifact) => `/api/runs/${runId}/blobs/${artifact.sha256}`;

export const isPicture = (artifact) => /^image\/(png|jpeg|gif|webp|svg\+xml)$/.test(artifact.media_type);

export function picture(runId, artifact) {
  const lost = () => image.replaceWith(h("span.muted", `${artifact.name} could not be shown.`));
  const image = h("img.picture", { alt: artifact.name, onerror: lost });
  request(blobPath(runId, artifact))
    .then(async (response) => (image.src = await dataUrl(await response.blob(), artifact.media_type)))
    .catch(lost);
  return image;
}

export function artifacts(runId, list = []) {
  const save = (each) =>
    button([each.name, h("span.muted", bytes(each.size))], () => download(blobPath(runId, each), each.name), {
      picture: "download",
    });
  const pictures = list.filter(isPicture).map((each) => picture(runId, each));
  return list.length > 0 && [pictures.length > 0 && h(".pictures", pictures), h(".row", list.map(save))];
}
