// Gives each test a server and a browser tab of its own.

import assert from "node:assert/strict";
import { after } from "node:test";
import { Redis } from "ioredis";
import { chromium } from "playwright-core";

/** @import { Page } from "playwright-core" */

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
 * @param {import("node:test").TestContext} t
 * @param {{password?: string, failingRequests?: boolean} & import("playwright-core").BrowserContextOptions} [options]
 */
export async function start(t, { password = "", failingRequests = false, ...options } = {}) {
  const { resp, http } = await stage("start", { password, now: "2027-01-02T20:30:00Z" });
  const redis = new Redis(`redis://${resp}`, { password });
  const baseURL = `http://${http}/`;
  const context = await browser.newContext({ baseURL, ...options });
  context.setDefaultTimeout(15_000);
  const page = await context.newPage();

  /** @type {string[]} */
  const faults = [];
  page.on("pageerror", (error) => faults.push(String(error.stack)));
  page.on("dialog", (dialog) => faults.push(`dialog: ${dialog.message()}`));
  page.on("request", (request) => new URL(request.url()).host === http || faults.push(`request for ${request.url()}`));
  page.on("console", (message) => {
    const expected = failingRequests && message.text().startsWith("Failed to load resource");
    if (message.type() === "error" && !expected) faults.push(message.text());
  });
  t.after(async () => {
    redis.disconnect();
    await context.close();
    assert.deepEqual(faults, []);
  });

  return { page, redis, resp, http, setTime: (/** @type {string} */ now) => stage("time", { server: http, now }) };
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
