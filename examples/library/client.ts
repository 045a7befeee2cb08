import { createClient } from "troupe/client";

const [url = "http://127.0.0.1:4747"] = process.argv.slice(2);
const troupe = createClient({ url, token: process.env.TROUPE_TOKEN ?? "" });
const run = await troupe.start({ agent: "writer", task: "Thank them for order 9" });

for await (const update of run.updates()) {
  if (update.type === "event") console.log(update.event.type);
  if (update.type === "delta") console.log(`… ${update.delta.text}`);
}
console.log((await run.result()).output);
