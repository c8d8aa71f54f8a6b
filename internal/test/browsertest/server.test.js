// What the dashboard says of the server: its load, its troubles, its password and its replica set.

import assert from "node:assert/strict";
import { describe } from "node:test";
import { isOnScreen, link, onBothScreens, rows, send, shows, start, startWithBoard } from "./harness.js";

describe("the server", { concurrency: 4 }, () => {
  onBothScreens("is charted by time, so that a stall shows", async (t, screen) => {
    const { page, setTime } = await start(t, { ...screen, timezoneId: "UTC" });
    await page.goto("/?show=server");
    await shows(page, "Without the wait for disk or network");
    await shows(page, "This server keeps no files. Its data goes when it stops.");
    await page.locator(".latest", { hasText: "MiB in use" }).waitFor();
    await setTime("2027-01-02T20:30:01Z");
    await page.getByRole("img", { name: /^Memory since/ }).locator("text", { hasText: /^20:30:01$/ }).waitFor();
    await setTime("2027-01-02T20:31:40Z");
    const chart = page.getByRole("img", { name: /^Memory since .* No readings from 20:30:01 to 20:31:40\.$/ });
    assert.equal(await chart.locator(".outage").getAttribute("width"), "99.00%");
    assert.equal(await chart.locator(".line").count(), 2);
  });

  onBothScreens("warns on any page while memory or the disk refuses writes", async (t, screen) => {
    const { page, redis, setDiskFull } = await startWithBoard(t, { ...screen, files: true });
    const [memory, disk] = [/^Memory is over the maxmemory limit of 1 KiB/, "the disk is full, so writes are refused."].map((text) => page.getByText(text));
    const write = () => redis.set("filler", "x".repeat(1 << 20)).catch(() => null);
    await setDiskFull(true);
    while (await write()); // the log has set some room aside
    await send(redis, ["CONFIG SET maxmemory 1024"]);
    await page.goto("/?key=hot");
    await isOnScreen(memory);
    await isOnScreen(disk);

    await send(redis, ["CONFIG SET maxmemory 0"]);
    await setDiskFull(false);
    await write();
    await link(page, "Server").click();
    await page.getByRole("status").locator("p").first().waitFor({ state: "detached" });
  });

  onBothScreens("explains a wrong address and a changed password, and stops asking", async (t, screen) => {
    const httpCredentials = { username: "anyone", password: "sesame" };
    const { page, setPassword } = await startWithBoard(t, { ...screen, password: "sesame", httpCredentials, failingRequests: true });
    await page.clock.install();
    await page.goto("/nowhere");
    await isOnScreen(page.getByRole("heading", { name: "Not Found" }));
    await page.goto("/?key=hot");
    await rows(page, "Ranking", "1 | bob | Bob B. | 1,200 | 1");

    await setPassword("other");
    await page.clock.runFor(1000);
    await shows(page, "Signed out");
    const next = page.waitForRequest(/api|healthz/);
    await page.clock.runFor(5000);
    await page.evaluate(() => void fetch("healthz"));
    assert.match((await next).url(), /healthz$/);
    await link(page, "Sign in again").click();
    await isOnScreen(page.getByRole("heading", { name: "Password needed" }));
  });

  onBothScreens("shows its replica set, and says when it is a follower", async (t, screen) => {
    const { page, redis, servers: [a, b, c] } = await start(t, { ...screen, files: true, nodes: 3 });
    await page.goto("/?show=server");
    await page.getByText("this node is in no replica set yet").waitFor();
    await send(redis, ["REPLICAS INIT"]);
    const nodes = page.getByRole("table", { name: "Nodes" });
    await nodes.getByRole("row", { name: `${a.resp} (this node) Leader` }).waitFor();
    await nodes.getByRole("row", { name: `${c.resp} Follower Up to date` }).waitFor();

    redis.call("REPLICAS", "TRANSFER", b.resp).catch(() => {}); // a leader that steps down closes its connections
    await shows(page, `This node is a follower, so it may be a little behind. The leader is ${b.resp}.`);
    await page.getByText(`The lead passed from ${a.resp} to ${b.resp}`).waitFor();
    await nodes.getByRole("row", { name: `${b.resp} Leader` }).waitFor();
  });
});
