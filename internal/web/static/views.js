// A board's views and periods: their names, and the controls that choose among them.

import { h } from "./dom.js";
import { capitalised, date, duration } from "./format.js";
import { hasDimension } from "./groups.js";
import { decode, encodeView, query, viewLink, viewParts } from "./route.js";
import { figure, iconLink, menu, tabs } from "./widgets.js";

/** @import { Board, Ranking, View, ViewName } from "./api.js" */
/** @import { Route } from "./route.js" */

/**
 * Returns the view that has a name, or a period of that name, such as "day-1" or "day:2027-01-02".
 * @param {Board} board
 * @param {string} name
 */
export function findView({ views }, name) {
  return views.find((view) => view.name === name) ??
    views.find((view) => view.kind === "period" && view.name === name.split(/[-:]/)[0]);
}

/**
 * @param {Board} board
 * @param {Route} route
 */
export function chosenView(board, route) {
  return findView(board, decode(viewParts(route).base) || board.views[0].name);
}

/**
 * A tab leads out of a group only if its view has none such.
 * @param {Board} board
 * @param {Route} route
 */
export function viewTabs(board, route) {
  const chosen = chosenView(board, route);
  const { dimension } = viewParts(route);
  return tabs("Views", board.views.map((view) => ({
    text: marked(viewLabel(view), view.kind === "span" && view.periods[0].sealed),
    href: viewLink(route, { base: encodeView(view.name), dimension: hasDimension(board, view, decode(dimension)) ? dimension : undefined }),
    selected: view === chosen,
  })));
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
  const link = (/** @type {number} */ i) => viewLink(route, { base: encodeView(i === 0 ? name : periods[i].name) });
  const choices = periods.map(({ start, sealed }, i) =>
    ({ text: marked(periodLabel(name, start ?? 0, zone), sealed), href: link(i), selected: i === at }));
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
    case "week": return `Week of ${date(start, "date", zone)}`;
    case "quarter": return `Q${Math.ceil(Number(date(start, "monthNumber", zone)) / 3)} ${date(start, "year", zone)}`;
    case "month": case "year": return date(start, unit, zone);
    default: return `From ${date(start, "date", zone)}`;
  }
}

/**
 * Names a view in full: one of periods by the period that has a start.
 * @param {ViewName} view
 * @param {number | null} start
 * @param {string} zone
 */
export function viewTitle(view, start, zone) {
  return view.kind === "period" ? periodLabel(view.name, start ?? 0, zone) : viewLabel(view);
}

/** @param {ViewName} view */
function viewLabel({ name, kind }) {
  if (kind === "all") return "All time";
  if (kind === "rolling") return `Last ${name}`;
  return kind === "span" ? name : capitalised(name);
}

/**
 * @param {string} label
 * @param {boolean} sealed
 */
function marked(label, sealed) {
  return sealed ? `${label} · sealed` : label;
}
