// Runs the nodes inside a real n8n, against `troupe serve` with TLS in a copy of examples/refund.
// Usage: npm run check-n8n -- PATH_OF_N8N [PATH_OF_ITS_NODE]
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { cli, launch } from "../support/cli.ts";
import { eventually, freePort, Instance } from "./instance.ts";

const [program, node = process.execPath] = process.argv.slice(2);
assert(program, "Give the path of n8n's command, and that of a Node which is new enough for it.");

const home = mkdtempSync(join(tmpdir(), "troupe-n8n-"));
const [dir, cert, key] = ["refund", "cert.pem", "key.pem"].map((name) => join(home, name));
const port = await freePort();
const n8n = new Instance(home, program, node);

let gateway: ReturnType<typeof launch> | undefined;
let credentials: object;

const troupe = async (...args: string[]) => (await cli(dir, [...args, "--json"])).json();
const refund = (id: string) => troupe("run", "--workflow", "refund", "--id", id, "--input", `{"order":"${id}"}`);

const step = (name: string, parameters: object, more = {}) => ({
  name,
  type: "n8n-nodes-troupe.troupe",
  parameters,
  credentials,
  ...more,
});

async function prepareProject() {
  const options =
    "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1";
  execFileSync("openssl", [...options.split(" "), "-keyout", key, "-out", cert], { stdio: "ignore" });

  cpSync("examples/refund", dir, { recursive: true });
  writeFileSync(join(dir, "returns.md"), "Refunds arrive within five days.");
  await troupe("kb", "add", "faq", "returns.md");
}

async function startGateway() {
  gateway = launch(dir, ["serve", "--port", String(port), "--tls-cert", cert, "--tls-key", key]);
  const first = await Promise.race([once(gateway.child.stdout, "data"), gateway.ended]);
  assert(Array.isArray(first), first.stderr);
}

async function stopGateway() {
  gateway?.child.kill("SIGKILL");
  await gateway?.ended;
}

/** Runs the steps in a workflow that a webhook starts, and gives the last one's items. */
async function through(path: string, steps: { name: string }[]) {
  const parameters = { path, responseMode: "lastNode", responseData: "allEntries" };
  const hook = { name: "Hook", type: "n8n-nodes-base.webhook", typeVersion: 2, webhookId: randomUUID(), parameters };
  await n8n.publish(path, [hook, ...steps]);

  let response: Response;
  await eventually("the webhook", async () => {
    response = await fetch(`${n8n.url}/webhook/${path}`);
    return response.status !== 404;
  });
  return response.json();
}

async function checkCredentials() {
  const { stdout } = await cli(dir, ["tokens", "create", "n8n", "--role", "operator", "--role", "approver"]);
  const data = { url: `https://127.0.0.1:${port}/`, token: stdout.trim(), authority: readFileSync(cert, "utf8") };
  const credential = { name: "Troupe", type: "troupeApi", data };

  const { id } = await n8n.rest("credentials", credential);
  credentials = { troupeApi: { id, name: credential.name } };

  for (const [change, status] of [
    [{}, "OK"],
    [{ token: "wrong" }, "Error"],
    [{ authority: "" }, "Error"],
  ]) {
    const result = await n8n.rest("credentials/test", {
      credentials: { ...credential, id, data: { ...data, ...change } },
    });
    assert.equal(result.status, status, result.message);
  }
}

async function checkActions() {
  const run = "={{ $json.id }}";
  const results = await through("refund", [
    step("Start", { kind: "workflow", workflow: "refund", input: '={{ { order: "9" } }}' }),
    step("Wait", { operation: "wait", run }),
    step("Approve", { operation: "approve", run, request: "={{ $json.waiting[0].id }}", waitFor: "end" }),
    step("Search", { resource: "knowledge", operation: "search", base: "faq", query: "={{ $json.output }}" }),
  ]);

  assert.match(results[0]?.text ?? JSON.stringify(results), /five days/);
  assert.equal(JSON.parse(readFileSync(join(dir, "refunds.jsonl"), "utf8")).cents, 900);
}

async function checkRetries() {
  const before = await troupe("runs");
  const start = { kind: "agent", agent: "support", task: "=Refund at {{ $now }}", waitFor: "end", timeout: 1 };
  const retrying = { retryOnFail: true, maxTries: 3, waitBetweenTries: 10, onError: "continueRegularOutput" };

  const [{ error }] = await through("retry", [step("Start", start, retrying)]);
  assert.match(error, /is still/);
  assert.equal((await troupe("runs")).length, before.length + 1);

  const [refusal] = await through("refusal", [step("Get", { operation: "get", run: "absent" }, retrying)]);
  assert.match(refusal.error, /no run.*absent/i);
}

/** n8n's MCP server calls tools as its AI agent does, and needs no model. */
async function checkTools() {
  const tool = { type: "n8n-nodes-troupe.troupeTool" };
  const tools = [
    step("write", { agent: "writer", task: "={{ $fromAI('task') }}", waitFor: "end" }, tool),
    step("approve", { operation: "approve", run: "={{ $fromAI('run') }}" }, tool),
  ];
  const server = {
    name: "MCP",
    type: "@n8n/n8n-nodes-langchain.mcpTrigger",
    typeVersion: 2,
    webhookId: randomUUID(),
    parameters: { path: "tools" },
  };
  const link = { ai_tool: [[{ node: "MCP", type: "ai_tool", index: 0 }]] };
  await n8n.publish("tools", [server, ...tools], { write: link, approve: link });

  const address = new URL(`${n8n.url}/mcp/tools`);
  await eventually("the MCP server", async () => (await fetch(address, { method: "POST" })).status !== 404);

  const client = new Client({ name: "check", version: "1" });
  const call = async (name: string, input: object) => JSON.stringify(await client.callTool({ name, arguments: input }));
  await client.connect(new StreamableHTTPClientTransport(address));
  await refund("held");

  assert.match(await call("write", { task: "Say sorry" }), /on its way/);
  assert.match(await call("approve", { run: "held" }), /may not approve/);
  await client.close();
}

async function checkTrigger() {
  const heard = [];
  const listener = createServer((request, response) => {
    heard.push(request.url.slice(1));
    response.end("{}");
  })
    .listen(0, "127.0.0.1")
    .unref();
  await once(listener, "listening");

  const url = `=http://127.0.0.1:${listener.address().port}/{{ $('Trigger').item.json.correlationId }}`;
  const id = await n8n.publish("trigger", [
    step("Trigger", { pollTimes: { item: [{ mode: "everyMinute" }] } }, { type: "n8n-nodes-troupe.troupeTrigger" }),
    step(
      "Approve",
      { operation: "approve", run: "={{ $json.correlationId }}", request: "={{ $json.data.request }}" },
      { onError: "continueRegularOutput" },
    ),
    { name: "Tell", type: "n8n-nodes-base.httpRequest", typeVersion: 4, parameters: { url } },
  ]);
  await eventually("the trigger's place", async () =>
    JSON.stringify((await n8n.rest(`workflows/${id}`)).staticData).includes("after"),
  );

  // Killed before it has given any event.
  await n8n.stop("SIGKILL");
  await refund("a");
  await n8n.start();
  await eventually("the first event", () => heard.includes("a"));

  await refund("b");
  await eventually("the second event", () => heard.includes("b"));

  // n8n comes back while the gateway is still away.
  await Promise.all([n8n.stop(), stopGateway()]);
  await refund("c");
  await n8n.start();
  await startGateway();
  await eventually("the third event", () => heard.includes("c"));

  const { versionId } = await n8n.rest(`workflows/${id}/deactivate`, {});
  await refund("d");
  await n8n.rest(`workflows/${id}/activate`, { versionId });
  await eventually("the event that came while it was unpublished", () => heard.includes("d"));

  assert.deepEqual(heard, ["a", "b", "c", "d"]);
  assert.equal((await troupe("show", "b")).status, "completed");
}

try {
  await prepareProject();
  await Promise.all([startGateway(), n8n.install()]);

  for (const check of [checkCredentials, checkActions, checkRetries, checkTools, checkTrigger]) {
    await check();
    console.log(`Passed: ${check.name}`);
  }
} catch (error) {
  console.error(error, `\nn8n's log and the project are in ${home}.`);
  process.exitCode = 1;
} finally {
  await Promise.all([n8n.stop(), stopGateway()]);
  if (!process.exitCode) rmSync(home, { recursive: true });
}
process.exit();
