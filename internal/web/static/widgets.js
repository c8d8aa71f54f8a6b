// The small parts that pages share.

import { h, svg } from "./dom.js";
import { count, visible } from "./format.js";

/** @import { Name } from "./api.js" */
/** @import { Child } from "./dom.js" */
/** @typedef {{text: string, href: string, selected: boolean}} Choice */

const icons = {
  left: "M10 3.5 5.5 8l4.5 4.5",
  right: "M6 3.5 10.5 8 6 12.5",
  first: "M12 3.5 7.5 8l4.5 4.5M4 3.5v9",
  last: "M4 3.5 8.5 8 4 12.5M12 3.5v9",
  lock: "M3.5 7.5h9v6h-9zM5.5 7.5V5a2.5 2.5 0 0 1 5 0v2.5",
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
 * @param {Pick<Name, "text">} name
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
  const rel = name === "left" ? "prev" : name === "right" && "next";
  return h("a", { class: "button square", rel, "aria-label": label, title: label, ...state }, icon(name));
}

/**
 * Says which part of a list is on show, and leads to the others.
 * @param {{offset: number, shown: number, total: number}} part
 * @param {Record<"first" | "previous" | "next" | "last", string>} links
 * @param {Child} [jump] A way to any other page.
 */
export function pager({ offset, shown, total }, links, jump) {
  const [hasEarlier, hasLater] = [offset > 0, offset + shown < total];
  return h("nav", { class: "spread pager", "aria-label": "Pages" },
    h("p", { class: "muted" }, shown > 0 ? `${count(offset + 1)}–${count(offset + shown)} of ${count(total)}` : `${count(total)} in all`),
    (hasEarlier || hasLater) && [
      jump,
      h("div", { class: "cluster" },
        iconLink("first", "First page", hasEarlier && links.first),
        iconLink("left", "Previous page", hasEarlier && links.previous),
        iconLink("right", "Next page", hasLater && links.next),
        iconLink("last", "Last page", hasLater && links.last),
      ),
    ],
  );
}

/**
 * A form of one field. Each button adds a parameter to the route in `action`: its name, and its value
 * followed by what was typed.
 * @param {string} action
 * @param {{label: string, placeholder: string, value?: string, inputmode?: string}} field
 * @param {Record<string, {name: string, value?: string, title?: string}>} buttons By their text.
 */
export function searchForm(action, { label, ...field }, buttons) {
  return h("form", { class: "cluster", action },
    h("input", { type: "search", "aria-label": label, spellcheck: "false", autocapitalize: "off", autocomplete: "off", ...field }),
    Object.entries(buttons).map(([text, button]) => h("button", { class: "button", ...button }, text)),
  );
}

/**
 * A row of links, of which one is the current.
 * @param {string} label
 * @param {Choice[]} choices
 */
export function tabs(label, choices) {
  return h("nav", { class: "segments", "aria-label": label },
    choices.map(({ text, href, selected }) => h("a", { href, "aria-current": selected && "true" }, text)));
}

/**
 * A menu of routes.
 * @param {string} label
 * @param {Choice[]} choices
 */
export function menu(label, choices) {
  const options = choices.map(({ text, href, selected }) => h("option", { value: href, selected }, text));
  return h("div", { class: "menu" }, h("select", { "aria-label": label }, options), icon("down"));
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
