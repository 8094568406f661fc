// Building elements. A string child always becomes a text node, so nobody's words are ever parsed as markup.

const SVG = "http://www.w3.org/2000/svg";

/** h("a.button", { href, onclick }, "text", child, [children]). The attributes may be left out. */
export const h = builder((tag) => document.createElement(tag));
export const svg = builder((tag) => document.createElementNS(SVG, tag));

/** Replace an element's children. Empty values are skipped, so `condition && child` works. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

function builder(create) {
  return (selector, ...rest) => {
    const [tag, ...classes] = selector.split(".");
    const element = create(tag);
    element.classList.add(...classes.filter(Boolean));
    const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
    for (const [name, value] of Object.entries(attributes)) {
      if (value === undefined || value === null || value === false) continue;
      if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
      else if (name === "style")
        Object.assign(element.style, value); // the policy forbids the attribute
      else element.setAttribute(name, value === true ? "" : value);
    }
    return fill(element, rest);
  };
}
