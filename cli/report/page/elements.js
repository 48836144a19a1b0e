// Small helpers. Names come from the fabric, so they only ever become text nodes.

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const grouped = (number) => number.toLocaleString("en");
// From "1 2,3 4", as the page's data attributes have them.
const numberPairs = (text) => text.split(",").map((pair) => pair.split(" ").map(Number));

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// An SVG element, in the namespace of the one that it is meant for.
function shape(svg, tag, attributes, text = "") {
  const made = document.createElementNS(svg.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.textContent = text;
  return made;
}
