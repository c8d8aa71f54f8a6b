// A league's cohorts: the way from one to another, and who would go up or down.

import { h } from "./dom.js";
import { count } from "./format.js";
import { decode, viewLink, viewParts } from "./route.js";
import { iconLink, menu } from "./widgets.js";

/** @import { League } from "./api.js" */
/** @import { Route, ViewParts } from "./route.js" */

/**
 * Returns null for a view that is not a cohort.
 * @param {ViewParts} parts
 */
export function cohortOf({ dimension, group }) {
  const name = dimension === "league" && decode(group).match(/^(\d+)-(\d+)$/);
  return name ? { division: Number(name[1]), number: Number(name[2]) } : null;
}

/**
 * Gives a cohort's zones, and their rules in words. They go by the size of a full cohort.
 * @param {League} league
 * @param {ViewParts} parts
 */
export function cohortZones({ cohort: size, divisions, promote, demote }, parts) {
  const division = cohortOf(parts)?.division;
  if (division === undefined) return null;
  const lastUp = division < divisions ? promote : 0;
  const firstDown = division > 1 && demote > 0 ? Math.max(size - demote, promote) + 1 : Infinity;
  const rules = [
    lastUp > 0 && `Promotion to division ${division + 1}: the top ${count(lastUp)}.`,
    firstDown <= size && `Demotion to division ${division - 1}: from rank ${count(firstDown)}.`,
  ];
  return {
    rules: rules.filter(Boolean).join(" "),
    zoneOf: (/** @type {number} */ rank) => (rank <= lastUp ? "promotion" : rank >= firstDown ? "demotion" : null),
  };
}

/**
 * @param {League} league
 * @param {Route} route
 */
export function cohortStepper({ divisions }, route) {
  const { division, number } = cohortOf(viewParts(route)) ?? { division: 1, number: 0 };
  const link = (/** @type {string} */ group) => viewLink({ ...route, member: undefined }, { group });
  const choices = Array.from({ length: divisions }, (_, i) => divisions - i)
    .map((d) => ({ text: `Division ${d}`, href: link(`${d}-1`), selected: d === division }));
  return h("nav", { class: "cluster stepper", "aria-label": "Cohorts" },
    menu("Division", choices),
    iconLink("left", "Previous cohort", number > 1 && link(`${division}-${number - 1}`)),
    number > 0 && h("span", {}, `Cohort ${count(number)}`),
    iconLink("right", "Next cohort", link(`${division}-${number + 1}`)),
  );
}
