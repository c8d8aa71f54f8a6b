// What surrounds every page: the sections, the banners, and the state of the connection.

import { Outage, SignedOut } from "./api.js";
import { h, update } from "./dom.js";
import { bytes, visible } from "./format.js";
import { query } from "./route.js";

/** @import { ReplicaSet, Server } from "./api.js" */
/** @import { Route } from "./route.js" */

/** @param {string} id */
export function part(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {Route} route */
export function showSections({ show, db }) {
  const onServer = show === "server";
  part("brand").setAttribute("href", query({ db }));
  update(part("sections"), [
    h("a", { href: query({ db }), "aria-current": !onServer && "true" }, "Rankings"),
    h("a", { href: query({ show: "server", db }), "aria-current": onServer && "true" }, "Server"),
  ]);
}

/**
 * Says what a reader of any page should know of the server.
 * @param {Server} server
 */
export function showBanners({ persistence, outOfMemory, maxMemory, replicaSet }) {
  const troubles = [
    persistence.trouble,
    outOfMemory && `Memory is over the maxmemory limit of ${bytes(maxMemory)}, so writes that need more are refused`,
    replicaSet?.problem,
  ];
  const banners = troubles.map((text) => text && h("p", { class: "banner trouble cause" }, `${visible(text)}.`));
  if (replicaSet && !replicaSet.isLeader && !replicaSet.problem) banners.push(h("p", { class: "banner" }, following(replicaSet)));
  update(part("banners"), banners.filter((banner) => banner instanceof Element));
}

/** @param {ReplicaSet} set */
function following({ leader }) {
  return `This node is a follower, so it may be a little behind. ${leader ? `The leader is ${leader}.` : "It knows of no leader."}`;
}

/** @param {Error | null} error */
export function showConnection(error) {
  const isSignedOut = error instanceof SignedOut;
  const status = !error ? "Live" : isSignedOut ? "Signed out" : error instanceof Outage ? "Offline" : "Error";
  document.body.classList.toggle("offline", error !== null);
  part("pulse").hidden = false;
  update(part("pulse"), [new Text(status)]);
  update(part("problem"), !error ? [] : [
    h("span", { class: "cause" }, visible(error.message)),
    // Loading the page anew is what makes the browser ask.
    isSignedOut ? h("a", { href: location.pathname + location.search }, "Sign in again") : h("span", {}, "Trying again…"),
  ]);
}
