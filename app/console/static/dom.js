// Building elements. A string child is always text: nothing in the console parses HTML.

const PROPERTIES = new Set(["value", "checked"]);
const present = (children) => children.flat(Infinity).filter((each) => each || each === 0);

/** `h("a.button.primary", { href }, "Open")`. The attributes may be left out, and empty children are. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  element.append(...present(children));
  if (classes.length) element.className = classes.join(" ");
  for (const [name, value] of Object.entries(attributes)) {
    if (value == null || value === false) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(element.style, value);
    else if (PROPERTIES.has(name)) element[name] = value;
    else element.setAttribute(name, value === true ? "" : value);
  }
  return element;
}

export function fill(element, ...children) {
  element.replaceChildren(...present(children));
}

/**
 * Keeps a container's children current. A part is an element, or `[key, draw, ...values]`, which is drawn
 * again only when its values change. So a live update leaves focus, scrolling and open folds alone.
 */
export function live(container) {
  let drawn = new Map();
  return (...parts) => {
    const earlier = drawn;
    drawn = new Map();
    const nodes = parts.filter(Boolean).map((part) => {
      if (part instanceof Node) return part;
      const [key, draw, ...values] = part;
      const print = JSON.stringify(values);
      drawn.set(key, earlier.get(key)?.print === print ? earlier.get(key) : { print, node: draw(...values) });
      return drawn.get(key).node;
    });
    const wanted = new Set(nodes.filter(Boolean));
    for (const child of [...container.children]) if (!wanted.has(child)) child.remove();
    [...wanted].forEach((node, place) => {
      if (container.children[place] !== node) container.insertBefore(node, container.children[place] ?? null);
    });
  };
}
