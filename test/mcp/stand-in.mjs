// A stand-in for a stdio server that misbehaves on request. It notes all that it hears in heard.jsonl.
import { appendFileSync, existsSync } from "node:fs";
import { createInterface } from "node:readline";

const FLOOD = "x".repeat(1024 * 1024);
const mode = process.argv[2];

const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\r\n`);
const say = (id, text) => send({ id, result: { content: [{ type: "text", text }] } });
const flood = (stream) => Array.from({ length: 100 }, () => stream.write(FLOOD));
const held = [];

const tools = {
  pid: (id) => say(id, String(process.pid)),
  die() {
    console.error("the till caught fire");
    process.exit(7);
  },
  hang: (id) => held.push(id),
  release: (id) => [...held.splice(0), id].map((each) => say(each, "released")),
  freeze: () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0),
  refuse: (id) => send({ id, error: { code: -32000, message: "no such account" } }),
  flood(id, { isIdLast }) {
    process.stdout.write(`{${isIdLast ? "" : `"jsonrpc":"2.0","id":${id},`}"result":{"id":999,"text":"`);
    flood(process.stdout);
    process.stdout.write(`"}${isIdLast ? `,"jsonrpc":"2.0","id":${id}` : ""}}\n`);
  },
  garble: (id) => console.log(`{"jsonrpc":"2.0","id":${id},"result":{"mean":NaN}}`),
  nest(id, { levels }) {
    const value = "[".repeat(levels) + "]".repeat(levels);
    console.log(`{"jsonrpc":"2.0","id":${id},"result":{"structuredContent":{"v":${value}}}}`);
  },
  print(id) {
    flood(process.stdout);
    say(id, "done");
  },
  babble(id) {
    flood(process.stderr);
    process.stdout.write("Listening…\n{not json\n");
    say(id, "done");
  },
  grow(id) {
    tools.grown = (id) => say(id, "new");
    send({ method: "notifications/tools/list_changed" });
    say(id, "done");
  },
};

function page(cursor = "0") {
  const all = [...Object.keys(tools).map((name) => ({ name, inputSchema: { type: "object" } })), { name: 7 }];
  const next = Number(cursor) + 3;
  const isLast = mode !== "endless" && next >= all.length;

  return { tools: all.slice(Number(cursor), next), nextCursor: isLast ? undefined : String(next) };
}

appendFileSync("heard.jsonl", `${JSON.stringify({ method: "start", pid: process.pid })}\n`);

if (existsSync("broken")) {
  console.error(`${"noise ".repeat(5000)}\nthe token ${process.env.TOKEN} has expired`);
  process.exit(3);
}

if (mode === "stubborn") {
  process.on("SIGTERM", () => {});
  setInterval(() => {}, 1000);
}

for await (const line of createInterface(process.stdin)) {
  appendFileSync("heard.jsonl", `${line}\n`);
  const { id, method, params } = JSON.parse(line);
  const serverInfo = { name: "stand-in", version: "1" };

  if (mode === "mute") console.error("Open this link to sign in");
  else if (method === "initialize") send({ id, result: { ...params, capabilities: { tools: {} }, serverInfo } });
  else if (method === "ping") send({ id, result: {} });
  else if (method === "tools/list") send({ id, result: page(params.cursor) });
  else if (method === "tools/call") tools[params.name](id, params.arguments);
}
