// A board's views and periods: their names, and the controls that choose among them.

import { h } from "./dom.js";
import { date, duration } from "./format.js";
import { decode, query } from "./route.js";
import { figure, iconLink, menu } from "./widgets.js";

/** @import { Board, Ranking, View } from "./api.js" */
/** @import { Route } from "./route.js" */

/**
 * Splits a route's view, still encoded, from any suffix that names a group or a dimension.
 * @param {Route} route
 */
export function viewParts({ view = "" }) {
  const at = decode(view).startsWith("voters:") ? -1 : view.search(/\/|%2f/i);
  return at < 0 ? { base: view, suffix: "" } : { base: view.slice(0, at), suffix: view.slice(at) };
}

/**
 * Returns the view that a route names, or names a period of, as "day-1" and "day:2027-01-02" do.
 * @param {Board} board
 * @param {Route} route
 */
export function chosenView({ views }, route) {
  const name = decode(viewParts(route).base) || views[0].name;
  return views.find((view) => view.name === name) ??
    views.find((view) => view.kind === "period" && view.name === name.split(/[-:]/)[0]);
}

/**
 * The tabs lead out of a group, which not every view has.
 * @param {Board} board
 * @param {Route} route
 */
export function viewTabs(board, route) {
  const chosen = chosenView(board, route);
  return h("nav", { class: "segments", "aria-label": "Views" }, board.views.map((view) =>
    h("a", { href: viewLink({ ...route, view: undefined }, view.name), "aria-current": view === chosen && "true" }, viewLabel(view))));
}

/**
 * Steps through a view's periods. The newest is linked by the view's own name, so that it follows
 * the clock, and the others by date, so that their addresses last.
 * @param {View} view
 * @param {string} zone
 * @param {Ranking} ranking
 * @param {Route} route
 */
export function periodStepper({ name, periods }, zone, ranking, route) {
  const at = periods.findIndex(({ start }) => start === ranking.start);
  const link = (/** @type {number} */ i) => viewLink(route, i === 0 ? name : periods[i].name);
  const choices = periods.map(({ start }, i) => ({ text: periodLabel(name, start ?? 0, zone), href: link(i), selected: i === at }));
  if (at < 0) choices.unshift({ text: periodLabel(name, ranking.start ?? 0, zone), href: query(route), selected: true });
  return h("nav", { class: "cluster stepper", "aria-label": "Periods" },
    iconLink("left", `Previous ${name}`, at + 1 < periods.length && link(at + 1)),
    menu("Period", choices),
    iconLink("right", `Next ${name}`, at > 0 && link(at - 1)),
  );
}

/**
 * Says where a view stands in time, by the server's clock.
 * @param {View} view
 * @param {string} zone
 * @param {Ranking} ranking
 */
export function timing({ kind }, zone, { now, start, end, final, sealed }) {
  if (start === null || end === null) return [figure("Closes", "Never")];
  const bounds = figure(kind === "rolling" ? "Since" : now < start ? "Opens" : "Opened", date(start, "minute", zone));
  if (now < start) return [bounds, figure("Opens in", duration(start - now))];
  if (now >= end) return [bounds, figure(sealed ? "Closed and sealed" : final ? "Closed and final" : "Closed", date(end, "minute", zone))];
  if (kind === "rolling") return [bounds, figure("Rolls on in", duration(end - now))];
  const elapsed = h("span", { class: "elapsed", style: `--part: ${((now - start) / (end - start)).toFixed(3)}` });
  return [bounds, figure("Closes in", duration(end - now), elapsed)];
}

/**
 * @param {string} unit Or the name of a cycle.
 * @param {number} start
 * @param {string} zone
 */
export function periodLabel(unit, start, zone) {
  switch (unit) {
    case "hour": return date(start, "minute", zone);
    case "day": return date(start, "weekday", zone);
    case "week": return `Week of ${date(start, "day", zone)}`;
    case "quarter": return `Q${Math.ceil(Number(date(start, "monthNumber", zone)) / 3)} ${date(start, "year", zone)}`;
    case "month": case "year": return date(start, unit, zone);
    default: return `From ${date(start, "date", zone)}`;
  }
}

/**
 * Links to another view of the route's group or dimension, if it has one.
 * @param {Route} route
 * @param {string} view
 */
export function viewLink(route, view) {
  return query({ ...route, view: encodeURIComponent(view).replaceAll("%3A", ":") + viewParts(route).suffix, page: undefined });
}

/** @param {View} view */
function viewLabel({ name, kind }) {
  if (kind === "all") return "All time";
  if (kind === "rolling") return `Last ${name}`;
  return kind === "span" ? name : name[0].toUpperCase() + name.slice(1);
}
