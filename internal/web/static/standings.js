// The body of a ranking's page: what one view holds.

import { Refusal, refused } from "./api.js";
import { h } from "./dom.js";
import { capitalised, count, score, visible } from "./format.js";
import { groupTitle } from "./groups.js";
import { cohortZones } from "./league.js";
import { memberPanel } from "./member.js";
import { decode, query, ranksGroups, viewLink, viewParts } from "./route.js";
import { fullTable } from "./table.js";
import { chosenView, timing } from "./views.js";
import { figure, icon, pager, searchForm, userText } from "./widgets.js";

/** @import { Board, Client, Name } from "./api.js" */
/** @import { RankingPage } from "./ranking.js" */
/** @import { Route } from "./route.js" */

const neighbourhood = 5;

/**
 * The figures, the table and, beside it, the chosen member or else the first of the page.
 * @param {Client} api
 * @param {Route} route
 * @param {Board | null} board
 * @param {RankingPage} ranking
 */
export async function standings(api, route, board, ranking) {
  const { db, key, view, member = board ? ranking.entries[0]?.member.url : undefined } = route;
  const answer = member === undefined ? null : await api.get("member", { db, key, view, member, count: neighbourhood }).catch(refused);
  const found = answer instanceof Refusal ? null : answer;
  const chosen = board && chosenView(board, route);
  const parts = viewParts(route);
  const noun = ranksGroups(parts) ? "group" : "member";
  const choice = {
    link: (/** @type {Name} */ { url }) => (noun === "group" ? viewLink(route, { group: url }) : query({ ...route, member: url })),
    chosen: route.member === undefined ? undefined : found?.member,
    sought: ranking.sought,
  };
  const zones = board?.league && cohortZones(board.league, parts);
  const remarks = [
    zones?.rules,
    chosen?.periods.find(({ start }) => start === ranking.start)?.incomplete && "Events from before this view was added may be missing.",
    board?.dimensions.find(({ name }) => name === parts.dimension)?.incomplete && "Events from before these groups were added are missing.",
  ];
  return [
    h("dl", { class: "card figures strip" },
      figure(`${capitalised(noun)}s`, count(ranking.total)),
      figure("Best score", score(ranking.best)),
      chosen && timing(chosen, board.zone, ranking),
    ),
    h("div", { class: "columns", "data-key": "columns" },
      h("section", { id: "list", class: "card listing" },
        h("div", { class: "spread padded" },
          h("div", { class: "title cluster" },
            h("h2", {}, userText({ text: groupTitle(parts) })),
            ranking.sealed && h("span", { class: "badge", title: "Its scores can no longer change" }, icon("lock"), "Sealed"),
          ),
          searchForm(query({ ...route, member: undefined }),
            { label: `Find a ${noun}`, placeholder: `${capitalised(noun)}’s exact name`, value: decode(route.member) }, { Find: { name: "member" } }),
          remarks.map((remark) => remark && h("p", { class: "muted remark" }, remark)),
        ),
        ranking.entries.length > 0
          ? fullTable(ranking, choice, { noun: capitalised(noun), ascending: board?.order === "asc", zoneOf: zones?.zoneOf })
          : h("p", { class: "note" }, ranking.total > 0 ? "The ranking ends before this page." : "No scores in this view."),
        ranking.total > 0 && rankingPager(ranking, route),
      ),
      answer instanceof Refusal && h("p", { class: "card note cause" }, visible(answer.message)),
      found && memberPanel(found, { route, choice: { ...choice, sought: undefined }, board, start: ranking.start }),
    ),
  ];
}

/**
 * @param {RankingPage} ranking
 * @param {Route} route
 */
function rankingPager({ offset, entries, total, pageSize }, route) {
  const page = offset / pageSize + 1;
  const last = Math.ceil(total / pageSize);
  const link = (/** @type {number} */ to) => query({ ...route, page: to > 1 ? to : undefined });
  return pager({ offset, shown: entries.length, total },
    { first: link(1), previous: link(Math.min(page - 1, last)), next: link(page + 1), last: link(last) },
    searchForm(link(1), { label: "Go to a rank", placeholder: "Rank", inputmode: "numeric" }, { Go: { name: "rank" } }),
  );
}
