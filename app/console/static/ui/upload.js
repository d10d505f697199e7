// Uploading files and folders, dropped or chosen.

import { address, ApiError, authorized, unreachable } from "../api.js";
import { fill, h } from "../dom.js";
import { bytes, plural } from "../format.js";
import { here } from "../session.js";
import { button } from "./controls.js";
import { icon } from "./icons.js";
import { notice, notices } from "./parts.js";

const FILES_A_REQUEST = 1000;
const BYTES_A_REQUEST = 16_000_000;

const sizeOf = (files) => files.reduce((sum, { file }) => sum + file.size, 0);

async function walk(entry) {
  if (entry.isFile)
    return [{ name: entry.fullPath.slice(1), file: await new Promise((...ends) => entry.file(...ends)) }];
  const [reader, found] = [entry.createReader(), []];
  // A reader gives a folder in portions, and then an empty one.
  for (let portion; (portion = await new Promise((...ends) => reader.readEntries(...ends))).length;) {
    found.push(...(await Promise.all(portion.map(walk))));
  }
  return found.flat();
}

const named = (file) => ({ name: file.webkitRelativePath || file.name, file });

async function dropped({ items }) {
  const found = [...items]
    .filter((item) => item.kind === "file")
    .map((item) => {
      const entry = item.webkitGetAsEntry();
      return entry ? walk(entry) : [named(item.getAsFile())];
    });
  return (await Promise.all(found)).flat();
}

function* portions(files) {
  let [portion, size] = [[], 0];
  for (const each of files) {
    if (portion.length === FILES_A_REQUEST || (portion.length && size + each.file.size > BYTES_A_REQUEST)) {
      yield portion;
      [portion, size] = [[], 0];
    }
    portion.push(each);
    size += each.file.size;
  }
  if (portion.length) yield portion;
}

/** By XMLHttpRequest, since fetch does not tell how much it has sent. */
function send(url, files, authorization, progress) {
  const [body, call] = [new FormData(), new XMLHttpRequest()];
  for (const { name, file } of files) body.append("files", file, name);
  return new Promise((resolve, reject) => {
    call.open("POST", url);
    call.responseType = "json";
    call.setRequestHeader("Authorization", authorization);
    call.upload.onprogress = ({ loaded, total }) => progress(loaded / total);
    call.onerror = () => reject(unreachable());
    call.onload = () => {
      if (call.status === 200) resolve(call.response);
      else reject(new ApiError(call.status, call.response?.detail ?? `The server answered ${call.status}.`));
    };
    call.send(body);
  });
}

async function upload(files, status) {
  const [url, total, stored, faults] = [address("/api/files", here()), sizeOf(files), [], []];
  const bar = h("progress", { max: total || 1, "aria-label": "Upload" });
  fill(status, h("p", `Uploading ${plural(files.length, "file")}, ${bytes(total)}`), bar);
  let sent = 0;
  for (const portion of portions(files)) {
    const size = sizeOf(portion);
    try {
      const answer = await authorized((header) =>
        send(url, portion, header, (share) => (bar.value = sent + share * size)),
      );
      stored.push(...answer.files);
      faults.push(...answer.rejected.map(({ name, reason }) => `${name}: ${reason}`));
    } catch (error) {
      const others = portion.length > 1 ? ` and ${plural(portion.length - 1, "other")}` : "";
      faults.push(`${portion[0].name}${others}: ${error.message}`);
    }
    sent += size;
  }
  fill(status, h("p.muted", `Uploaded ${plural(stored.length, "file")}.`), notices("bad", faults));
  return stored;
}

export function dropZone(uploaded) {
  const status = h(".stack.tight", { role: "status" });
  let queue = Promise.resolve();
  function take(files) {
    element.ariaBusy = "true";
    const turn = (queue = queue
      .then(async () => uploaded(await upload(await files, status)))
      .catch((error) => fill(status, notice("bad", error.message)))
      .finally(() => turn === queue && (element.ariaBusy = null)));
  }
  function chooser(label, more) {
    const input = h("input", { type: "file", multiple: true, hidden: true, ...more });
    input.addEventListener("change", () => {
      take([...input.files].map(named));
      input.value = "";
    });
    return [input, button(label, () => input.click())];
  }
  const over = (state) => () => zone.classList.toggle("over", state);
  const zone = h(
    ".drop",
    { ondragover: over(true), ondragleave: over(false), ondrop: over(false) },
    icon("upload"),
    h("span", "Drop files or folders here"),
    h(".row", chooser("Choose files"), chooser("Choose a folder", { webkitdirectory: true })),
  );
  zone.addEventListener("drop", (event) => take(dropped(event.dataTransfer)));
  const element = h(".upload.stack.tight", zone, status);
  return element;
}
