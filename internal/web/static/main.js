// The dashboard's loop. A page is a function from a route to elements, which calls the API for what
// it shows. The loop runs it once a second and patches the result into the document, so pages hold
// no elements and no listeners: they navigate by links and forms, which are all handled here.

import { Client, Outage, Refusal, refused } from "./api.js";
import { h, patchChildren } from "./dom.js";
import { visible } from "./format.js";
import { keysPage } from "./keys.js";
import { rankingPage } from "./ranking.js";
import { parseRoute, query } from "./route.js";
import { serverPage } from "./server.js";

/** @import { Route } from "./route.js" */
/** @typedef {{title: string, content: Element}} Page */

const interval = 1000;

let route = parseRoute(location.search);
let visit = new AbortController();

/** @param {string} id */
function part(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * Shows the route in the address bar, and keeps it up to date until the next call.
 * @param {(from: Route) => void} [arrive] Runs once the page is there.
 */
async function show(arrive) {
  const from = route;
  route = parseRoute(location.search);
  visit.abort();
  visit = new AbortController();
  const { signal } = visit;
  const api = new Client(signal);
  showSections();

  for (let first = true; !signal.aborted; first = false) {
    const pause = new Promise((resolve) => setTimeout(resolve, interval));
    const outcome = await load(api).catch((/** @type {Error} */ error) => error);
    if (signal.aborted) return;
    if (outcome instanceof Error) {
      api.forget();
      // What is on the screen may stay while it is stale, but not under another page's address.
      if (first) draw(notice("Waiting for the server", "This page will appear when it answers."));
    } else {
      draw(outcome);
    }
    showProblem(outcome instanceof Error ? outcome : null);
    if (first) {
      for (const form of document.forms) form.reset();
      arrive?.(from);
    }
    await pause;
    if (document.hidden) await new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));
  }
}

/** @param {Client} api */
async function load(api) {
  const page = route.show === "server" ? serverPage : route.key === undefined ? keysPage : rankingPage;
  const result = await page(api, route).catch(refused);
  if (!(result instanceof Refusal)) return result;
  api.forget();
  return notice("Nothing to show", result.message);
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
    h("a", { class: "button", href: "?" }, "All rankings"),
  );
  return { title, content };
}

/** @param {Page} page */
function draw({ title, content }) {
  document.title = `${title} · rankd`;
  patchChildren(part("main"), [content]);
}

function showSections() {
  const onServer = route.show === "server";
  patchChildren(part("sections"), [
    h("a", { href: query({ db: route.db }), "aria-current": !onServer && "true" }, "Rankings"),
    h("a", { href: query({ show: "server", db: route.db }), "aria-current": onServer && "true" }, "Server"),
  ]);
}

/** @param {Error | null} error */
function showProblem(error) {
  const status = error ? (error instanceof Outage ? "Offline" : "Error") : "Live";
  document.body.classList.toggle("offline", error !== null);
  part("pulse").hidden = false;
  patchChildren(part("pulse"), [new Text(status)]);
  patchChildren(part("problem"), error ? [h("span", { class: "cause" }, visible(error.message)), h("span", {}, "Trying again…")] : []);
}

/** @param {string} search */
function navigate(search) {
  if (search !== location.search) history.pushState(null, "", location.pathname + search);
  show(directAttention);
}

/**
 * Takes the reader to what they asked for, if that is somewhere new.
 * @param {Route} from
 */
function directAttention(from) {
  if (from.key !== route.key || from.show !== route.show || from.cursor !== route.cursor) {
    scrollTo(0, 0);
    document.querySelector("h1")?.focus();
  } else if (from.member !== route.member) {
    document.getElementById("member")?.focus();
  } else if (from.view === route.view) {
    document.querySelector(".ranking .chosen")?.scrollIntoView({ block: "nearest" });
  }
}

document.addEventListener("click", (event) => {
  const href = event.target instanceof Element && event.target.closest("a")?.getAttribute("href");
  if (!href || event.metaKey || event.ctrlKey || event.shiftKey || event.altKey || !href.startsWith("?")) return;
  event.preventDefault();
  navigate(href);
});

// A form has one field. Its action is the route to go to, and each button names a parameter to add.
document.addEventListener("submit", (event) => {
  event.preventDefault();
  const form = /** @type {HTMLFormElement} */ (event.target);
  const text = form.querySelector("input")?.value.toWellFormed();
  const name = event.submitter?.getAttribute("name");
  const added = name && text ? { [name]: encodeURIComponent(text) } : {};
  navigate(query({ ...parseRoute(form.getAttribute("action") ?? ""), ...added }));
});

// The value of each option is a route.
document.addEventListener("change", ({ target }) => {
  if (target instanceof HTMLSelectElement) navigate(target.value);
});

addEventListener("popstate", () => show());
show();
