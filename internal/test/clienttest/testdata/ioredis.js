// The scenario of README.md, through ioredis.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { Redis } from "ioredis";

/** @typedef {{total: number, entries: [number, string, string][]}} Page */

/**
 * Turns a flat list of names and values into pairs.
 * @template T
 * @param {T[]} flat
 * @returns {[T, T][]}
 */
function pairs(flat) {
  return Array.from({ length: flat.length / 2 }, (_, i) => [flat[2 * i], flat[2 * i + 1]]);
}

/**
 * Sends a pipeline or a transaction whose replies are all numbers.
 * @param {import("ioredis").ChainableCommander} batch
 * @returns {Promise<number[]>}
 */
async function numbers(batch) {
  const replies = (await batch.exec()) ?? [];
  return replies.map(([error, reply]) => {
    if (error) throw error;
    return Number(reply);
  });
}

const [url, caFile] = process.argv.slice(2);
const client = new Redis(url, caFile ? { tls: { ca: readFileSync(caFile) } } : {});

/** @type {Record<string, unknown>} */
const results = {};

results.added = await client.zadd("scores", 10, "ann", 20, "bob", 15.5, "cy");
results.score = Number(await client.zincrby("scores", 15, "ann"));
const top = await client.zrevrange("scores", 0, 9, "WITHSCORES");
results.top = pairs(top).map(([member, score]) => [member, Number(score)]);
results.rank = await client.zrevrank("scores", "cy");
results.absent = await client.zscore("scores", "nobody");

results.visits = await client.incrby("visits", 5);
await client.hset("profile:ann", { name: "Ann Ångström", country: "se" });
results.profile = await client.hgetall("profile:ann");

results.pipeline = await numbers(
  client.pipeline().zincrby("laps", 1, "ann").zincrby("laps", 1, "ann").zincrby("laps", 1, "ann"),
);

const [score, visits, expires] = await numbers(
  client.multi().zincrby("scores", 10, "bob").incr("visits").expire("scores", 3600),
);
results.transaction = [score, visits, expires === 1];

await client.call("RANK.CREATE", "hot");
results.counted = [
  await client.call("RANK.ADD", "hot", "ann", 5, "ID", "match-1"),
  await client.call("RANK.ADD", "hot", "ann", 5, "ID", "match-1"),
  await client.call("RANK.ADD", "hot", "bob", 7.5, "ID", "match-1"),
];
results.today = await client.zrevrange("hot@day", 0, 9);
const fields = /** @type {unknown[]} */ (await client.call("RANK.TOP", "hot@week", 10));
/** @type {Page} */
const page = Object.fromEntries(pairs(fields));
results.total = page.total;
results.entries = page.entries.map(([rank, member, score]) => [rank, member, Number(score)]);

const subscriber = client.duplicate();
await subscriber.subscribe("news");
const [[, message]] = await Promise.all([once(subscriber, "message"), client.publish("news", "bob leads")]);
results.message = message;

await Promise.all([subscriber.quit(), client.quit()]);
console.log(JSON.stringify(results));
