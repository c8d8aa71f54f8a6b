// The panel about one member: where it stands, who is near it, and how it did in each period.

import { lineChart } from "./chart.js";
import { h } from "./dom.js";
import { compact, count, date, score } from "./format.js";
import { query } from "./route.js";
import { shortTable } from "./table.js";
import { periodLabel, viewLink } from "./views.js";
import { figure, iconLink, tableHead, userText } from "./widgets.js";

/** @import { Member } from "./api.js" */

/**
 * @typedef {object} Setting The page around the panel.
 * @property {import("./route.js").Route} route
 * @property {import("./table.js").Choice} choice
 * @property {number} pageSize
 * @property {number | null} start The start of the period on show.
 * @property {string} zone
 */

const minPeriods = 7;

/**
 * @param {Member} found
 * @param {Setting} setting
 */
export function memberPanel(found, setting) {
  const { member, meta, rank, total, unit, history } = found;
  const { route, choice, pageSize } = setting;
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
        ? h("p", { class: "muted" }, "Not in this ranking. A name must match exactly, capitals included.")
        : h("dl", { class: "figures" },
          figure("Rank", count(rank)),
          figure("Score", score(found.score)),
          figure("In the top", `${compact(Math.ceil((1000 * rank) / total) / 10)}%`),
        ),
    ),
    unit && history.some((period) => period.rank !== null) && historyCharts(found, unit, setting),
    asked && rank !== null && h("div", { class: "nearby", "data-key": "nearby" },
      h("div", { class: "spread" },
        h("h3", {}, "Neighbours"),
        h("a", { class: "link", href: query({ ...route, page: Math.ceil(rank / pageSize) }) }, "Show in the table"),
      ),
      shortTable("Neighbours", found.neighbours, choice),
    ),
  );
}

/**
 * @param {Member} found
 * @param {string} unit
 * @param {Setting} setting
 */
function historyCharts(found, unit, { route, start, zone }) {
  // Leave out the periods before the member first scored, but for enough to give a scale.
  const debut = found.history.findIndex((period) => period.rank !== null);
  const history = found.history.slice(-Math.max(found.history.length - debut, minPeriods));
  const shared = {
    labels: history.map((period) => (unit === "day" ? date(period.start, "day", zone) : periodLabel(unit, period.start, zone))),
    marked: history.findIndex((period) => period.start === start),
    dots: true,
  };
  const scores = history.map((period) => (typeof period.score === "number" ? period.score : null));
  const ranks = history.map((period) => period.rank);
  return h("div", { class: "padded history", "data-key": "history" },
    h("h3", {}, `Score by ${unit}`),
    lineChart({ ...shared, description: `Score by ${unit}. The figures follow.`, series: [scores], format: compact, zoom: true }),
    h("h3", {}, `Rank by ${unit}`),
    lineChart({ ...shared, description: `Rank by ${unit}. The figures follow.`, series: [ranks], format: count, ranks: true }),
    h("details", {},
      h("summary", { class: "link" }, "The figures"),
      h("table", { class: "short", "aria-label": "History" },
        tableHead({ who: "Period", place: "Rank", score: "Score" }),
        h("tbody", {}, history.toReversed().map((period) => h("tr", { "data-key": period.name },
          h("th", { scope: "row", class: "who" }, h("a", { class: "clip", href: viewLink(route, period.name) }, periodLabel(unit, period.start, zone))),
          h("td", { class: "place" }, period.rank === null ? "–" : count(period.rank)),
          h("td", { class: "score" }, score(period.score)),
        ))),
      ),
    ),
  );
}
