// Line icons on a grid of 24.

const RING = "M12 3a9 9 0 1 0 0 18a9 9 0 0 0 0-18";
const PATHS = {
  alert: `${RING}M12 8v5M12 16v.1`,
  book: "M5 19V6a2 2 0 0 1 2-2h12v13H7a2 2 0 0 0 0 4h12M9 8h6",
  chart: "M4 4v16h16M9 16v-5M14 16V7M19 16v-3",
  check: "M5 13l4 4L19 7",
  clock: `${RING}M12 7v5l3 2`,
  close: "M6 6l12 12M18 6L6 18",
  code: "M8 7l-5 5l5 5M16 7l5 5l-5 5",
  copy: "M9 9h11v11H9zM5 15H4V4h11v1",
  download: "M12 4v11M7 11l5 5l5-5M5 20h14",
  exit: "M10 4H5v16h5M10 12h10M16 8l4 4l-4 4",
  file: "M6 3h8l5 5v13H6zM14 3v5h5M9 13h7M9 17h5",
  flow: "M4 4h6v6H4zM14 14h6v6h-6zM7 10v7h7",
  folder: "M3 5h6l2 3h10v11H3z",
  fork: "M6 3v13a2.5 2.5 0 1 0 .01 0M18 9a2.5 2.5 0 1 0-.01 0c0 6-4 9.5-9.5 9.5",
  inbox: "M3 13l3-8h12l3 8v6H3zM3 13h5l1 3h6l1-3h5",
  layers: "M12 4l9 5l-9 5l-9-5zM3 14l9 5l9-5",
  pause: "M9 5v14M15 5v14",
  play: "M7 5l12 7l-12 7z",
  plus: "M12 5v14M5 12h14",
  retry: "M19 12a7 7 0 1 1-2-5l2 2M19 4v5h-5",
  search: "M11 4a7 7 0 1 0 0 14a7 7 0 0 0 0-14M16 16l5 5",
  sliders: "M4 7h16M4 17h16M9 4v6M15 14v6",
  target: `${RING}M12 8a4 4 0 1 0 0 8a4 4 0 0 0 0-8`,
  trash: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
  upload: "M12 16V5M7 9l5-5l5 5M5 20h14",
};

export function icon(name) {
  const [svg, path] = ["svg", "path"].map((tag) =>
    document.createElementNS("http://www.w3.org/2000/svg", tag),
  );
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.ariaHidden = "true";
  svg.classList.add("icon");
  path.setAttribute("d", PATHS[name]);
  svg.append(path);
  return svg;
}
