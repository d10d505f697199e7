// Who is signed in, and in which workspace. All tabs share the tokens.

const TOKENS = "datamill.tokens";
const WORKSPACE = "datamill.workspace";

export const session = { account: null, workspaces: [], workspace: null };

export const tokens = () => JSON.parse(localStorage.getItem(TOKENS));

/** `signIn` stays the same across refreshes, which tells other tabs that the person is the same. */
export function keepTokens({ access_token, refresh_token }, signIn = Date.now()) {
  localStorage.setItem(TOKENS, JSON.stringify({ access_token, refresh_token, signIn }));
}

export function forgetTokens() {
  localStorage.removeItem(TOKENS);
  restart();
}

export function chooseWorkspace(id = sessionStorage.getItem(WORKSPACE) ?? localStorage.getItem(WORKSPACE)) {
  const { workspaces } = session;
  session.workspace = workspaces.find((each) => each.id === id) ?? workspaces.find((each) => each.is_default);
  // Each tab keeps its own, and a new tab starts with the latest choice.
  for (const storage of [sessionStorage, localStorage]) storage.setItem(WORKSPACE, session.workspace.id);
  dispatchEvent(new Event("datamill:workspace"));
}

export const here = (more) => ({ workspace_id: session.workspace.id, ...more });

/** Builds the whole console anew. */
export const restart = () => dispatchEvent(new Event("datamill:restart"));

addEventListener("storage", ({ key, oldValue, newValue }) => {
  if (key === TOKENS && JSON.parse(oldValue)?.signIn !== JSON.parse(newValue)?.signIn) restart();
});
