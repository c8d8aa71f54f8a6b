// The first page: the boards and sorted sets of a database.

import { Refusal, refused } from "./api.js";
import { h } from "./dom.js";
import { count, duration, plural } from "./format.js";
import { decode, query } from "./route.js";
import { shortTable } from "./table.js";
import { viewTitle } from "./views.js";
import { welcome } from "./welcome.js";
import { heading, menu, pager, searchForm, tableHead, userText } from "./widgets.js";

/** @import { Client, Listed, Search, Server } from "./api.js" */
/** @import { Route } from "./route.js" */

const pageSize = 50;
const maxPreviews = 6;
const previewAge = 2500;
const previewLength = 5;
const notableAge = 5000; // of the list

/**
 * @param {Client} api
 * @param {Route} route
 * @param {Promise<Server>} server
 */
export async function keysPage(api, route, server) {
  const { db, match, after, before } = route;
  const list = await api.get("search", { db, match, after, before, count: pageSize });
  const isPartial = list.progress < 1;
  const isFirstPage = after === undefined && before === undefined;
  const boards = list.keys.filter(({ kind }) => kind === "board");
  const previewed = boards.slice(0, isFirstPage ? maxPreviews : 0);
  const cards = await Promise.all(previewed.map((board) => preview(api, db, board)));
  const unused = list.total === 0 && !isPartial && !match;

  const content = h("div", { class: "stack", "data-key": "keys" },
    heading("Rankings", summary(list, route), h("div", { class: "finder" },
      databaseMenu(list, route),
      !unused && searchForm(query({ db }), { label: "Name of a key", placeholder: "Any part of a name", value: decode(match) },
        { Filter: { name: "match" }, Open: { name: "key", title: "Open the key with exactly this name" } }),
    )),
    unused ? welcome(await server, Number(db ?? 0)) : h("div", { id: "list", class: "stack" },
      cards.length > 0 && h("ul", { class: "cards", "aria-label": "Boards" }, cards),
      keyTable(previewed.length > 0 ? "More boards" : "Boards", boards.slice(previewed.length), db),
      keyTable("Sorted sets", list.keys.filter(({ kind }) => kind === "zset"), db),
      isPartial && h("progress", { value: list.progress, "aria-label": "Keys searched" }),
      !isPartial && list.total === 0 && h("p", { class: "card note" }, "No board or sorted set matches."),
      !isPartial && list.total > list.keys.length && keysPager(list, route),
    ),
  );
  return { title: "Rankings", content, isPartial };
}

/**
 * @param {Search} list
 * @param {Route} route
 */
function summary({ total, progress, ageMillis }, { match }) {
  if (progress < 1) return `Searching… ${Math.floor(100 * progress)}% of the keys so far`;
  const age = ageMillis >= notableAge ? ` · Listed ${duration(ageMillis)} ago` : "";
  return `${plural(total, "ranking")}${match ? " found" : ""}${age}`;
}

/**
 * @param {Search} list
 * @param {Route} route
 */
function databaseMenu({ databases }, { db: chosen = "0", match }) {
  const current = Number(chosen);
  const numbers = [...new Set([0, current, ...databases.map(({ db }) => db)])].sort((a, b) => a - b);
  return numbers.length > 1 && menu("Database", numbers.map((db) => ({ text: `Database ${db}`, href: query({ db, match }), selected: db === current })));
}

/**
 * @param {Search} list
 * @param {Route} route
 */
function keysPager({ keys, offset, total }, { db, match }) {
  const bound = (/** @type {Listed | undefined} */ listed) => (listed ? `${listed.kind}:${listed.key.url}` : "");
  const first = query({ db, match });
  return pager({ offset, shown: keys.length, total }, {
    first,
    previous: offset > pageSize ? query({ db, match, before: bound(keys[0]) }) : first,
    next: query({ db, match, after: bound(keys.at(-1)) }),
    last: query({ db, match, before: "" }),
  });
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
    h("div", { class: "padded" },
      h("h2", {}, h("a", { href: query(route) }, userText(key))),
      h("p", { class: "muted" }, top.view && `${viewTitle(top.view, top.start, top.view.zone)} · `, plural(top.total, "member")),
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
      h("tbody", {}, keys.map(({ key, size }) => h("tr", { "data-key": key.url },
        h("th", { scope: "row", class: "who" }, h("a", { href: query({ db, key: key.url }) }, userText(key))),
        h("td", { class: "score" }, count(size)),
      ))),
    ),
  );
}
