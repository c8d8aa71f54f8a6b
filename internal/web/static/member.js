// The panel about one member: where it stands, who is near it, and how it did in each period.

import { lineChart } from "./chart.js";
import { h } from "./dom.js";
import { capitalised, compact, count, date, score } from "./format.js";
import { encodeView, listsVoters, query, ranksGroups, viewLink, viewParts } from "./route.js";
import { shortTable } from "./table.js";
import { findView, periodLabel, viewTitle } from "./views.js";
import { figure, iconLink, tableHead, userText } from "./widgets.js";

/** @import { Board, Member, Standing } from "./api.js" */
/** @import { Route } from "./route.js" */

/**
 * @typedef {object} Setting The page around the panel.
 * @property {Route} route
 * @property {import("./table.js").Choice} choice
 * @property {Board | null} board
 * @property {number | null} start The start of the period on show.
 */

const minPeriods = 7;

/**
 * @param {Member} found
 * @param {Setting} setting
 */
export function memberPanel(found, setting) {
  const { member, meta, detail, rank, total, unit, history } = found;
  const { route, choice, board } = setting;
  const asked = route.member !== undefined;
  return h("section", { class: "card member", "aria-labelledby": "member" },
    h("div", { class: "padded stack" },
      h("div", { class: "cluster" },
        h("div", { class: "title" },
          !asked && h("p", { class: "eyebrow" }, rank === 1 ? "Leader" : "First on this page"),
          h("h2", { id: "member", tabindex: -1 }, userText(member)),
          meta && h("p", { class: "muted" }, userText(meta)),
        ),
        asked && iconLink("close", "Close this member", query({ ...route, member: undefined })),
      ),
      rank === null
        ? h("p", { class: "muted" }, absence(found, board, route))
        : h("dl", { class: "figures" },
          figure("Rank", count(rank)),
          figure("Score", score(found.score)),
          figure("In the top", `${compact(Math.ceil((1000 * rank) / total) / 10)}%`),
        ),
      detail && h("p", {}, h("span", { class: "muted" }, "Detail of this score"), userText(detail)),
      groupLinks(found, route),
    ),
    board && found.elsewhere.length > 0 && elsewhere(found, board, route),
    board && unit && history.some((period) => period.rank !== null) && historyCharts(found, unit, board.zone, setting),
    asked && rank !== null && h("div", { class: "nearby", "data-key": "nearby" },
      h("div", { class: "spread" },
        h("h3", {}, "Neighbours"),
        h("a", { class: "link", href: query({ ...route, page: undefined, rank }) }, "Show in the table"),
      ),
      shortTable("Neighbours", found.neighbours, choice),
    ),
  );
}

/**
 * @param {Member} found
 * @param {Board | null} board
 * @param {Route} route
 */
function absence({ elsewhere }, board, route) {
  if (elsewhere.length > 0) return "No score in this view, but there are scores in others.";
  const exact = "A name must match exactly, capitals included.";
  if (!board) return `Not in this set. ${exact}`;
  if (listsVoters(route)) return `Not among these voters. ${exact}`;
  if (ranksGroups(viewParts(route))) return `No group of this name has scores. ${exact}`;
  return `No scores on this board. ${exact} Hidden and banned members are not shown.`;
}

/**
 * Leads from a member to its groups and its cohort, or from a group to its members.
 * @param {Member} found
 * @param {Route} route
 */
function groupLinks({ member, groups, rank }, route) {
  if (ranksGroups(viewParts(route))) {
    return rank !== null && h("a", { class: "link", href: viewLink(route, { group: member.url }) }, "Show its members");
  }
  const links = Object.entries(groups).flatMap(([dimension, names]) => names.map((group) => h("li", {},
    h("a", { class: "chip", href: viewLink({ ...route, member: member.url }, { dimension, group: group.url }) },
      h("span", { class: "muted" }, dimension === "league" ? "Cohort" : capitalised(dimension)), " ", userText(group)),
  )));
  return links.length > 0 && h("ul", { class: "chips", "aria-label": "Groups" }, links);
}

/**
 * Where a member that is not in this view does have scores.
 * @param {Member} found
 * @param {Board} board
 * @param {Route} route
 */
function elsewhere(found, board, route) {
  const outOfGroup = ranksGroups(viewParts(route)) ? {} : { dimension: undefined };
  return h("div", { class: "nearby", "data-key": "elsewhere" },
    h("div", { class: "spread" }, h("h3", {}, "Latest scores")),
    placesTable("Latest scores", found.elsewhere, ({ name, start }) => {
      const view = findView(board, name);
      return [view ? viewTitle(view, start, board.zone) : name, viewLink(route, { base: encodeView(name), ...outOfGroup })];
    }),
  );
}

/**
 * @param {string} label
 * @param {Standing[]} places
 * @param {(place: Standing) => [text: string, href: string]} link
 */
function placesTable(label, places, link) {
  return h("table", { class: "short", "aria-label": label },
    tableHead({ who: "Period", place: "Rank", score: "Score" }),
    h("tbody", {}, places.map((place) => {
      const [text, href] = link(place);
      return h("tr", { "data-key": place.name },
        h("th", { scope: "row", class: "who" }, h("a", { class: "clip link", href }, text)),
        h("td", { class: "place" }, place.rank === null ? "–" : count(place.rank)),
        h("td", { class: "score" }, score(place.score)),
      );
    })),
  );
}

/**
 * @param {Member} found
 * @param {string} unit
 * @param {string} zone
 * @param {Setting} setting
 */
function historyCharts(found, unit, zone, { route, start }) {
  // Leave out the periods before the member first scored, but for enough to give a scale.
  const debut = found.history.findIndex((period) => period.rank !== null);
  const history = found.history.slice(-Math.max(found.history.length - debut, minPeriods));
  const shared = {
    labels: history.map((period) => (unit === "day" ? date(period.start, "date", zone) : periodLabel(unit, period.start, zone))),
    marked: history.findIndex((period) => period.start === start),
    dots: true,
  };
  const scores = history.map((period) => (typeof period.score === "number" ? period.score : null));
  const ranks = history.map((period) => period.rank);
  return h("div", { class: "padded history", "data-key": "history" },
    h("h3", {}, `Score by ${unit}`),
    lineChart({ ...shared, description: `Score by ${unit}. The figures follow.`, series: [scores], format: compact, exact: score, zoom: true }),
    h("h3", {}, `Rank by ${unit}`),
    lineChart({ ...shared, description: `Rank by ${unit}. The figures follow.`, series: [ranks], format: count, exact: count, ranks: true }),
    h("details", {},
      h("summary", { class: "link" }, "The figures"),
      placesTable("History", history.toReversed(), ({ name, start }) => [periodLabel(unit, start, zone), viewLink(route, { base: encodeView(name) })]),
    ),
  );
}
