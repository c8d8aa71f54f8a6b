// The page of one board or sorted set.

import { Refusal, refused } from "./api.js";
import { h } from "./dom.js";
import { visible } from "./format.js";
import { groupChooser } from "./groups.js";
import { decode, query, ranksGroups, redirect, viewParts } from "./route.js";
import { standings } from "./standings.js";
import { chosenView, periodStepper, viewTabs } from "./views.js";
import { heading, icon, userText } from "./widgets.js";

/** @import { Board, Client, Key, Ranking } from "./api.js" */
/** @import { Route } from "./route.js" */
/** @typedef {Ranking & {pageSize: number, sought?: number}} RankingPage */

const usualPageSize = 20;
const cohortPageSize = 50; // so that both zones of most cohorts are on one page
const maxRank = 2 ** 31 - 1;
const definitionAge = 30_000;

/**
 * @param {Client} api
 * @param {Route} asked
 */
export async function rankingPage(api, asked) {
  const { db, key, view } = asked;
  const ranking = await readPage(api, asked).catch(refused);
  const answered = !(ranking instanceof Refusal);
  if (!answered) await redirectViewKey(api, asked);
  const { key: name, board } = await api.reuse("key", { db, key },
    (known, age) => age < definitionAge && !(answered && isOutdated(known, ranking)));
  // Links lead on from the page that a rank is on.
  const route = { ...asked, rank: undefined };
  if (answered && ranking.sought) route.page = String(ranking.offset / ranking.pageSize + 1);

  const chosen = board && chosenView(board, route);
  const [groups, body] = await Promise.all([
    chosen && groupChooser(api, board, chosen, route),
    answered ? standings(api, route, board, ranking) : h("p", { class: "card note cause" }, explain(ranking, board, route)),
  ]);
  const download = h("a", { class: "button", href: `api/export${query({ db, key, view })}`, download: true, "aria-label": "Download CSV" },
    icon("download"), h("span", {}, h("span", { class: "wordy" }, "Download "), "CSV"),
  );
  const content = h("div", { class: "stack", "data-key": `ranking ${key}` },
    heading(userText(name), summary(board) + (Number(db) ? ` · Database\u00a0${db}` : ""), answered && download),
    board && h("div", { class: "spread" },
      viewTabs(board, route),
      answered && chosen?.kind === "period" && periodStepper(chosen, board.zone, ranking, route),
    ),
    groups,
    body,
  );
  return { title: visible(name.text), content };
}

/**
 * Reads the page that a route names, by its number or by a rank on it. A rank past the end is the last.
 * @param {Client} api
 * @param {Route} route
 * @returns {Promise<RankingPage>}
 */
async function readPage(api, route) {
  const { db, key, view } = route;
  const pageSize = viewParts(route).dimension === "league" ? cohortPageSize : usualPageSize;
  const sought = wholeNumber(route.rank);
  const position = Math.min(sought ?? (wholeNumber(route.page) ?? 1) * pageSize, maxRank) - 1;
  const ranking = await api.get("ranking", { db, key, view, offset: position - (position % pageSize), count: pageSize });
  if (sought && sought > ranking.total) return readPage(api, { ...route, page: undefined, rank: String(ranking.total) });
  return { ...ranking, pageSize, sought };
}

/**
 * Reads a number from 1 up as people type it: with separators, or in an input method's wide digits.
 * @param {string | undefined} value
 */
function wholeNumber(value) {
  const number = Number(decode(value).normalize("NFKC").replace(/[\s,.'’]/g, ""));
  return Number.isInteger(number) && number > 0 ? number : undefined;
}

/**
 * @param {Refusal} refusal
 * @param {Board | null} board
 * @param {Route} route
 */
function explain(refusal, board, route) {
  const hasNoSums = board?.order === "asc" && ranksGroups(viewParts(route));
  return hasNoSums ? "Name a group to see its members. Where the lowest score wins, groups are not ranked." : visible(refusal.message);
}

/**
 * Leads from a key such as hot@day to that view of its board. A plain key may hold an @ too, so
 * this waits until the server has refused the name.
 * @param {Client} api
 * @param {Route} route
 */
async function redirectViewKey(api, route) {
  const [, key, view] = route.key?.match(/^(.+?)(?:@|%40)(.+)$/) ?? [];
  if (!view) return;
  const known = await api.get("key", { db: route.db, key }).catch(refused);
  if (!(known instanceof Refusal) && known.board) redirect({ ...route, key, view });
}

/**
 * Reports whether a period has ended, or the one on show been sealed, since a key's periods were listed.
 * @param {Key} known
 * @param {Ranking} ranking
 */
function isOutdated({ board, now: then }, { now, view, start, sealed }) {
  return (board?.views ?? []).some(({ name, periods }) => {
    const { end } = periods[0];
    const isNewlySealed = sealed && name === view?.name && periods.some((period) => period.start === start && !period.sealed);
    return isNewlySealed || (end !== null && then < end && end <= now);
  });
}

/** @param {Board | null} board */
function summary(board) {
  if (!board) return "Sorted set · Highest first";
  const mode = { sum: "Sum of scores", best: "Best score", latest: "Latest score" }[board.mode];
  return `${mode} · ${board.order === "asc" ? "Lowest" : "Highest"} first · ${board.zone}`;
}
