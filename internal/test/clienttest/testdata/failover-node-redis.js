// Writes events through node-redis in Sentinel mode, as README.md describes.
import { createInterface } from "node:readline";
import { createSentinel } from "redis";

const [password, ...addrs] = process.argv.slice(2);
const nodes = addrs.map((addr) => addr.split(":")).map(([host, port]) => ({ host, port: Number(port) }));

const client = createSentinel({
  name: "rankd",
  sentinelRootNodes: nodes,
  nodeClientOptions: { password },
  sentinelClientOptions: { password },
});
client.on("error", console.error);
await client.connect();

for await (const line of createInterface({ input: process.stdin })) {
  const isReadOnly = false;
  console.log(JSON.stringify(await client.sendCommand(isReadOnly, line.split(" ")).catch(String)));
}
await client.destroy();
