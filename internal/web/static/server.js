// The server's page: its load over the last five minutes.

import { lineChart } from "./chart.js";
import { h } from "./dom.js";
import { bytes, compact, count, date, duration, micros, visible } from "./format.js";
import { figure, heading } from "./widgets.js";

/** @import { Client, Sample, Server } from "./api.js" */

/**
 * @typedef {object} Gauge
 * @property {string} title
 * @property {[name: string, field: keyof Sample][]} lines
 * @property {(value: number) => string} format
 * @property {boolean} [binary]
 */

const maxSamples = 300;

/** @type {Sample[]} Those read so far, so that a poll brings only the new ones. */
let samples = [];

/** @param {Client} api */
export async function serverPage(api) {
  const server = await api.get("server", { since: samples.at(-1)?.time });
  // Drop what a restart or a step of the clock has made meaningless.
  const started = server.now - (server.uptimeSeconds + 1) * 1000;
  samples = [...samples, ...server.samples].filter(({ time }) => started <= time && time <= server.now).slice(-maxSamples);

  const { persistence, maxMemory } = server;
  const content = h("div", { class: "stack", "data-key": "server" },
    heading("Server", `rankd ${server.version} · Port ${server.port}${server.tls ? " · TLS" : ""}`),
    persistence.trouble && h("p", { class: "card padded trouble" }, `The disk reported an error: ${visible(persistence.trouble)}`),
    h("dl", { class: "card figures strip" },
      figure("Uptime", duration(server.uptimeSeconds * 1000)),
      figure("Commands run", count(server.commands)),
      figure("Clients", count(samples.at(-1)?.clients ?? 0)),
      figure("Memory limit", maxMemory > 0 ? bytes(maxMemory) : "None"),
    ),
    h("div", { class: "gauges" },
      gauge({ title: "Commands", lines: [["a second", "commandsPerSecond"]], format: compact }),
      gauge({ title: "Latency", lines: [["mean", "latencyMeanMicros"], ["99th percentile", "latencyP99Micros"]], format: micros }),
      gauge({ title: "Memory", lines: [["in use", "memoryBytes"]], format: bytes, binary: true }),
      persistence.enabled
        ? gauge({ title: "Persistence", lines: [["of write log", "logBytes"]], format: bytes, binary: true }, diskSummary(server))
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
function gauge({ title, lines, format, binary }, remark) {
  const series = lines.map(([, field]) => samples.map((sample) => sample[field]));
  const values = series.flat().filter((value) => value !== null);
  const labels = samples.map(({ time }) => date(time, "second"));
  const description = `${title} since ${labels[0]}, at most ${format(Math.max(0, ...values))}.`;
  return h("section", { class: "card padded gauge" },
    h("div", { class: "spread" }, h("h2", {}, title), remark && h("p", { class: "muted" }, remark)),
    h("p", { class: "latest" }, lines.map(([name], i) => {
      const value = series[i].at(-1) ?? null;
      return h("span", { class: lines.length > 1 && `legend series-${i}` }, h("b", {}, value === null ? "n/a" : format(value)), ` ${name}`);
    })),
    samples.length > 1 ? lineChart({ description, labels, series, format, binary }) : h("p", { class: "note" }, "Taking the first samples…"),
  );
}

/** @param {Server} server */
function diskSummary({ now, persistence: { fsync, saving, lastSnapshot } }) {
  const snapshot = lastSnapshot === null ? "No snapshot yet" : `Snapshot ${duration(now - lastSnapshot)} ago`;
  return `fsync ${fsync} · ${saving ? "Saving a snapshot" : snapshot}`;
}
