// The reader's typing, clicks, focus and scrolling, while the page changes under them.

import assert from "node:assert/strict";
import { describe } from "node:test";
import { link, onBothScreens, rows, send, shows, startWithBoard, times } from "./harness.js";

/**
 * Holds back the API's answers, as a slow connection does, until the function that it returns is called.
 * @param {import("playwright-core").Page} page
 */
async function stall(page) {
  const { promise, resolve } = Promise.withResolvers();
  await page.route(/api/, (route) => promise.then(() => route.continue()));
  return () => resolve(null);
}

describe("input", { concurrency: 3 }, () => {
  onBothScreens("an update that replaces every row keeps the scroll and the focus", async (t, screen) => {
    const { page, redis } = await startWithBoard(t, screen);
    await page.goto("/?key=hot");
    await link(page, "p15").focus();
    await page.evaluate("scrollTo(0, 600)");
    await redis.multi(times(20, (i) => `new${i}`).map((member, i) => ["call", "RANK.ADD", "hot", member, 9000 - i])).exec();
    await link(page, "new19").waitFor();
    assert.deepEqual(await page.evaluate("[scrollY, document.activeElement.textContent]"), [600, "new17"]);
  });

  onBothScreens("typing and clicks outlast a slow connection", async (t, screen) => {
    const { page } = await startWithBoard(t, screen);
    const field = page.getByLabel("Find a member");
    await page.goto("/?key=hot");
    await shows(page, "1–20 of 43");

    let release = await stall(page);
    await link(page, "Next page").click({ clickCount: 2 });
    await field.fill("c");
    release();
    await shows(page, "41–43 of 43");
    await page.keyboard.type("y");
    assert.equal(await field.inputValue(), "cy");

    release = await stall(page);
    await link(page, "All time").click();
    await field.press("Enter");
    release();
    await page.getByRole("region", { name: "cy" }).filter({ hasText: "Score1,100" }).waitFor();
  });

  onBothScreens("a row stays under the pointer from press to release", async (t, screen) => {
    const { page, redis } = await startWithBoard(t, screen);
    await page.clock.install({ time: 0 });
    await page.clock.pauseAt(60_000);
    await page.goto("/?key=hot&member=bob");
    await link(page, "cy").hover();
    await page.mouse.down();
    await send(redis, ["RANK.ADD hot cy 5000"]);
    const [update] = await Promise.all([page.waitForResponse(/api\/member/), page.clock.runFor(1000)]);
    await update.finished();
    await page.evaluate(async () => void await fetch("healthz")); // by now the page could have drawn it
    await page.mouse.up();
    await page.getByRole("region", { name: "cy" }).waitFor();
  });

  onBothScreens("an input method composes through an update", async (t, screen) => {
    const { page, redis } = await startWithBoard(t, screen);
    const ime = await page.context().newCDPSession(page);
    await page.goto("/?key=hot");
    await page.getByLabel("Find a member").focus();
    await ime.send("Input.imeSetComposition", { text: "zhang", selectionStart: 5, selectionEnd: 5 });
    await send(redis, ["RANK.ADD hot 张伟 5000"]);
    await rows(page, "Ranking", "1 | 张伟 | 5,000 | New");
    await ime.send("Input.insertText", { text: "张伟" }); // which replaces the letters only if they are still being composed
    await page.keyboard.press("Enter");
    await page.locator("h2:focus", { hasText: "张伟" }).waitFor();
    await rows(page, "Neighbours", "1 | 张伟 | 5,000");

    await page.getByLabel("Go to a rank").fill("４１");
    await page.keyboard.press("Enter");
    await shows(page, "41–44 of 44");
  });
});
