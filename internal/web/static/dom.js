// Builds elements, and brings those on the screen in line with newer ones.
// Nothing here parses markup: a string can only become a text node.

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Record<string, string | number | boolean | null | undefined>} Attributes */

/**
 * Makes an HTML element. Attributes and children that are false or absent are left out.
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {...(Child | Child[])} children
 */
export function h(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/**
 * Makes an SVG element, as {@link h} does an HTML one.
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {...(Child | Child[])} children
 */
export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * @param {Element} element
 * @param {Attributes} attributes
 * @param {(Child | Child[])[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === false || value === null || value === undefined) continue;
    setAttribute(element, name, value === true ? "" : String(value));
  }
  for (const child of children.flat()) {
    if (child) element.append(child);
  }
  return element;
}

/**
 * @param {Element} element
 * @param {string} name
 * @param {string} value
 */
function setAttribute(element, name, value) {
  // The content security policy refuses the style attribute, but not the object model.
  if (name === "style" && element instanceof HTMLElement) element.style.cssText = value;
  else element.setAttribute(name, value);
}

/**
 * Makes the children of `parent` look like `wanted`, touching only what differs, so that focus,
 * selection and typing survive. Children are paired by kind and data-key, and then in order.
 * @param {Element} parent
 * @param {Node[]} wanted
 */
export function patchChildren(parent, wanted) {
  /** @type {Map<string, ChildNode[]>} */
  const spare = new Map();
  for (const child of parent.childNodes) {
    const id = identity(child);
    if (!spare.has(id)) spare.set(id, []);
    spare.get(id)?.push(child);
  }
  const children = wanted.map((model) => {
    const old = spare.get(identity(model))?.shift();
    if (old) patch(old, model);
    return old ?? model;
  });
  for (const unused of [...spare.values()].flat()) unused.remove();

  // Moving a node drops its focus and selection, so the others move around it.
  const holder = (/** @type {Node | null} */ node) => children.find((child) => child.contains(node));
  const pinned = holder(selected()) ?? holder(document.activeElement);
  let next = parent.firstChild;
  for (const child of children) {
    if (child === next || child === pinned) next = child.nextSibling;
    else parent.insertBefore(child, next);
  }
}

/**
 * @param {Node} node
 * @param {Node} model
 */
function patch(node, model) {
  if (!(node instanceof Element && model instanceof Element)) {
    if (node.nodeValue !== model.nodeValue) node.nodeValue = model.nodeValue;
    return;
  }
  for (const name of node.getAttributeNames()) {
    // Whether a <details> is open is up to the reader.
    if (!model.hasAttribute(name) && name !== "open") node.removeAttribute(name);
  }
  for (const { name, value } of model.attributes) {
    if (node.getAttribute(name) !== value) setAttribute(node, name, value);
  }
  patchChildren(node, [...model.childNodes]);
}

/** @param {Node} node */
function identity(node) {
  return node instanceof Element ? `${node.nodeName} ${node.getAttribute("data-key")}` : node.nodeName;
}

/** Returns the node where the selected text begins, if there is any. */
function selected() {
  const selection = getSelection();
  return selection?.isCollapsed === false ? selection.anchorNode : null;
}
