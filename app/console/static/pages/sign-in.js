import { auth } from "../api.js";
import { fill, h } from "../dom.js";
import { keepTokens, restart } from "../session.js";
import { brand } from "../shell.js";
import { button } from "../ui/controls.js";
import { form, input, submit } from "../ui/forms.js";

const MODES = {
  login: { title: "Sign in", other: "signup", password: { autocomplete: "current-password" } },
  signup: {
    title: "Create an account",
    other: "login",
    password: { autocomplete: "new-password", minlength: 8, hint: "At least 8 characters." },
  },
};

export function signInPage() {
  const panel = h(".card");
  function draw(mode) {
    const { title, other, password } = MODES[mode];
    async function send(data) {
      keepTokens(await auth(mode, Object.fromEntries(data)));
      restart();
    }
    fill(
      panel,
      h("h1", title),
      form(
        send,
        input("E-mail", "email", {
          type: "email",
          required: true,
          autocomplete: "username",
          autofocus: true,
        }),
        input("Password", "password", { type: "password", required: true, ...password }),
        submit(title),
      ),
      document.documentElement.dataset.signup === "open" &&
        button(MODES[other].title, () => draw(other), { tone: "quiet" }),
    );
    panel.querySelector("input").focus();
  }
  document.title = "Sign in · Datamill";
  draw("login");
  const hint = h("p.muted", "Locally, ", h("code", "datamill up"), " prints a sign-in link.");
  return h("main.centred", h(".gate.stack", brand(), panel, hint));
}
