// What a database with no rankings shows: the commands to begin with.

import { h } from "./dom.js";

/**
 * @param {import("./api.js").Server} server
 * @param {number} db
 */
export function welcome({ port, tls, password }, db) {
  const host = location.hostname.replace(/^\[|\]$/g, "");
  const connect = [
    "redis-cli",
    !["127.0.0.1", "localhost"].includes(host) && `-h ${host}`,
    `-p ${port}`,
    db !== 0 && `-n ${db}`,
    tls && "--tls",
    password && "--askpass",
  ];
  const steps = [
    ["Connect", connect.filter(Boolean).join(" ")],
    ["Declare a board and its periods", "RANK.CREATE points PERIOD day PERIOD week PERIOD all"],
    ["Write each event once", "RANK.ADD points alice 30", "RANK.ADD points bob 12"],
  ];
  return h("section", { class: "card welcome" },
    h("div", {},
      h("h2", {}, "Start your first ranking"),
      h("p", { class: "muted" }, "A board ranks the same events by day, by week and for all time. It appears here as soon as you make it, as does any sorted set."),
      h("p", { class: "muted" }, "To look around first, run ", h("code", {}, "rankd demo"), "."),
    ),
    h("ol", {}, steps.map(([title, ...commands]) => h("li", {}, title, h("pre", {}, commands.join("\n"))))),
  );
}
