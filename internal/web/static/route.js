// The state of the dashboard, which is all in the query string.

/**
 * Values stay percent-encoded, because a name may be bytes that a JavaScript string cannot hold.
 * @typedef {object} Route
 * @property {string} [show] "server" for the server's page.
 * @property {string} [db]
 * @property {string} [match] The filter on the list of keys.
 * @property {string} [after] The kind and key that a page of the list follows.
 * @property {string} [before] The kind and key that it precedes instead, or empty for the last page.
 * @property {string} [key]
 * @property {string} [view]
 * @property {string} [page] The page of a ranking, from 1.
 * @property {string} [rank] A rank to show the page of, as it was typed.
 * @property {string} [member]
 */

/**
 * @param {string} search
 * @returns {Route}
 */
export function parseRoute(search) {
  const pairs = search.matchAll(/[?&](show|db|match|after|before|key|view|page|rank|member)=([^&]*)/g);
  return Object.fromEntries(Array.from(pairs, ([, name, value]) => [name, value]));
}

/**
 * Makes a query string of values that are already encoded.
 * @param {Record<string, string | number | undefined>} values
 */
export function query(values) {
  const given = Object.entries(values).filter(([, value]) => value !== undefined);
  return `?${given.map(([name, value]) => `${name}=${value}`).join("&")}`;
}

/**
 * Abandons the current route for another, which takes its place in the history.
 * @param {Route} route
 */
export function redirect(route) {
  history.replaceState(null, "", query(route));
  dispatchEvent(new PopStateEvent("popstate"));
}

/**
 * Returns a route's value as it was typed.
 * @param {string} value
 */
export function decode(value = "") {
  return new URLSearchParams(`value=${value}`).get("value") ?? "";
}

/**
 * Is like decode, for a name to be read: a run of bytes that is not UTF-8 is escaped, as `\xff`.
 * @param {string} value
 */
export function readable(value) {
  return decode(value.replace(/(?:%[89a-f][\da-f])+/gi, (run) =>
    (encodeURIComponent(decode(run)) === run.toUpperCase() ? run : run.toLowerCase().replaceAll("%", "\\x"))));
}

/**
 * @typedef {object} ViewParts The parts of "week-1/guild:wolves", still encoded.
 * @property {string} base
 * @property {string} [dimension]
 * @property {string} [group]
 */

/**
 * @param {Route} route
 * @returns {ViewParts}
 */
export function viewParts({ view = "" }) {
  const parts = !listsVoters({ view }) && view.match(/^(.*?)(?:\/|%2f)(.*?)(?:(?::|%3a)(.*))?$/i);
  return parts ? { base: parts[1], dimension: parts[2], group: parts[3] } : { base: view };
}

/** @param {Route} route */
export function listsVoters({ view }) {
  return decode(view).startsWith("voters:");
}

/** @param {ViewParts} parts */
export function joinView({ base, dimension, group }) {
  if (dimension === undefined) return base;
  return group === undefined ? `${base}/${dimension}` : `${base}/${dimension}:${group}`;
}

/**
 * Links to the first page of another view. The member stays chosen, unless one view ranks groups and
 * the other members.
 * @param {Route} route
 * @param {Partial<ViewParts>} changes
 */
export function viewLink(route, changes) {
  const from = viewParts(route);
  const to = { ...from, ...changes };
  const isAlike = ranksGroups(to) ? ranksGroups(from) && to.dimension === from.dimension : !ranksGroups(from);
  return query({ ...route, view: joinView(to) || undefined, page: undefined, member: isAlike ? route.member : undefined });
}

/** @param {ViewParts} parts */
export function ranksGroups({ dimension, group }) {
  return dimension !== undefined && group === undefined;
}

/**
 * Encodes the name of a view or a period, and leaves its colon readable.
 * @param {string} name
 */
export function encodeView(name) {
  return encodeURIComponent(name).replaceAll("%3A", ":");
}
