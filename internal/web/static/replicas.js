// The card about a replica set, as the node that serves the page sees it.

import { h } from "./dom.js";
import { capitalised, count, date, duration } from "./format.js";
import { tableHead } from "./widgets.js";

/** @import { ReplicaSet, SetNode } from "./api.js" */

/**
 * @param {ReplicaSet} set
 * @param {number} now
 */
export function replicaSetCard(set, now) {
  return h("section", { class: "card listing" },
    h("div", { class: "padded" },
      h("h2", {}, "Replica set"),
      h("p", { class: "muted" }, lastChange(set, now), !set.isLeader && " Only the leader knows how far behind each node is."),
    ),
    set.nodes.length > 0 && h("table", { class: "nodes", "aria-label": "Nodes" },
      tableHead({ who: "Node", role: "Role", score: "Lag" }),
      h("tbody", {}, set.nodes.map((node) => h("tr", {},
        h("th", { scope: "row", class: "who" },
          h("span", { class: "clip" }, node.addr, node.addr === set.addr && h("span", { class: "muted" }, " (this node)"))),
        h("td", {}, capitalised(node.role)),
        h("td", { class: "score" }, lag(node)),
      ))),
    ),
  );
}

/**
 * @param {ReplicaSet} set
 * @param {number} now
 */
function lastChange({ lastChange: change }, now) {
  if (!change) return "This node has known no leader since it started.";
  const when = `${duration(now - change.time)} ago, on ${date(change.time, "minute")}`;
  return change.from
    ? `The lead passed from ${change.from} to ${change.to} ${when}.`
    : `No change of leader since this node first knew of one, ${when}.`;
}

/** @param {SetNode} node */
function lag({ role, answering, lag }) {
  if (role === "leader" || lag === null) return "–";
  if (!answering) return h("span", { class: "down" }, "Not answering");
  return lag === 0 ? "Up to date" : `${count(lag)} ${lag === 1 ? "entry" : "entries"}`;
}
