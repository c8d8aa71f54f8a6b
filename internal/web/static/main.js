// The dashboard's loop. A page is a function from a route to elements, which calls the API for what
// it shows. The loop runs it once a second and patches the result into the document, so pages hold
// no elements and no listeners: they navigate by links and forms, which are all handled here.

import { Client, Refusal, SignedOut, refused } from "./api.js";
import { clickEnded, planArrival } from "./attention.js";
import { h, update } from "./dom.js";
import { visible } from "./format.js";
import { part, showBanners, showConnection, showSections } from "./frame.js";
import { keysPage } from "./keys.js";
import { rankingPage } from "./ranking.js";
import { parseRoute, query } from "./route.js";
import { readServer, serverPage } from "./server.js";

/** @import { Server } from "./api.js" */
/** @import { Route } from "./route.js" */
/** @typedef {{title: string, content: Element, isPartial?: boolean}} Page A partial one is read again at once. */
/** @typedef {{arrow: Element, more: number}} Steps The clicks on an arrow that wait for its page. */

const interval = 1000;

let route = parseRoute(location.search);
/** @type {Route | null} The route on the screen, which lags on a slow connection. */
let drawn = null;
/** @type {Steps | null} */
let steps = null;
let visit = new AbortController();

/**
 * Shows the route in the address bar, and keeps it up to date until the next call.
 * @param {boolean} isNew The reader is not coming back to it.
 */
async function show(isNew) {
  route = parseRoute(location.search);
  visit.abort();
  visit = new AbortController();
  const { signal } = visit;
  const api = new Client(signal);
  const arrive = planArrival(drawn, route, signal);
  showSections(route);
  part("main").ariaBusy = "true";

  for (let first = true; !signal.aborted; first = false) {
    const pause = new Promise((resolve) => setTimeout(resolve, interval));
    const { server, page, error } = await load(api);
    await clickEnded();
    if (signal.aborted) return;
    if (server) showBanners(server);
    showConnection(error);
    // What is on the screen may stay while it is stale, but not under another page's address.
    if (page || first) draw(page ?? notice("Waiting for the server", "This page will appear when it answers."));
    if (first && isNew) arrive();
    if (!page?.isPartial) takeNextStep();
    if (error instanceof SignedOut) return; // each further call would count as a wrong password
    if (!page?.isPartial) await pause;
    if (document.hidden) await new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));
  }
}

/**
 * Reads the page and the server's figures, either of which may come without the other.
 * @param {Client} api
 */
async function load(api) {
  const figures = readServer(api, route.show === "server");
  const [server, page] = await Promise.allSettled([figures, loadPage(api, figures).catch(refused)]);
  const value = page.status === "fulfilled" ? page.value : null;
  if (!value || value instanceof Refusal) api.forget();
  return {
    server: server.status === "fulfilled" ? server.value : null,
    page: value instanceof Refusal ? notice("Nothing to show", value.message) : value,
    error: /** @type {Error | null} */ ([page, server].find((result) => result.status === "rejected")?.reason ?? null),
  };
}

/**
 * @param {Client} api
 * @param {Promise<Server>} server
 * @returns {Promise<Page>}
 */
function loadPage(api, server) {
  if (route.show === "server") return server.then(serverPage);
  return route.key === undefined ? keysPage(api, route, server) : rankingPage(api, route);
}

/**
 * @param {string} title
 * @param {string} cause
 * @returns {Page}
 */
function notice(title, cause) {
  const content = h("div", { class: "card notice", "data-key": "notice" },
    h("h1", { tabindex: -1 }, title),
    h("p", { class: "muted cause" }, visible(cause)),
    h("a", { class: "button", href: query({ db: route.key === undefined ? undefined : route.db }) }, "All rankings"),
  );
  return { title, content };
}

/** @param {Page} page */
function draw({ title, content }) {
  document.title = `${title} · rankd`;
  update(part("main"), [content]);
  part("main").ariaBusy = null;
  drawn = route;
}

/**
 * @param {string} search
 * @param {Steps | null} [pending]
 */
function navigate(search, pending = null) {
  if (search !== location.search) history.pushState(null, "", location.pathname + search);
  steps = pending;
  show(true);
}

function takeNextStep() {
  const href = steps?.arrow.isConnected && steps.arrow.getAttribute("href");
  if (href && steps && steps.more > 0) navigate(href, { ...steps, more: steps.more - 1 });
  else steps = null;
}

/**
 * Returns a form's route, with any view or database that the reader has chosen since it was drawn.
 * @param {HTMLFormElement} form
 */
function routeOf(form) {
  const target = parseRoute(form.getAttribute("action") ?? "");
  if (drawn?.key !== route.key) return target;
  return { ...target, db: route.db, ...(drawn?.view !== route.view && { view: route.view, page: undefined }) };
}

document.addEventListener("click", (event) => {
  const link = event.target instanceof Element ? event.target.closest("a") : null;
  const href = link?.getAttribute("href");
  if (!link || !href?.startsWith("?") || event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  if (steps?.arrow === link) steps.more++;
  else navigate(href, link.rel ? { arrow: link, more: 0 } : null);
});

// See searchForm.
document.addEventListener("submit", (event) => {
  event.preventDefault();
  const form = /** @type {HTMLFormElement} */ (event.target);
  const text = form.querySelector("input")?.value.toWellFormed();
  const { name, value } = /** @type {HTMLButtonElement} */ (event.submitter);
  navigate(query({ ...routeOf(form), ...(text && { [name]: value + encodeURIComponent(text) }) }));
});

// The value of each option is a route.
document.addEventListener("change", ({ target }) => {
  if (target instanceof HTMLSelectElement) navigate(target.value);
});

addEventListener("popstate", () => {
  for (const form of document.forms) form.reset();
  steps = null;
  show(false);
});
show(true);
