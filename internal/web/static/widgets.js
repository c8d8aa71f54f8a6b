// The small parts that pages share.

import { h, svg } from "./dom.js";
import { visible } from "./format.js";

/** @import { Name } from "./api.js" */
/** @import { Child } from "./dom.js" */

const icons = {
  left: "M10 3.5 5.5 8l4.5 4.5",
  right: "M6 3.5 10.5 8 6 12.5",
  down: "M4.5 6.5 8 10l3.5-3.5",
  download: "M8 2.5v7.5M5 7l3 3 3-3M3 13.5h10",
  close: "M4 4l8 8M12 4l-8 8",
};

/** @param {keyof typeof icons} name */
export function icon(name) {
  return svg("svg", { class: "icon", viewBox: "0 0 16 16", "aria-hidden": "true" }, svg("path", { d: icons[name] }));
}

/**
 * Shows a key, a member or metadata, isolated from the direction of the text around it.
 * @param {Name} name
 */
export function userText({ text }) {
  if (text === "") return h("i", { class: "muted" }, "empty name");
  const shown = visible(text);
  return h("span", { class: "clip", title: shown }, h("bdi", {}, shown));
}

/**
 * A link that looks like a button with an icon. With nowhere to go it is disabled, but keeps the focus.
 * @param {keyof typeof icons} name
 * @param {string} label
 * @param {string | false | undefined} href
 */
export function iconLink(name, label, href) {
  const state = href ? { href } : { role: "link", "aria-disabled": "true", tabindex: -1 };
  return h("a", { class: "button square", "aria-label": label, title: label, ...state }, icon(name));
}

/**
 * A menu of routes.
 * @param {string} label
 * @param {{text: string, href: string, selected: boolean}[]} choices
 */
export function menu(label, choices) {
  const options = choices.map(({ text, href, selected }) => h("option", { value: href, selected }, text));
  return h("form", { class: "menu" }, h("select", { "aria-label": label }, options), icon("down"));
}

/**
 * A labelled figure, for a <dl>.
 * @param {string} label
 * @param {...Child} value
 */
export function figure(label, ...value) {
  return h("div", {}, h("dt", {}, label), h("dd", {}, value));
}

/**
 * The top of a page.
 * @param {Child} title
 * @param {string} summary
 * @param {...Child} actions
 */
export function heading(title, summary, ...actions) {
  return h("header", { class: "spread" },
    h("div", { class: "title" }, h("h1", { tabindex: -1 }, title), h("p", { class: "muted" }, summary)),
    actions,
  );
}

/**
 * A table's head, from the class and the text of each column.
 * @param {Record<string, string | false>} columns
 */
export function tableHead(columns) {
  return h("thead", {}, h("tr", {}, Object.entries(columns).map(([name, text]) => text && h("th", { scope: "col", class: name }, text))));
}
