// The first page: the boards and sorted sets of a database.

import { Refusal, refused } from "./api.js";
import { h } from "./dom.js";
import { count, plural } from "./format.js";
import { decode, query } from "./route.js";
import { shortTable } from "./table.js";
import { welcome } from "./welcome.js";
import { heading, icon, menu, tableHead, userText } from "./widgets.js";

/** @import { Client, Keys, Listed } from "./api.js" */
/** @import { Route } from "./route.js" */

const maxPreviews = 6;
const previewAge = 2500;
const previewLength = 5;
const enoughKeys = 50;
const maxScanSteps = 8;

/**
 * @param {Client} api
 * @param {Route} route
 */
export async function keysPage(api, route) {
  const { db, match, cursor } = route;
  // The server's figures also tell whether it is still there, as the list is not read again.
  const [server, list] = await Promise.all([api.get("server", { since: Number.MAX_SAFE_INTEGER }), listKeys(api, route)]);
  const boards = list.keys.filter(({ kind }) => kind === "board");
  const sets = list.keys.filter(({ kind }) => kind === "zset");
  const cards = await Promise.all(boards.slice(0, maxPreviews).map((board) => preview(api, db, board)));
  const unused = list.keys.length === 0 && list.next === null && !match && !cursor;

  const content = h("div", { class: "stack", "data-key": "keys" },
    heading("Rankings", "The boards and sorted sets on this server.", h("div", { class: "finder" },
      databaseMenu(list, Number(db ?? 0)),
      !unused && filter(route),
    )),
    unused && welcome(server, Number(db ?? 0)),
    cards.length > 0 && h("ul", { class: "cards", "aria-label": "Boards" }, cards),
    keyTable("More boards", boards.slice(maxPreviews), db),
    keyTable("Sorted sets", sets, db),
    !unused && list.keys.length === 0 && h("p", { class: "card note" }, list.next ? "None so far. More keys follow." : "No board or sorted set matches."),
    (cursor || list.next) && h("nav", { class: "cluster", "aria-label": "Pages" },
      cursor && h("a", { class: "button", href: query({ db, match }) }, "First page"),
      list.next && h("a", { class: "button", href: query({ db, match, cursor: encodeURIComponent(list.next) }) }, "Next page", icon("right")),
    ),
  );
  return { title: "Rankings", content };
}

/**
 * Joins a few of the API's pages, which may be short or empty. A call takes every lock, so only
 * that of a database with no rankings at all is repeated, to notice its first.
 * @param {Client} api
 * @param {Route} route
 */
async function listKeys(api, { db, match, cursor }) {
  /** @param {string | undefined} cursor */
  const step = (cursor) => api.reuse("keys", { db, match, cursor },
    ({ keys, next }) => keys.length > 0 || next !== null || Boolean(match || cursor));
  let list = await step(cursor);
  for (let steps = 1; list.next !== null && list.keys.length < enoughKeys && steps < maxScanSteps; steps++) {
    const more = await step(encodeURIComponent(list.next));
    list = { ...more, keys: [...list.keys, ...more.keys] };
  }
  return list;
}

/**
 * @param {Keys} list
 * @param {number} current
 */
function databaseMenu({ databases }, current) {
  const numbers = [...new Set([0, current, ...databases.map(({ db }) => db)])].sort((a, b) => a - b);
  return numbers.length > 1 && menu("Database", numbers.map((db) => ({ text: `Database ${db}`, href: query({ db }), selected: db === current })));
}

/** @param {Route} route */
function filter({ db, match }) {
  return h("form", { class: "cluster", role: "search", action: query({ db }) },
    h("input", { type: "search", "aria-label": "Name of a key", placeholder: "Name of a key", value: decode(match), spellcheck: "false", autocapitalize: "off" }),
    h("button", { class: "button", name: "match" }, "Filter"),
    h("button", { class: "button", name: "key", title: "Open the key with exactly this name" }, "Open"),
  );
}

/**
 * A board's card, with the top of its first view.
 * @param {Client} api
 * @param {string | undefined} db
 * @param {Listed} board
 */
async function preview(api, db, { key }) {
  const route = { db, key: key.url };
  const top = await api.reuse("ranking", { ...route, count: previewLength }, (_, age) => age < previewAge).catch(refused);
  if (top instanceof Refusal) return null; // deleted since it was listed
  return h("li", { class: "card preview", "data-key": key.url },
    h("div", { class: "cluster" },
      h("h2", {}, h("a", { href: query(route) }, userText(key))),
      h("span", { class: "muted" }, plural(top.total, "member")),
    ),
    top.total > 0 ? shortTable("Leaders", top.entries) : h("p", { class: "note" }, "No scores yet."),
  );
}

/**
 * @param {string} title
 * @param {Listed[]} keys
 * @param {string | undefined} db
 */
function keyTable(title, keys, db) {
  return keys.length > 0 && h("section", { class: "card listing", "data-key": title },
    h("h2", { class: "padded" }, title),
    h("table", { "aria-label": title },
      tableHead({ who: "Key", score: "Members" }),
      h("tbody", {}, keys.map(({ key, size }) => h("tr", {},
        h("th", { scope: "row", class: "who" }, h("a", { href: query({ db, key: key.url }) }, userText(key))),
        h("td", { class: "score" }, count(size)),
      ))),
    ),
  );
}
