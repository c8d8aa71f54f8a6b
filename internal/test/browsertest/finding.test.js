// Finding a ranking, a rank and a member, at real sizes.

import assert from "node:assert/strict";
import { describe } from "node:test";
import { isOnScreen, link, onBothScreens, rows, send, shows, start, startWithBoard, times } from "./harness.js";

describe("finding", { concurrency: 3 }, () => {
  onBothScreens("a search finishes with progress, ignores case and keeps its database", async (t, screen) => {
    const { page, redis } = await start(t, screen);
    await send(redis, ["ZADD a-needle 1 ann", "SELECT 2", "RANK.CREATE Big:NEEDLE", "ZADD needles 1 ann", "ZADD hay 1 ann"]);
    await redis.eval("for i = 1, 70000 do redis.call('SET', 'needle' .. i, '') end", 0);
    await page.goto("/?db=2");
    await shows(page, "3 rankings");

    const seen = Promise.withResolvers();
    let calls = 0;
    await page.route(/api\/search.*match/, async (route) => {
      if (++calls > 1) await seen.promise;
      await route.continue();
    });
    await page.getByLabel("Name of a key").fill("eEdl");
    await page.keyboard.press("Enter");
    await page.getByText(/^Searching… \d+%/).waitFor();
    await page.getByRole("progressbar").waitFor();
    seen.resolve(null);
    await shows(page, "2 rankings found");
    await link(page, "Big:NEEDLE").waitFor();
    await rows(page, "Sorted sets", "needles | 1");
    assert.equal(await link(page, "rankd").getAttribute("href"), "?db=2");
    await page.getByLabel("Database").selectOption("Database 0");
    await shows(page, "1 ranking found");
  });

  onBothScreens("the list is sorted and live, and pages both ways across a restart", async (t, screen) => {
    const { page, redis, restart } = await start(t, { ...screen, files: true, failingRequests: true });
    await send(redis, ["RANK.CREATE zebra PERIOD week", ...times(160, (i) => `ZADD s${259 - i} 1 ann`)]);
    await page.goto("/");
    await shows(page, "1–50 of 161");
    await shows(page, "Week of 28 Dec 2026 · 0 members");
    await send(redis, ["ZADD s100 2 bob", "ZADD s099 1 ann"]);
    await rows(page, "Sorted sets", "s099 | 1", "s100 | 2", "s101 | 1");

    await restart();
    await link(page, "Next page").click();
    await shows(page, "51–100 of 162");
    await isOnScreen(link(page, "s148"));
    await link(page, "Last page").click();
    await shows(page, "113–162 of 162");
    await link(page, "Previous page").click();
    await rows(page, "Sorted sets", "s160 | 1");
  });

  onBothScreens("any rank and the last page are within reach, and a page opens at its top", async (t, screen) => {
    const { page, redis } = await start(t, screen);
    await redis.eval("for i = 1, 20005 do redis.call('ZADD', 'big', -i, 'm' .. i) end", 0);
    await page.goto("/?key=big");
    await page.getByLabel("Go to a rank").fill("15,000");
    await page.keyboard.press("Enter");
    await isOnScreen(page.locator(".sought", { hasText: "m15000" }));
    await link(page, "Next page").click();
    await isOnScreen(link(page, "m15001"));
    await link(page, "Last page").click();
    await shows(page, "20,001–20,005 of 20,005");
    await page.goto("/?key=big&rank=99999999999");
    await isOnScreen(page.locator(".sought", { hasText: "m20005" }));
  });

  onBothScreens("a member with no score in the period is shown where it has some", async (t, screen) => {
    const { page, redis } = await startWithBoard(t, screen);
    await send(redis, ["RANK.ADD hot dee 7 AT 2026-12-31T12:00:00Z"]);
    const field = page.getByLabel("Find a member");
    await page.goto("/?key=hot");
    await field.fill("Dee");
    await field.press("Enter");
    await page.getByText("No scores on this board.").waitFor();
    assert.equal(await field.inputValue(), "Dee");
    await field.fill("dee");
    await field.press("Enter");
    await rows(page, "Latest scores", "Thu, 31 Dec 2026 | 1 | 7", "All time | 44 | 7");
    await link(page, "Thu, 31 Dec 2026").click();
    await rows(page, "Ranking", "1 | dee | 7");
  });

  onBothScreens("a shared link shows its member, whose long name can be read", async (t, screen) => {
    const { page, redis } = await startWithBoard(t, screen);
    const name = "a_long_name_".repeat(8);
    await send(redis, [`RANK.ADD hot ${name} 1`]);
    await page.goto(`/?key=hot&member=${name}`);
    await isOnScreen(page.getByRole("heading", { name }).locator("bdi"));
    if (screen.isMobile) assert.ok(await link(page, name).locator(".clip").evaluate((cell) => cell.scrollWidth <= cell.clientWidth));
  });
});
