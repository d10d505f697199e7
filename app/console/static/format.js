// Values as people read them.

export const count = (number) => number.toLocaleString("en");
export const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
export const percent = (share) => `${+(100 * share).toFixed(1)}%`;
export const money = (dollars) => `$${dollars.toFixed(dollars && dollars < 0.1 ? 4 : 2)}`;
export const words = (name) => name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");
export const text = (value) =>
  typeof value === "object" && value ? JSON.stringify(value) : String(value ?? "");
export const json = (value) => JSON.stringify(value, null, 2);

export function duration(seconds) {
  if (seconds < 1) return `${Math.round(seconds * 1000)}\xa0ms`;
  if (seconds < 60) return `${+seconds.toFixed(1)}\xa0s`;
  return seconds < 3600 ? `${+(seconds / 60).toFixed(1)}\xa0min` : `${+(seconds / 3600).toFixed(1)}\xa0h`;
}

export function bytes(size) {
  const power = Math.min(3, Math.floor(Math.log10(size || 1) / 3));
  return `${+(size / 1000 ** power).toFixed(1)} ${["B", "kB", "MB", "GB"][power]}`;
}

export const moment = (iso) =>
  new Date(iso).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
