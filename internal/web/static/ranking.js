// The page of one board or sorted set.

import { Refusal, refused } from "./api.js";
import { h } from "./dom.js";
import { count, score, visible } from "./format.js";
import { memberPanel } from "./member.js";
import { decode, query, redirect } from "./route.js";
import { fullTable } from "./table.js";
import { chosenView, periodStepper, timing, viewParts, viewTabs } from "./views.js";
import { figure, heading, icon, iconLink, userText } from "./widgets.js";

/** @import { Board, Client, Key, Name, Ranking } from "./api.js" */
/** @import { Route } from "./route.js" */

const pageSize = 20;
const neighbourhood = 5;
const definitionAge = 30_000;

/**
 * @param {Client} api
 * @param {Route} route
 */
export async function rankingPage(api, route) {
  const { db, key, view } = route;
  const page = Math.max(Number.parseInt(route.page ?? "") || 1, 1);
  const ranking = await api.get("ranking", { db, key, view, offset: (page - 1) * pageSize, count: pageSize }).catch(refused);
  const answered = !(ranking instanceof Refusal);
  if (!answered) await redirectViewKey(api, route);
  const { key: name, board } = await api.reuse("key", { db, key },
    (known, age) => age < definitionAge && !(answered && rolledOver(known, ranking.now)));

  const chosen = board && chosenView(board, route);
  const download = h("a", { class: "button", href: `api/export${query({ db, key, view })}`, download: true, "aria-label": "Download CSV" },
    icon("download"), h("span", {}, h("span", { class: "wordy" }, "Download "), "CSV"),
  );
  const content = h("div", { class: "stack", "data-key": `ranking ${key}` },
    heading(userText(name), summary(board) + (Number(db) ? ` · Database ${db}` : ""), answered && download),
    board && h("div", { class: "spread" },
      viewTabs(board, route),
      answered && chosen?.kind === "period" && periodStepper(chosen, board.zone, ranking, route),
    ),
    answered ? await standings(api, route, board, ranking) : h("p", { class: "card note cause" }, visible(ranking.message)),
  );
  return { title: visible(name.text), content };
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
 * Reports whether a period has ended since a key's periods were listed.
 * @param {Key} known
 * @param {number} now
 */
function rolledOver({ board, now: then }, now) {
  return (board?.views ?? []).some(({ periods: [{ end }] }) => end !== null && then < end && end <= now);
}

/** @param {Board | null} board */
function summary(board) {
  if (!board) return "Sorted set · Highest first";
  const mode = { sum: "Sum of scores", best: "Best score", latest: "Latest score" }[board.mode];
  return `${mode} · ${board.order === "asc" ? "Lowest" : "Highest"} first · ${board.zone}`;
}

/**
 * The figures, the table and, beside it, the chosen member or else the first of the page.
 * @param {Client} api
 * @param {Route} route
 * @param {Board | null} board
 * @param {Ranking} ranking
 */
async function standings(api, route, board, ranking) {
  const { db, key, view, member = board ? ranking.entries[0]?.member.url : undefined } = route;
  const answer = member === undefined ? null : await api.get("member", { db, key, view, member, count: neighbourhood }).catch(refused);
  const found = answer instanceof Refusal ? null : answer;
  const chosen = board && chosenView(board, route);
  const choice = {
    link: (/** @type {Name} */ { url }) => query({ ...route, member: url }),
    chosen: route.member === undefined ? undefined : found?.member,
  };
  const suffix = decode(viewParts(route).suffix).slice(1);
  const incomplete = chosen?.periods.find(({ start }) => start === ranking.start)?.incomplete;
  return [
    h("dl", { class: "card figures strip" },
      figure(suffix && !suffix.includes(":") ? "Groups" : "Members", count(ranking.total)),
      figure("Best score", score(ranking.best)),
      chosen && timing(chosen, board.zone, ranking),
    ),
    h("div", { class: "columns" },
      h("section", { class: "card listing" },
        h("div", { class: "spread padded" },
          h("div", {}, h("h2", {}, suffix ? userText({ text: `Standings of ${suffix}`, url: "" }) : "Standings"), incomplete && h("p", { class: "muted" }, "Events from before this view was added may be missing.")),
          finder(route),
        ),
        ranking.entries.length > 0
          ? fullTable(ranking, choice, board?.order === "asc")
          : h("p", { class: "note" }, ranking.total > 0 ? "The ranking ends before this page." : "No scores in this view."),
        ranking.total > 0 && pager(ranking, route),
      ),
      answer instanceof Refusal && h("p", { class: "card note cause" }, visible(answer.message)),
      found && memberPanel(found, { route, choice, pageSize, start: ranking.start, zone: board?.zone ?? "UTC" }),
    ),
  ];
}

/** @param {Route} route */
function finder(route) {
  return h("form", { class: "cluster", role: "search", action: query({ ...route, member: undefined }) },
    h("input", { type: "search", "aria-label": "Find a member", placeholder: "Member’s exact name", spellcheck: "false", autocapitalize: "off" }),
    h("button", { class: "button", name: "member" }, "Find"),
  );
}

/**
 * @param {Ranking} ranking
 * @param {Route} route
 */
function pager({ offset, entries, total }, route) {
  const page = offset / pageSize + 1;
  const last = Math.ceil(total / pageSize);
  const link = (/** @type {number} */ to) => query({ ...route, page: to > 1 ? to : undefined });
  return h("nav", { class: "spread pager", "aria-label": "Pages" },
    h("p", { class: "muted" }, entries.length > 0 && `${count(offset + 1)}–${count(offset + entries.length)} of ${count(total)}`),
    h("div", { class: "cluster" },
      page > 2 && h("a", { class: "button", href: link(1), "data-key": "top" }, "Top"),
      iconLink("left", "Previous page", page > 1 && link(Math.min(page - 1, last))),
      iconLink("right", "Next page", page < last && link(page + 1)),
    ),
  );
}
