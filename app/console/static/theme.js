// Light, dark, or as the system has it.

const THEME = "datamill.theme";

export const theme = () => localStorage.getItem(THEME) ?? "system";

export function applyTheme(chosen = theme()) {
  localStorage.setItem(THEME, chosen);
  document.documentElement.dataset.theme = chosen;
}
