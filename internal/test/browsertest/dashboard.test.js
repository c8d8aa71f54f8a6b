// The dashboard as a reader meets it. Run by `go test ./internal/test/browsertest`.

import assert from "node:assert/strict";
import { text } from "node:stream/consumers";
import { describe, test } from "node:test";
import { audit, link, rows, send, shows, start, startWithBoard } from "./harness.js";

const markup = "<img src=x onerror=alert(1)>";

describe("the dashboard", { concurrency: 3 }, () => {
  test("browses views, periods and pages, and goes back and forward", async (t) => {
    const { page } = await startWithBoard(t);
    const today = ["1 | bob | Bob B. | 1,200 | 1", "2 | ann | 900 | 1", "3 | cy | 800 | –", "4 | p1 | 99 | New"];
    await page.goto("/");
    await link(page, "hot").click();
    await rows(page, "Ranking", ...today);
    assert.equal(await page.getByRole("row", { name: "bob" }).getByRole("img").getAttribute("aria-label"), "up 1");

    await link(page, "Previous day").click();
    await rows(page, "Ranking", "1 | ann | 500");
    assert.equal(new URL(page.url()).search, "?key=hot&view=day:2027-01-01");
    const [download] = await Promise.all([page.waitForEvent("download"), link(page, "Download CSV").click()]);
    assert.match(await text(await download.createReadStream()), /ann,500/);

    await page.goBack();
    await rows(page, "Ranking", ...today);
    await page.goForward();
    await rows(page, "Ranking", "1 | ann | 500");
    await link(page, "All time").click();
    await rows(page, "Ranking", "1 | bob | Bob B. | 1,600");
    await link(page, "Next page").click();
    await page.reload();
    await rows(page, "Ranking", "21 | p18 | 82");
  });

  test("finds a member by keyboard alone", async (t) => {
    const { page } = await startWithBoard(t);
    /** @param {string} selector */
    const tabTo = async (selector) => {
      for (let presses = 0; (await page.locator(`${selector}:focus-visible`).count()) === 0; presses++) {
        assert.ok(presses < 20, `Tab does not reach ${selector}`);
        await page.keyboard.press("Tab");
      }
    };
    await page.goto("/");
    await link(page, "hot").waitFor();
    await tabTo("h2 a");
    await page.keyboard.press("Enter");
    await page.locator("h1:focus", { hasText: "hot" }).waitFor();
    await tabTo("input");
    await page.keyboard.type("cy\n");
    await page.locator("h2:focus", { hasText: "cy" }).waitFor();
    await rows(page, "Neighbours", "1 | bob | Bob B. | 1,200", "2 | ann | 900", "3 | cy | 800", "4 | p1 | 99");
    assert.equal(await page.getByRole("img", { name: "Score by day" }).locator("circle").count(), 2);
    await tabTo("summary");
    await page.keyboard.press("Enter");
    await page.getByRole("row", { name: /1 Jan 2027 3 300/ }).waitFor();
  });

  test("updates live, and leaves focus, selection, typing and scroll alone", async (t) => {
    const { page, redis } = await startWithBoard(t, { viewport: { width: 1200, height: 500 } });
    await page.goto("/?key=hot");
    await page.getByLabel("Find a member").fill("half a na");
    await link(page, "p1").focus();
    await link(page, "p1").evaluate((name) => {
      getSelection()?.selectAllChildren(name);
      scrollTo(0, 400);
    });
    await redis.call("RANK.ADD", "hot", "p1", 5000);
    await rows(page, "Ranking", "1 | p1 | 5,099 | New", "2 | bob | Bob B. | 1,200 | –");
    const state = await page.evaluate(() => [document.activeElement?.textContent, String(getSelection()).trim(), scrollY]);
    assert.deepEqual(state, ["p1", "p1", 400]);
    assert.equal(await page.getByLabel("Find a member").inputValue(), "half a na");
  });

  test("asks for nothing while its tab is hidden", async (t) => {
    const { page, redis } = await start(t);
    /** @param {boolean} value */
    const setHidden = (value) => page.evaluate((value) => {
      Object.defineProperty(document, "hidden", { value, configurable: true });
      document.dispatchEvent(new Event("visibilitychange"));
    }, value);
    await redis.zadd("laps", 1, "ann");
    await page.clock.install({ time: 0 });
    await page.clock.pauseAt(60_000);
    await page.goto("/?key=laps");
    await rows(page, "Ranking", "1 | ann | 1");

    await setHidden(true);
    const next = page.waitForRequest(/api|healthz/);
    await page.clock.runFor(5000);
    await page.evaluate(() => void fetch("healthz"));
    assert.match((await next).url(), /healthz$/);
    await redis.zadd("laps", 2, "ann");
    await setHidden(false);
    await rows(page, "Ranking", "1 | ann | 2");
  });

  test("counts down by the server's clock, and follows a roll-over", async (t) => {
    const { page, setTime } = await startWithBoard(t);
    await page.goto("/?key=hot");
    await shows(page, "3h 30m 00s");
    await setTime("2027-01-03T00:00:01Z");
    await shows(page, "No scores in this view.");
    await link(page, "Previous day").click();
    await rows(page, "Ranking", "1 | bob | Bob B. | 1,200 | 1");
  });

  test("shows names as text, whatever their bytes", async (t) => {
    const { page, redis } = await start(t);
    await redis.zadd("排行榜 & co", "inf", markup, 4, "张伟", 3, "a\u202eb", 2, Buffer.from([0x41, 0xff, 0x0a]), -1.5, "a+b=c&d", -2, "  ", -3, "\u200b");
    await page.goto("/");
    await link(page, "排行榜 & co").click();
    await rows(page, "Ranking", `1 | ${markup} | ∞`, "2 | 张伟 | 4.0", "3 | a\\u202eb | 3.0", "4 | A\\xff\\x0a | 2.0", "5 | a+b=c&d | −1.5",
      "6 | \\u0020\\u0020 | −2.0", "7 | \\u200b | −3.0");
    assert.equal(await page.locator("main img").count(), 0);
    for (const [name, rank] of [["A\\xff\\x0a", 4], ["a+b=c&d", 5], ["\\u0020\\u0020", 6], [markup, 1]]) {
      await link(page, String(name)).click();
      await page.getByRole("region", { name: String(name) }).filter({ hasText: `Rank${rank}Score` }).waitFor();
    }
  });

  test("shows a board whose leader's name is too long for an address", async (t) => {
    const { page, redis } = await startWithBoard(t, { failingRequests: true });
    await redis.call("RANK.ADD", "hot", "榜".repeat(10_000), 5000);
    await page.goto("/?key=hot");
    await shows(page, "The name is too long to look up.");
    await link(page, "bob").click();
    await page.getByRole("region", { name: "bob" }).filter({ hasText: "Rank2Score" }).waitFor();
  });

  test("draws bars from zero, or from the worst score where lower is better", async (t) => {
    const { page, redis } = await start(t);
    await redis.multi().zadd("net", 30, "ann", -10, "bob").call("RANK.CREATE", "laps", "ORDER", "asc")
      .call("RANK.ADD", "laps", "ann", 80).call("RANK.ADD", "laps", "bob", 82).exec();
    for (const [key, wanted] of Object.entries({ net: [[0.25, 0.75], [0, 0.25]], laps: [[0, 1], [0, 0.1]] })) {
      await page.goto(`/?key=${key}`);
      await page.getByRole("table", { name: "Ranking" }).waitFor();
      const bars = await page.locator(".track").evaluateAll((tracks) =>
        tracks.map(({ style }) => ["--from", "--part"].map((name) => Number(style.getPropertyValue(name)))));
      assert.deepEqual(bars, wanted, key);
    }
  });

  test("opens a key by its name, in another database", async (t) => {
    const { page, redis } = await start(t);
    await redis.pipeline().zadd("laps", 1, "ann").select(2).zadd("other", 7, "bob").exec();
    await page.goto("/");
    await page.getByLabel("Database").selectOption("Database 2");
    await rows(page, "Sorted sets", "other | 1");
    await page.getByLabel("Name of a key").fill("other");
    await page.getByRole("button", { name: "Open" }).click();
    await rows(page, "Ranking", "1 | bob | 7");
  });

  test("opens a view by its key", async (t) => {
    const { page } = await startWithBoard(t, { failingRequests: true });
    await page.goto("/?key=hot%40day-1");
    await rows(page, "Ranking", "1 | ann | 500");
    assert.equal(new URL(page.url()).search, "?key=hot&view=day-1");
  });

  test("shows an empty server commands that work", async (t) => {
    const { page, redis, resp } = await start(t);
    await page.goto("/");
    await shows(page, `redis-cli -p ${resp.split(":")[1]}`);
    const lines = (await page.locator("pre").allTextContents()).slice(1).join("\n").split("\n");
    await send(redis, lines);
    await rows(page, "Leaders", "1 | alice | 30", "2 | bob | 12");
  });

  test("shows a refusal and a lost server, and recovers from both", async (t) => {
    const { page, redis } = await start(t, { failingRequests: true });
    await page.goto("/?key=late");
    await shows(page, "Nothing to show");
    await redis.zadd("late", 1, "ann");
    await rows(page, "Ranking", "1 | ann | 1");
    await page.context().setOffline(true);
    await page.getByRole("alert").getByText("The server does not answer.").waitFor();
    await rows(page, "Ranking", "1 | ann | 1");
    await page.context().setOffline(false);
    await shows(page, "Live");
    assert.equal(await page.getByRole("alert").textContent(), "");
  });

  for (const colorScheme of /** @type {const} */ (["light", "dark"])) {
    test(`fits a phone and passes an accessibility audit, in ${colorScheme}`, async (t) => {
      const { page, redis } = await startWithBoard(t, { colorScheme, viewport: { width: 360, height: 740 } });
      const long = "w".repeat(300);
      await redis.call("RANK.ADD", "hot", long, 2 ** 53 - 1, "META", long);
      await redis.zadd(long, 1, long);
      const landmarks = { "/": "table", [`/?key=hot&member=${long}`]: ".chart", "/?show=server": ".gauge" };
      for (const [address, landmark] of Object.entries(landmarks)) {
        await page.goto(address);
        await page.locator(landmark).first().waitFor();
        await audit(page);
      }
    });
  }
});
