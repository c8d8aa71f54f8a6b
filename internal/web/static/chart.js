// A line chart in SVG. Positions are percentages, so it fits any width without being measured.

import { h, svg } from "./dom.js";

/**
 * @typedef {object} Chart
 * @property {string} description What it shows, for those who cannot see it.
 * @property {string[]} labels One for each point, oldest first.
 * @property {(number | null)[][]} series One or two lines. A null is a gap.
 * @property {(value: number) => string} format For the axis.
 * @property {(value: number) => string} exact For the point under the pointer.
 * @property {number[]} [times] Of the points, if they are not evenly spaced.
 * @property {number[]} [outages] The points that follow a time with no readings.
 * @property {boolean} [ranks] The values are ranks, so 1 is at the top.
 * @property {boolean} [binary] The values are bytes, so round numbers are powers of two.
 * @property {boolean} [zoom] Leave zero out if the values are all far from it.
 * @property {boolean} [dots] Draw each point.
 * @property {number} [marked] The point to single out.
 */

/** @typedef {{x: number, y: number}} Point */

/** @param {Chart} chart */
export function lineChart(chart) {
  const { labels, series, format, ranks, times = labels.map((_, i) => i), outages = [] } = chart;
  const ticks = axis(series.flat().filter((value) => value !== null), chart);
  const [low, high] = [ticks[0], ticks[ticks.length - 1]];
  const span = times[times.length - 1] - times[0];
  const x = (/** @type {number} */ i) => (span > 0 ? (100 * (times[i] - times[0])) / span : 50);
  const y = (/** @type {number} */ value) => (100 * (ranks ? value - low : high - value)) / (high - low);
  const lines = series.map((values) => values.map((value, i) => (value === null ? null : { x: x(i), y: y(value) })));

  const grid = ticks.flatMap((tick) => [
    svg("line", { class: "rule", x2: "100%", y1: percent(y(tick)), y2: percent(y(tick)) }),
    svg("text", { x: -10, y: percent(y(tick)), dy: "0.35em", "text-anchor": "end" }, format(tick)),
  ]);
  const ends = [
    svg("text", { y: "100%", dy: 20 }, labels[0]),
    labels.length > 1 && svg("text", { x: "100%", y: "100%", dy: 20, "text-anchor": "end" }, labels.at(-1)),
  ];
  const paths = svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" },
    lines.map((line, i) => svg("g", { class: `series-${i}` }, runs(line, outages).flatMap((run) => trace(run, i === 0 && low === 0)))),
  );
  const dots = (chart.dots ? lines[0] : []).map((point, i) => {
    const r = i === chart.marked ? 4.5 : 2;
    return point && svg("circle", { class: i === chart.marked ? "dot marked" : "dot", cx: percent(point.x), cy: percent(point.y), r });
  });
  const readouts = labels.map((label, i) => {
    const values = series.map((line) => line[i]).map((value) => (value === null ? "–" : chart.exact(value)));
    const left = i === 0 ? 0 : outages.includes(i) ? x(i) : (x(i - 1) + x(i)) / 2;
    const right = i === labels.length - 1 ? 100 : outages.includes(i + 1) ? x(i) : (x(i) + x(i + 1)) / 2;
    return readout(left, right, `${label}  ·  ${values.join(" / ")}`, x(i));
  });
  const gaps = outages.flatMap((i) => [
    svg("rect", { class: "outage", x: percent(x(i - 1)), width: percent(x(i) - x(i - 1)), height: "100%" }),
    readout(x(i - 1), x(i), `No readings from ${labels[i - 1]} to ${labels[i]}`),
  ]);
  const style = `--axis-characters: ${Math.max(...ticks.map((tick) => format(tick).length))}`;
  return h("div", { class: "chart", role: "img", "aria-label": chart.description, style },
    svg("svg", { "aria-hidden": "true" }, grid, ends, paths, dots, gaps, readouts),
  );
}

/**
 * Returns round values that enclose the given ones and, unless it zooms, zero or rank 1.
 * @param {number[]} values
 * @param {Chart} chart
 */
function axis(values, { ranks, binary, zoom }) {
  const high = Math.max(ranks ? 4 : 0, ...values);
  const least = Math.min(high, ...values);
  const low = zoom && least > high / 2 && least < high ? least : Math.min(least, 0);
  // Labels have three digits, so steps under a hundredth of the values would read alike.
  const rough = Math.max((high - low) / 4, high / 100) || 1;
  const decade = 10 ** Math.floor(Math.log10(rough));
  const step = binary
    ? 2 ** Math.ceil(Math.log2(rough))
    : decade * ([1, 2, 5].find((factor) => factor * decade >= rough) ?? 10);
  const first = Math.floor(low / step);
  const length = Math.max(Math.ceil(high / step) - first, 1) + 1;
  return Array.from({ length }, (_, i) => (first + i) * step || (ranks ? 1 : 0));
}

/**
 * Splits a line at its gaps.
 * @param {(Point | null)[]} line
 * @param {number[]} outages
 */
function runs(line, outages) {
  /** @type {Point[][]} */
  const all = [[]];
  for (const [i, point] of line.entries()) {
    if (!point || outages.includes(i)) all.push([]);
    if (point) all[all.length - 1].push(point);
  }
  return all.filter((run) => run.length > 0);
}

/**
 * @param {Point[]} run
 * @param {boolean} filled
 */
function trace(run, filled) {
  const d = `M${run.map(({ x, y }) => `${x.toFixed(2)} ${y.toFixed(2)}`).join("L")}h0`;
  return [filled && svg("path", { class: "area", d: `${d}V100H${run[0].x}Z` }), svg("path", { class: "line", d })];
}

/**
 * A column of the chart that shows its values under the pointer.
 * @param {number} left
 * @param {number} right
 * @param {string} text
 * @param {number} [x] Where its point is.
 */
function readout(left, right, text, x) {
  return svg("g", { class: "readout" },
    svg("rect", { x: percent(left), width: percent(right - left), height: "100%" }),
    x !== undefined && svg("line", { x1: percent(x), x2: percent(x), y2: "100%" }),
    svg("text", { x: "100%", y: -8, "text-anchor": "end" }, text),
  );
}

/** @param {number} value */
function percent(value) {
  return `${value.toFixed(2)}%`;
}
