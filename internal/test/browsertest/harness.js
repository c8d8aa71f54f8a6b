// Gives each test a server and a browser tab of its own.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import axe from "axe-core";
import { Redis } from "ioredis";
import { chromium } from "playwright-core";

/** @import { BrowserContextOptions, Locator, Page } from "playwright-core" */
/** @import { TestContext } from "node:test" */

const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args: ["--disable-gpu", "--disable-quic"] });
after(() => browser.close());

/**
 * Calls the handler in stage_test.go.
 * @param {string} action
 * @param {Record<string, string>} args
 */
async function stage(action, args) {
  const response = await fetch(`${process.env.STAGE}/${action}`, { method: "POST", body: new URLSearchParams(args) });
  return response.json();
}

/**
 * Starts an empty server at 20:30 on Saturday 2 January 2027, UTC, and opens a tab for it. The test fails if
 * the page throws, breaks its security policy, logs an error or asks anything of another host.
 * @param {TestContext} t
 * @param {{password?: string, files?: boolean, nodes?: number, failingRequests?: boolean} & BrowserContextOptions} [options]
 */
export async function start(t, { password = "", files = false, nodes = 1, failingRequests = false, ...options } = {}) {
  /** @type {{resp: string, http: string}[]} */
  const servers = await stage("start", { password, files: String(files), nodes: String(nodes), now: "2027-01-02T20:30:00Z" });
  const [{ resp, http }] = servers;
  const redis = new Redis(`redis://${resp}`, { password }).on("error", () => {}); // it reconnects after a restart
  const baseURL = `http://${http}/`;
  const context = await browser.newContext({ baseURL, ...options });
  context.setDefaultTimeout(15_000);
  const page = await context.newPage();

  /** @type {string[]} */
  const faults = [];
  page.on("pageerror", (error) => faults.push(String(error.stack)));
  page.on("dialog", (dialog) => faults.push(`dialog: ${dialog.message()}`));
  page.on("request", (request) => servers.some(({ http }) => http === new URL(request.url()).host) || faults.push(`request for ${request.url()}`));
  page.on("console", (message) => {
    const expected = failingRequests && message.text().startsWith("Failed to load resource");
    if (message.type() === "error" && !expected) faults.push(message.text());
  });
  t.after(async () => {
    redis.disconnect();
    await context.close();
    assert.deepEqual(faults, []);
  });

  return {
    page, redis, resp, http, servers,
    setTime: (/** @type {string} */ now) => stage("time", { server: http, now }),
    setPassword: (/** @type {string} */ password) => stage("password", { server: http, password }),
    setDiskFull: (/** @type {boolean} */ full) => stage("disk", { server: http, full: String(full) }),
    restart: () => stage("restart", { server: http }),
  };
}

/**
 * Starts a server with a board that has yesterday's scores and today's.
 * @type {typeof start}
 */
export async function startWithBoard(t, options) {
  const started = await start(t, options);
  const batch = started.redis.pipeline().call("RANK.CREATE", "hot", "PERIOD", "day", "KEEP", "3", "PERIOD", "all");
  for (const [member, score] of Object.entries({ ann: 500, bob: 400, cy: 300 })) {
    batch.call("RANK.ADD", "hot", member, score, "AT", "2027-01-01T12:00:00Z");
  }
  for (const [member, score] of Object.entries({ bob: 1200, ann: 900, cy: 800 })) batch.call("RANK.ADD", "hot", member, score);
  for (let i = 1; i <= 40; i++) batch.call("RANK.ADD", "hot", `p${i}`, 100 - i);
  await batch.call("RANK.META", "hot", "bob", "Bob B.").exec();
  return started;
}

/** @type {Record<string, BrowserContextOptions>} */
const screens = {
  desktop: { viewport: { width: 1280, height: 720 } },
  phone: { viewport: { width: 360, height: 740 }, isMobile: true, hasTouch: true },
};

/**
 * Runs a test on a desktop and on a phone.
 * @param {string} name
 * @param {(t: TestContext, screen: BrowserContextOptions) => Promise<void>} run
 */
export function onBothScreens(name, run) {
  for (const [device, screen] of Object.entries(screens)) test(`${name}, on a ${device}`, (t) => run(t, screen));
}

/**
 * Sends commands whose arguments hold no spaces, and fails if any does.
 * @param {Redis} redis
 * @param {string[]} lines
 */
export async function send(redis, lines) {
  const replies = await redis.pipeline(lines.map((line) => ["call", ...line.split(" ")])).exec();
  assert.ifError(replies?.find(([error]) => error)?.[0]);
}

/**
 * @param {number} length
 * @param {(i: number) => string} make
 */
export function times(length, make) {
  return Array.from({ length }, (_, i) => make(i));
}

/**
 * @param {Page} page
 * @param {string} name
 */
export function link(page, name) {
  return page.getByRole("link", { name, exact: true }).first();
}

/**
 * Requires that all of an element is within the window.
 * @param {Locator} element
 */
export async function isOnScreen(element) {
  const box = await element.boundingBox();
  const { width = 0, height = 0 } = element.page().viewportSize() ?? {};
  assert.ok(box && box.x >= 0 && box.y >= 0 && box.x + box.width <= width && box.y + box.height <= height, `${element} is at ${JSON.stringify(box)}`);
}

/**
 * Requires that the page fits its width, and passes axe-core's checks of accessibility.
 * @param {Page} page
 */
export async function audit(page) {
  const width = await page.locator("html").evaluate((html) => html.scrollWidth);
  assert.ok(width <= (page.viewportSize()?.width ?? 0), `${page.url()} overflows`);
  const violations = await page.evaluate(`${axe.source}; axe.run({ resultTypes: ["violations"] }).then(({ violations }) =>
    violations.map(({ id, nodes }) => id + ": " + nodes[0].html))`);
  assert.deepEqual(violations, [], page.url());
}

/**
 * Waits until a table's rows begin with the given ones, each written as the text of its cells.
 * @param {Page} page
 * @param {string} label
 * @param {...string} wanted
 */
export async function rows(page, label, ...wanted) {
  const table = page.getByRole("table", { name: label, exact: true });
  for (const [i, row] of wanted.entries()) {
    const cells = row.split(" | ").map((cell) => cell.replace(/[^\p{L}\d ]/gu, "\\$&"));
    await table.locator("tbody tr").nth(i).filter({ hasText: new RegExp(`^${cells.join("")}$`) }).waitFor();
  }
}

/**
 * Waits until some element has just this text.
 * @param {Page} page
 * @param {string} text
 */
export function shows(page, text) {
  return page.getByText(text, { exact: true }).first().waitFor();
}
