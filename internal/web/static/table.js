// The tables of ranked members.

import { h } from "./dom.js";
import { capitalised, count, decimals, score, toNumber } from "./format.js";
import { tableHead, userText } from "./widgets.js";

/** @import { Entry, Name, Ranking } from "./api.js" */

/**
 * @typedef {object} Choice
 * @property {(member: Name) => string} link The route that shows a member.
 * @property {Name} [chosen] The member that is shown now.
 * @property {number} [sought] The rank that the reader asked for.
 */

/**
 * @typedef {object} Layout
 * @property {string} noun What is ranked.
 * @property {boolean} ascending Lower scores are better.
 * @property {(rank: number) => "promotion" | "demotion" | null} [zoneOf] In a cohort.
 */

/**
 * A page of a ranking, with every column.
 * @param {Ranking} ranking
 * @param {Choice} choice
 * @param {Layout} layout
 */
export function fullTable({ entries, best, compared }, choice, { noun, ascending, zoneOf }) {
  const scores = entries.map((entry) => entry.score);
  const digits = decimals(scores);
  const bar = (ascending ? barsFromWorst : barsFromZero)([best ?? 0, ...scores].map(toNumber));
  return h("table", { class: "ranking", "aria-label": "Ranking" },
    tableHead({ rank: "Rank", who: noun, bar: "Relative score", score: "Score", move: zoneOf ? "Zone" : compared && "Move" }),
    h("tbody", {}, entries.map((entry) => row(entry, choice,
      h("td", { class: "bar" }, bar(toNumber(entry.score))),
      scoreCell(entry, digits),
      zoneOf ? zoneCell(zoneOf(entry.rank)) : compared && h("td", { class: "move" }, movement(entry)),
    ))),
  );
}

/**
 * A few entries, with only their ranks, names and scores.
 * @param {string} label
 * @param {Entry[]} entries
 * @param {Choice} [choice]
 */
export function shortTable(label, entries, choice) {
  const digits = decimals(entries.map((entry) => entry.score));
  return h("table", { class: "short", "aria-label": label },
    h("tbody", {}, entries.map((entry) => row(entry, choice, scoreCell(entry, digits)))),
  );
}

/**
 * @param {Entry} entry
 * @param {Choice | undefined} choice
 * @param {...import("./dom.js").Child} cells
 */
function row({ rank, member, meta }, choice, ...cells) {
  const chosen = member.url === choice?.chosen?.url;
  const name = choice ? h("a", { href: choice.link(member), "aria-current": chosen && "true" }, userText(member)) : userText(member);
  return h("tr", { "data-key": member.url, class: rank === choice?.sought ? "chosen sought" : chosen && "chosen" },
    h("td", { class: "rank" }, h("span", { class: rank <= 3 && `medal medal-${rank}` }, count(rank))),
    h("th", { scope: "row", class: "who" }, h("div", { class: "names" }, name, meta && h("span", { class: "meta" }, userText(meta)))),
    cells,
  );
}

/**
 * @param {Entry} entry
 * @param {number} digits
 */
function scoreCell(entry, digits) {
  return h("td", { class: "score", title: entry.score }, score(entry.score, digits));
}

/**
 * Returns a maker of bars that run from zero, to the left for a negative score. An infinite score
 * reaches the edge.
 * @param {number[]} scores
 */
function barsFromZero(scores) {
  const reach = Math.max(...scores.filter(Number.isFinite).map(Math.abs), 0) || 1;
  const scaled = (/** @type {number} */ value) => Math.min(Math.max(value / reach, -1), 1);
  const low = Math.min(0, ...scores.map(scaled));
  const span = Math.max(0, ...scores.map(scaled)) - low || 1;
  return (/** @type {number} */ value) => track((Math.min(scaled(value), 0) - low) / span, Math.abs(scaled(value)) / span, value < 0);
}

/**
 * Returns a maker of bars for scores where lower is better, from a stub for the highest to a full
 * bar for the lowest. Measured from zero, lap times would all look alike.
 * @param {number[]} scores
 */
function barsFromWorst(scores) {
  const best = Math.min(...scores);
  const gap = Math.max(...scores) - best || 1;
  return (/** @type {number} */ value) => track(0, 1 - (0.9 * (value - best)) / gap, false);
}

/**
 * @param {number} from Where the bar begins, as a fraction of the track.
 * @param {number} length
 * @param {boolean} negative
 */
function track(from, length, negative) {
  return h("div", { class: negative ? "track negative" : "track", style: `--from: ${from.toFixed(4)}; --part: ${length.toFixed(4)}` });
}

/** @param {"promotion" | "demotion" | null} zone */
function zoneCell(zone) {
  return h("td", { class: `move ${zone ?? ""}` }, zone && h("span", { class: zone === "promotion" ? "up" : "down" }, capitalised(zone)));
}

/** @param {Entry} entry */
function movement({ rank, previous }) {
  if (previous === null) return h("span", { class: "new" }, "New");
  if (previous === rank) return h("span", { class: "same", role: "img", "aria-label": "No change" }, "–");
  const direction = previous > rank ? "up" : "down";
  const places = count(Math.abs(previous - rank));
  return h("span", { class: direction, role: "img", "aria-label": `${direction} ${places}`, title: `Was ${count(previous)} in the period before` }, places);
}
