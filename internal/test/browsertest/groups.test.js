// Groups, cohorts, sealed periods and a member's history.

import assert from "node:assert/strict";
import { describe } from "node:test";
import { audit, link, onBothScreens, rows, send, shows, start, times } from "./harness.js";

describe("a board", { concurrency: 3 }, () => {
  onBothScreens("ranks its groups, and opens one by its menu, its row or its name", async (t, screen) => {
    const { page, redis } = await start(t, { ...screen, failingRequests: true });
    await send(redis, [
      "RANK.CREATE game PERIOD week PERIOD all GROUP country GROUP guild",
      "RANK.ADD game ann 5 IN country NZ IN guild <b>a/b:c&d", "RANK.ADD game bob 4 IN country DE IN guild <b>a/b:c&d",
      "RANK.ADD game cy 7 IN country NZ IN guild owls",
      "RANK.CREATE laps ORDER asc GROUP car", "RANK.ADD laps ann 61 IN car a&b",
    ]);
    await page.goto("/?key=game");
    await link(page, "Country").click();
    await page.getByLabel("Choose country").selectOption("NZ");
    await rows(page, "Ranking", "1 | cy | 7", "2 | ann | 5");
    await link(page, "All time").click();
    await shows(page, "Never");
    await shows(page, "Country: NZ");

    await link(page, "Guild").click();
    await rows(page, "Ranking", "1 | <b>a/b:c&d | 9", "2 | owls | 7");
    await link(page, "<b>a/b:c&d").click();
    await rows(page, "Ranking", "1 | ann | 5", "2 | bob | 4");

    await page.goto("/?key=laps");
    await link(page, "Car").click();
    await page.getByLabel("Choose car").fill("a&b");
    await page.keyboard.press("Enter");
    await shows(page, "Car: a&b");
    await rows(page, "Ranking", "1 | ann | 61");
  });

  onBothScreens("escapes a group's name that is not UTF-8", async (t, screen) => {
    const { page, redis } = await start(t, screen);
    await send(redis, ["RANK.CREATE game GROUP guild"]);
    await redis.call("RANK.ADD", "game", "ann", 5, "IN", "guild", Buffer.concat([Buffer.from("é-"), Buffer.from([0xff, 0xfe])]));
    await page.goto("/?key=game&view=all/guild");
    await link(page, "é-\\xff\\xfe").click();
    await shows(page, "Guild: é-\\xff\\xfe");
  });

  onBothScreens("does not deny a member's scores when its name is sought among groups or voters", async (t, screen) => {
    const { page, redis } = await start(t, screen);
    await send(redis, ["RANK.CREATE game GROUP guild", "RANK.ADD game ann 5 IN guild owls"]);
    await page.goto("/?key=game&view=all/guild&member=ann");
    await page.getByText("No group of this name has scores.").waitFor();
    await page.goto("/?key=game&view=voters:bob&member=ann");
    await page.getByText("Not among these voters.").waitFor();
  });

  onBothScreens("opens a member's cohort with its zones, and marks a sealed period", async (t, screen) => {
    const { page, redis, setTime } = await start(t, screen);
    await send(redis, [
      "RANK.CREATE xp PERIOD day LEAGUE day COHORT 4 DIVISIONS 3 PROMOTE 1 DEMOTE 2",
      ...times(3, (i) => `RANK.DIVISION xp m${i} 2`), ...times(7, (i) => `RANK.ADD xp m${i} ${9 - i}`),
    ]);
    await page.goto("/?key=xp&member=m1");
    await link(page, "Cohort 2-1").click();
    await shows(page, "Promotion to division 3: the top 1. Demotion to division 1: from rank 3.");
    await rows(page, "Ranking", "1 | m0 | 9 | Promotion", "2 | m1 | 8", "3 | m2 | 7 | Demotion");
    await page.getByLabel("Division").selectOption("Division 1");
    await rows(page, "Ranking", "1 | m3 | 6 | Promotion", "2 | m4 | 5", "3 | m5 | 4", "4 | m6 | 3");

    await setTime("2027-01-03T12:00:00Z");
    await send(redis, ["RANK.SEAL xp@day-1"]);
    await page.goto("/?key=xp&view=day-1/league:2-1&member=m1");
    await shows(page, "Sealed");
    assert.equal(await page.getByLabel("Period", { exact: true }).locator(":checked").textContent(), "Sat, 2 Jan 2027 · sealed");
    await audit(page);
  });

  onBothScreens("charts a history with years, exact readouts and a whole axis", async (t, screen) => {
    const { page, redis } = await start(t, screen);
    await send(redis, ["RANK.CREATE hot PERIOD day", "RANK.ADD hot ann 1234567.5", "RANK.ADD hot ann 1 AT 2027-01-01T12:00:00Z"]);
    await redis.eval("for i = 1, 10000 do redis.call('RANK.SET', 'hot@day-1', i, 2) end", 0);
    await page.goto("/?key=hot");
    await shows(page, "2 Jan 2027, 00:00");
    const readout = page.getByRole("img", { name: "Score by day" }).locator(".readout").last();
    await readout.locator("rect").hover();
    assert.match(await page.locator(".readout:hover text").textContent() ?? "", /^2 Jan 2027 +· +1,234,567\.5$/);
    const ranks = page.getByRole("img", { name: "Rank by day" });
    const [chart, label] = await Promise.all([ranks.boundingBox(), ranks.getByText("15,000").boundingBox()]);
    assert.ok(chart && label && label.x >= chart.x, "the axis is clipped");
  });
});
