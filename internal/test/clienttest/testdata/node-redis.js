// The scenario of README.md, through node-redis.
import { readFileSync } from "node:fs";
import { createClient } from "redis";

/** @typedef {{total: number, entries: [number, string, number][]}} Page */

const [url, caFile] = process.argv.slice(2);
const client = createClient(caFile ? { url, socket: { tls: true, ca: readFileSync(caFile) } } : { url });
await client.connect();

/** @type {Record<string, unknown>} */
const results = {};

results.added = await client.zAdd("scores", [
  { value: "ann", score: 10 },
  { value: "bob", score: 20 },
  { value: "cy", score: 15.5 },
]);
results.score = await client.zIncrBy("scores", 15, "ann");
const top = await client.zRangeWithScores("scores", 0, 9, { REV: true });
results.top = top.map(({ value, score }) => [value, score]);
results.rank = await client.zRevRank("scores", "cy");
results.absent = await client.zScore("scores", "nobody");

results.visits = await client.incrBy("visits", 5);
await client.hSet("profile:ann", { name: "Ann Ångström", country: "se" });
results.profile = await client.hGetAll("profile:ann");

results.pipeline = await Promise.all([1, 2, 3].map(() => client.zIncrBy("laps", 1, "ann")));

const [score, visits, expires] = await client
  .multi()
  .zIncrBy("scores", 10, "bob")
  .incr("visits")
  .expire("scores", 3600)
  .execTyped();
results.transaction = [score, visits, expires === 1];

await client.sendCommand(["RANK.CREATE", "hot"]);
results.counted = [
  await client.sendCommand(["RANK.ADD", "hot", "ann", "5", "ID", "match-1"]),
  await client.sendCommand(["RANK.ADD", "hot", "ann", "5", "ID", "match-1"]),
  await client.sendCommand(["RANK.ADD", "hot", "bob", "7.5", "ID", "match-1"]),
];
results.today = await client.zRange("hot@day", 0, 9, { REV: true });
/** @type {Page} */
const page = await client.sendCommand(["RANK.TOP", "hot@week", "10"]);
results.total = page.total;
results.entries = page.entries;

const subscriber = await client.duplicate().connect();
results.message = await new Promise((resolve, reject) => {
  subscriber
    .subscribe("news", resolve)
    .then(() => client.publish("news", "bob leads"))
    .catch(reject);
});

await Promise.all([subscriber.close(), client.close()]);
console.log(JSON.stringify(results));
