// How long an event takes to reach each of 500 subscribers of `troupe serve`, with and without some that have stalled.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { get } from "node:http";
import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { createClient } from "../../dist/client.js";
import { newFolder, writeProject } from "./folder.mjs";

const [SUBSCRIBERS, STALLED, EVENTS, EVERY_MS] = [500, 20, 300, 50];

const PLUGIN = `
import { createMachine, defineActor, z } from "troupe";
const note = z.object({ sent: z.number(), text: z.string() });

export default defineActor({
  kind: "board",
  events: { "board.noted": note, "board.filled": note },
  commands: { "board.note": note, "board.fill": note },
  machine: createMachine({ on: { "board.noted": {}, "board.filled": {} } }),
}).with({ decide: (_, { type, data }) => [{ type: type === "board.note" ? "board.noted" : "board.filled", data }] });`;

const dir = newFolder();
writeProject(dir, { "plugins/board.js": PLUGIN });

const gateway = spawn(process.execPath, [resolve("dist/cli.js"), "serve", "--port", "0", "--json"], {
  cwd: dir,
  env: { TROUPE_LOG: "warn" },
  stdio: ["ignore", "pipe", "inherit"],
});
const { url, token } = JSON.parse((await once(gateway.stdout, "data"))[0]);
const client = createClient({ url, token });

async function subscribe(query) {
  const request = get(`${url}/api/events?${query}`, { agent: false, headers: { authorization: `Bearer ${token}` } });
  const [response] = await once(request, "response");
  return response.setEncoding("utf8").on("error", () => {});
}

function onFrames(response, listener) {
  let rest = "";

  response.on("data", (text) => {
    const frames = (rest + text).split("\n\n");
    rest = frames.pop();
    for (const frame of frames) listener(frame);
  });
}

/** From just before a command is sent until a subscriber has its event, so the commit is counted too. */
async function latencies() {
  const times = [];
  const responses = await Promise.all(Array.from({ length: SUBSCRIBERS }, () => subscribe("after=now&types=*.noted")));

  for (const response of responses) {
    onFrames(response, (frame) => {
      const sent = /"sent":([\d.]+)/.exec(frame)?.[1];
      if (sent) times.push(performance.now() - Number(sent));
    });
  }

  const sending = [];
  for (let count = 0; count < EVENTS; count++) {
    sending.push(
      client.send({ type: "board.note", to: "b", data: { sent: performance.now(), text: "x".repeat(1024) } }),
    );
    await sleep(EVERY_MS);
  }

  await Promise.all([...sending, sleep(2000)]);
  for (const response of responses) response.destroy();

  if (times.length !== SUBSCRIBERS * EVENTS) throw new Error(`${times.length} of ${SUBSCRIBERS * EVENTS} arrived`);
  times.sort((one, other) => one - other);

  const at = (share) => Number(times[Math.ceil(share * times.length) - 1].toFixed(1));
  return { p50: at(0.5), p95: at(0.95), p99: at(0.99), worst: at(1) };
}

/** Subscribers that read nothing, and have been sent more than their sockets hold. */
async function stall() {
  const responses = await Promise.all(Array.from({ length: STALLED }, () => subscribe("after=now")));

  for (let count = 0; count < 16; count++) {
    await client.send({ type: "board.fill", to: "b", data: { sent: 0, text: String(count).padEnd(1024 * 1024) } });
  }
  return responses;
}

/** What it had been sent when it was dropped, and then the rest. */
async function resumed(response) {
  const ids = [];
  onFrames(response, (frame) => frame.startsWith("id: ") && ids.push(frame.slice(4, frame.indexOf("\n"))));

  const isDropped = await Promise.race([new Promise((done) => response.on("close", () => done(true))), sleep(5000)]);
  if (!isDropped) throw new Error("a stalled subscriber was not dropped");

  for await (const { position } of client.events({ after: ids.at(-1), until: "now" })) ids.push(position);
  if (new Set(ids).size !== 16 + EVENTS || ids.length !== 16 + EVENTS) throw new Error("it did not resume exactly");
}

try {
  const alone = await latencies();
  const stalled = await stall();
  const beside = await latencies();
  for (const response of stalled) await resumed(response);

  console.table({ [`${SUBSCRIBERS} subscribers, ms`]: alone, [`and ${STALLED} that have stalled`]: beside });
  console.log("Each that stalled was dropped, and resumed with no gap or repeat.");
} finally {
  gateway.kill();
  await once(gateway, "exit");
  rmSync(dir, { recursive: true });
}
