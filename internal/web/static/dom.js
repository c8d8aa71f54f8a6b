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
 * selection, typing and scrolling survive. If the focused element goes, the one in its place takes over.
 * @param {Element} parent
 * @param {Node[]} wanted
 */
export function update(parent, wanted) {
  const focused = document.activeElement;
  const place = focused && parent.contains(focused) ? pathTo(focused, parent) : null;
  patchChildren(parent, wanted, [selected(), focused]);
  if (!place || document.activeElement === focused) return;
  const heir = focused?.isConnected ? focused : place.reduce((at, i) => at.children[Math.min(i, at.children.length - 1)] ?? at, parent);
  if (heir instanceof HTMLElement) heir.focus({ preventScroll: true });
}

/**
 * Returns the index of each element on the way down from an ancestor.
 * @param {Element} element
 * @param {Element} ancestor
 * @returns {number[]}
 */
function pathTo(element, ancestor) {
  const parent = element.parentElement;
  return element === ancestor || !parent ? [] : [...pathTo(parent, ancestor), [...parent.children].indexOf(element)];
}

/**
 * Pairs children by kind and data-key, and then in order.
 * @param {Element} parent
 * @param {Node[]} wanted
 * @param {(Node | null)[]} inUse The nodes that had better not move, the most delicate first.
 */
function patchChildren(parent, wanted, inUse) {
  const spare = Map.groupBy([...parent.childNodes], identity);
  const children = wanted.map((model) => {
    const old = spare.get(identity(model))?.shift();
    if (old) patch(old, model, inUse);
    return old ?? model;
  });
  const unused = new Set([...spare.values()].flat());

  // Moving a node drops its focus and selection, so the others move around it.
  const pinned = inUse.map((node) => children.find((child) => child.contains(node))).find(Boolean);
  let next = parent.firstChild;
  for (const child of children) {
    while (next && unused.has(next)) next = next.nextSibling;
    if (child === next || child === pinned) next = child.nextSibling;
    else parent.insertBefore(child, next);
  }
  // These go last. The browser may lay the page out at any step, and would scroll a shorter one back.
  for (const child of unused) child.remove();
}

/**
 * @param {Node} node
 * @param {Node} model
 * @param {(Node | null)[]} inUse
 */
function patch(node, model, inUse) {
  if (!(node instanceof Element && model instanceof Element)) {
    if (node.nodeValue !== model.nodeValue) node.nodeValue = model.nodeValue;
    return;
  }
  const value = newValue(node, model);
  for (const name of node.getAttributeNames()) {
    // Whether a <details> is open is up to the reader.
    if (!model.hasAttribute(name) && name !== "open") node.removeAttribute(name);
  }
  for (const { name, value } of model.attributes) {
    if (node.getAttribute(name) !== value) setAttribute(node, name, value);
  }
  patchChildren(node, [...model.childNodes], inUse);
  if (value !== null) Object.assign(node, { value });
}

/**
 * Returns what a field has to be set to, or null. Once used, a field no longer follows its attributes.
 * @param {Element} field
 * @param {Element} model
 */
function newValue(field, model) {
  if (field instanceof HTMLSelectElement && model instanceof HTMLSelectElement) return field.value === model.value ? null : model.value;
  const isIdle = field instanceof HTMLInputElement && field !== document.activeElement;
  return isIdle && field.getAttribute("value") !== model.getAttribute("value") ? model.getAttribute("value") : null;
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
