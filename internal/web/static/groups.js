// A board's groups: the controls that choose a dimension, and one group of it.

import { Refusal, refused } from "./api.js";
import { h } from "./dom.js";
import { capitalised, visible } from "./format.js";
import { cohortOf, cohortStepper } from "./league.js";
import { decode, encodeView, joinView, query, readable, viewLink, viewParts } from "./route.js";
import { menu, searchForm, tabs } from "./widgets.js";

/** @import { Board, Client, View } from "./api.js" */
/** @import { Route, ViewParts } from "./route.js" */

const maxMenu = 200;
const menuAge = 10_000;

/**
 * @param {Board} board
 * @param {View} view
 * @param {string} name
 */
export function hasDimension({ dimensions, league }, view, name) {
  if (name === "league") return league?.period === view.name;
  return view.kind !== "trending" && dimensions.some((dimension) => dimension.name === name);
}

/**
 * Says what a table ranks.
 * @param {ViewParts} parts
 */
export function groupTitle(parts) {
  const { dimension, group } = parts;
  const cohort = cohortOf(parts);
  if (cohort) return `Division ${cohort.division}, cohort ${cohort.number}`;
  if (dimension === undefined) return "Standings";
  return group === undefined ? `Totals by ${decode(dimension)}` : `${capitalised(decode(dimension))}: ${readable(group)}`;
}

/**
 * Returns nothing for a view that has no groups.
 * @param {Client} api
 * @param {Board} board
 * @param {View} view
 * @param {Route} route
 */
export async function groupChooser(api, board, view, route) {
  const names = board.dimensions.map(({ name }) => name).filter((name) => hasDimension(board, view, name));
  if (names.length === 0) return null;
  const parts = viewParts(route);
  const base = parts.base || encodeView(view.name);
  const chosen = names.find((name) => name === decode(parts.dimension));
  return h("div", { class: "spread grouping", "data-key": "groups" },
    tabs("Groups", [undefined, ...names].map((dimension) => ({
      text: capitalised(dimension ?? "everyone"),
      href: viewLink(route, { base, dimension, group: dimension === "league" ? "1-1" : undefined }),
      selected: dimension === chosen,
    }))),
    chosen === "league" && board.league ? cohortStepper(board.league, route) : chosen && await groupPicker(api, board, route, { base, dimension: chosen }),
  );
}

/**
 * A menu of a dimension's groups or, where they cannot be listed or are too many, a field for a name.
 * @param {Client} api
 * @param {Board} board
 * @param {Route} route
 * @param {ViewParts} sums The view that ranks them.
 */
async function groupPicker(api, board, route, sums) {
  const { db, key } = route;
  const { group } = viewParts(route);
  const label = `Choose ${sums.dimension}`;
  const all = board.order === "desc" &&
    await api.reuse("ranking", { db, key, view: joinView(sums), count: maxMenu }, (_, age) => age < menuAge).catch(refused);
  if (!all || all instanceof Refusal || all.total > maxMenu) {
    return searchForm(query({ db, key, view: joinView(sums) }), { label, placeholder: "Group’s exact name", value: decode(group) },
      { Open: { name: "view", value: joinView({ ...sums, group: "" }) } });
  }
  const groups = all.entries.map(({ member }) => member);
  if (group !== undefined && !groups.some(({ url }) => url === group)) groups.push({ text: readable(group), url: group });
  return menu(label, [
    { text: `${label}…`, href: viewLink(route, { group: undefined }), selected: group === undefined },
    ...groups.sort((a, b) => a.text.localeCompare(b.text)).map(({ text, url }) =>
      ({ text: visible(text) || "empty name", href: viewLink(route, { group: url }), selected: url === group })),
  ]);
}
