// Starts the console: signs in, then hands the address to the router.

import { all, auth, get } from "./api.js";
import { fill, h } from "./dom.js";
import { evaluationPage } from "./pages/evaluation.js";
import { filePage } from "./pages/file.js";
import { filesPage } from "./pages/files.js";
import { historyPage } from "./pages/history.js";
import { inboxPage } from "./pages/inbox.js";
import { libraryPage } from "./pages/library.js";
import { reviewPage } from "./pages/review.js";
import { runPage } from "./pages/run.js";
import { settingsPage } from "./pages/settings.js";
import { signInPage } from "./pages/sign-in.js";
import { startPage } from "./pages/start.js";
import { mount, show, unmount } from "./router.js";
import { chooseWorkspace, keepTokens, session, tokens } from "./session.js";
import { shell } from "./shell.js";
import { applyTheme } from "./theme.js";
import { toast } from "./ui/controls.js";
import { empty, failure, loading } from "./ui/states.js";

const ROUTES = [
  [/^\/$/, startPage],
  [/^\/runs$/, historyPage],
  [/^\/runs\/(?<id>[\w-]+)$/, runPage],
  [/^\/runs\/(?<id>[\w-]+)\/items\/(?<number>\d+)$/, reviewPage],
  [/^\/inbox$/, inboxPage],
  [/^\/files$/, filesPage],
  [/^\/files\/(?<id>[\w-]+)$/, filePage],
  [/^\/library$/, libraryPage],
  [/^\/evaluation$/, evaluationPage],
  [/^\/settings$/, settingsPage],
  [/^/, async () => empty("alert", "There is no such page", h("a", { href: "#/" }, "Start a run"))],
];

const app = document.getElementById("app");
const linkToken = () => location.hash.match(/^#link=(.+)/)?.[1];
let ending;

async function redeemLink(token) {
  history.replaceState(null, "", "#/");
  await auth("link", { token }).then(keepTokens, (error) => toast(error.message, "bad"));
}

async function start() {
  ending?.abort();
  const { signal } = (ending = new AbortController());
  unmount();
  fill(app, h(".centred", loading()));
  if (linkToken()) await redeemLink(linkToken());
  if (!tokens()) return fill(app, signInPage());
  try {
    [session.account, session.workspaces] = await Promise.all([get("/api/account"), all("/api/workspaces")]);
  } catch (error) {
    return signal.aborted || fill(app, h(".centred", failure(error, start)));
  }
  if (signal.aborted) return;
  chooseWorkspace();
  const outlet = h("main", { tabindex: -1 });
  fill(app, shell(outlet, signal));
  mount(outlet, ROUTES);
}

addEventListener("hashchange", () => (linkToken() ? start() : show()));
addEventListener("datamill:restart", start);
// A file dropped beside its target would replace the console.
for (const type of ["dragover", "drop"]) {
  addEventListener(type, (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
}
applyTheme();
start();
