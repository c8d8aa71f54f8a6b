// Writes events through ioredis in Sentinel mode, as README.md describes.
import { createInterface } from "node:readline";
import { Redis } from "ioredis";

const [password, ...addrs] = process.argv.slice(2);
const nodes = addrs.map((addr) => addr.split(":")).map(([host, port]) => ({ host, port: Number(port) }));

const client = new Redis({ name: "rankd", sentinels: nodes, password, sentinelPassword: password });
client.on("error", console.error);

for await (const line of createInterface({ input: process.stdin })) {
  const [name, ...args] = line.split(" ");
  console.log(JSON.stringify(await client.call(name, ...args).catch(String)));
}
client.disconnect();
