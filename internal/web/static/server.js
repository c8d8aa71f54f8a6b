// The server's page: its load over the last five minutes.

import { lineChart } from "./chart.js";
import { h } from "./dom.js";
import { bytes, compact, count, date, duration, micros, plural, score } from "./format.js";
import { replicaSetCard } from "./replicas.js";
import { figure, heading } from "./widgets.js";

/** @import { Client, Sample, Server } from "./api.js" */

/**
 * @typedef {object} Gauge
 * @property {string} title
 * @property {[name: string, field: keyof Sample][]} lines
 * @property {(value: number) => string} format
 * @property {(value: number) => string} exact
 * @property {boolean} [binary]
 */

const chartedTime = 300_000;
const longestStep = 2500; // between samples, which are due each second
const inBytes = { format: bytes, exact: (/** @type {number} */ n) => plural(n, "byte"), binary: true };
const inMicros = { format: micros, exact: (/** @type {number} */ n) => `${score(n)} µs` };

/** @type {Sample[]} Those read so far. They outlast a restart, so that it shows as an outage. */
let samples = [];

/**
 * Reads the server's figures, which every page needs for its banners.
 * @param {Client} api
 * @param {boolean} charted Also read the samples that are new.
 */
export async function readServer(api, charted) {
  const server = await api.get("server", { since: charted ? samples.at(-1)?.time : Number.MAX_SAFE_INTEGER });
  samples = [...samples, ...server.samples].filter(({ time }) => server.now - chartedTime <= time && time <= server.now);
  return server;
}

/** @param {Server} server */
export function serverPage(server) {
  const { persistence, maxMemory, replicaSet } = server;
  const content = h("div", { class: "stack", "data-key": "server" },
    heading("Server", `rankd ${server.version} · Port ${server.port}${server.tls ? " · TLS" : ""}`),
    h("dl", { class: "card figures strip" },
      figure("Uptime", duration(server.uptimeSeconds * 1000)),
      figure("Commands run", count(server.commands)),
      figure("Clients", count(samples.at(-1)?.clients ?? 0)),
      figure("Memory limit", maxMemory > 0 ? bytes(maxMemory) : "None"),
    ),
    replicaSet && replicaSetCard(replicaSet, server.now),
    h("div", { class: "gauges" },
      gauge({ title: "Commands", lines: [["a second", "commandsPerSecond"]], format: compact, exact: count }),
      gauge({ title: "Time to run a command", lines: [["mean", "latencyMeanMicros"], ["99th percentile", "latencyP99Micros"]], ...inMicros },
        "Without the wait for disk or network"),
      gauge({ title: "Memory", lines: [["in use", "memoryBytes"]], ...inBytes }),
      persistence.enabled
        ? gauge({ title: "Persistence", lines: [["of write log", "logBytes"]], ...inBytes }, diskSummary(server))
        : h("section", { class: "card padded gauge" }, h("h2", {}, "Persistence"), h("p", { class: "note" }, "This server keeps no files. Its data goes when it stops.")),
    ),
  );
  return { title: "Server", content };
}

/**
 * A card with the latest figures and their chart.
 * @param {Gauge} gauge
 * @param {string} [remark]
 */
function gauge({ title, lines, format, exact, binary }, remark) {
  const series = lines.map(([, field]) => samples.map((sample) => sample[field]));
  const values = series.flat().filter((value) => value !== null);
  const times = samples.map(({ time }) => time);
  const labels = times.map((time) => date(time, "second"));
  const outages = [...times.keys()].filter((i) => times[i] - times[i - 1] > longestStep);
  const description = `${title} since ${labels[0]}, at most ${format(Math.max(0, ...values))}.` +
    outages.map((i) => ` No readings from ${labels[i - 1]} to ${labels[i]}.`).join("");
  return h("section", { class: "card padded gauge" },
    h("div", { class: "spread" }, h("h2", {}, title), remark && h("p", { class: "muted" }, remark)),
    h("p", { class: "latest" }, lines.map(([name], i) => {
      const value = series[i].at(-1) ?? null;
      return h("span", { class: lines.length > 1 && `legend series-${i}` }, h("b", {}, value === null ? "n/a" : format(value)), ` ${name}`);
    })),
    samples.length > 1
      ? lineChart({ description, labels, times, outages, series, format, exact, binary })
      : h("p", { class: "note" }, "Taking the first samples…"),
  );
}

/** @param {Server} server */
function diskSummary({ now, persistence: { fsync, saving, lastSnapshot } }) {
  const snapshot = lastSnapshot === null ? "No snapshot yet" : `Snapshot ${duration(now - lastSnapshot)} ago`;
  return `fsync ${fsync} · ${saving ? "Saving a snapshot" : snapshot}`;
}
