// What the conformance suite starts: a whole run of the built library, against the address that it is given.
import { writeFileSync } from "node:fs";
import { createTroupe, defineAgent } from "../../dist/index.js";

const CALLS = {
  initialize: [],
  tools_call: [{ tool: "mcp:suite.add_numbers", input: { a: 2, b: 3 } }],
  "sse-retry": [{ tool: "mcp:suite.test_reconnection" }],
};

const calls = CALLS[process.env.MCP_CONFORMANCE_SCENARIO];
writeFileSync("troupe.yaml", JSON.stringify({ mcpServers: { suite: { url: process.argv.at(-1) } } }));
writeFileSync("script.json", JSON.stringify({ replies: [{ turns: [...(calls.length ? [{ calls }] : []), "Done."] }] }));

const agent = defineAgent({ name: "caller", instructions: "Call.", tools: ["mcp:suite"] });
const troupe = await createTroupe({ model: "script/script.json", plugins: [agent] });
const run = await troupe.start({ agent: "caller", task: "Call." });

const events = [];
for await (const { type } of run.events()) events.push(type);

await troupe.close();
writeFileSync("events.json", JSON.stringify(events));
