// The state of the dashboard, which is all in the query string.

/**
 * Values stay percent-encoded, because a name may be bytes that a JavaScript string cannot hold.
 * @typedef {object} Route
 * @property {string} [show] "server" for the server's page.
 * @property {string} [db]
 * @property {string} [match] The filter on the list of keys.
 * @property {string} [cursor] The page of the list of keys.
 * @property {string} [key]
 * @property {string} [view]
 * @property {string} [page] The page of a ranking, from 1.
 * @property {string} [member]
 */

/**
 * @param {string} search
 * @returns {Route}
 */
export function parseRoute(search) {
  const pairs = search.matchAll(/[?&](show|db|match|cursor|key|view|page|member)=([^&]*)/g);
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
