// Building elements. Text from a case or a port only ever becomes a text node.

const byId = (id) => document.getElementById(id);

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}

const html = (tag, attributes, ...children) =>
  fill(document.createElement(tag), attributes, children);

const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

function replace(id, ...children) {
  byId(id).replaceChildren();
  fill(byId(id), {}, children);
}

/** The kit's messages mark field names with backticks. */
const prose = (text) => text.split("`").map((part, at) => (at % 2 ? html("code", {}, part) : part));

const find = (list, id) => list?.find((entry) => entry.id === id);
