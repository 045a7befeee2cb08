import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import type { RequestOptions } from "@modelcontextprotocol/sdk/shared/protocol.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import { describe, expect, onTestFinished, test } from "vitest";
import { Catalogue } from "../../services/mcp/catalogue.ts";
import { mcpServer } from "../../services/mcp/server.ts";
import { createServices } from "../../services/system/services.ts";
import { Troupe } from "../../services/system/troupe.ts";
import { CLI, cli } from "../support/cli.ts";
import { eventually } from "../support/eventually.ts";
import { project } from "../support/folder.ts";
import { VirtualClock } from "../support/virtual-clock.ts";
import { node } from "./support.ts";

const FILES = {
  "troupe.yaml": "model: script/script.json",
  "script.json": { replies: [{ agent: "support", turns: ["Refunded."] }] },
  "agents/support.yaml": { description: "Answers customers.", instructions: "Help." },
  "workflows/greet.yaml": {
    input: { name: "string" },
    steps: { shout: { tool: "shout", with: { text: "{{ input.name }}" } } },
    output: "{{ steps.shout.output }}",
  },
  "workflows/pay out.yaml": { steps: { check: { approval: "Pay?" } }, output: "paid" },
  "workflows/nap.yaml": { steps: { nap: { sleep: "1h" } }, output: "rested" },
  "plugins/shout.mjs": `
    import { defineTool, z } from "troupe";
    process.stdout.write("loaded");
    export default defineTool({ name: "shout", description: "Shout", input: z.object({ text: z.string() }),
      run: ({ text }) => { console.log("noise"); process.stdout.write("more noise"); return text.toUpperCase(); } });`,
};

async function clientOn(transport: Transport) {
  const client = new Client({ name: "test", version: "1" });
  const errors: Error[] = [];

  client.onerror = (error) => void errors.push(error);
  onTestFinished(() => client.close());
  await client.connect(transport);

  async function call(name: string, input = {}, { key, ...options }: RequestOptions & { key?: string } = {}) {
    const params = { name, arguments: input, _meta: { "troupe/idempotencyKey": key } };
    const { structuredContent, content, isError } = await client.callTool(params, undefined, options);
    return { ...(structuredContent as { id: string; status: string }), isError, text: JSON.stringify(content) };
  }

  const names = async () => (await client.listTools()).tools.map(({ name }) => name);
  return { client, call, names, errors };
}

const served = (dir: string, ...args: string[]) =>
  clientOn(new StdioClientTransport({ ...node(CLI, "mcp", "--dir", dir, ...args), stderr: "ignore" }));

/** Starts a run that sleeps, and gives its id once progress has named it. */
function napping(call: Awaited<ReturnType<typeof clientOn>>["call"], signal?: AbortSignal) {
  return new Promise<string>((resolve) => {
    const onprogress = ({ message = "" }) => resolve(message.split(":")[0]);
    call("workflow_nap", {}, { signal, onprogress }).catch(() => {});
  });
}

describe("troupe mcp, with the SDK's client", () => {
  test("offers agents, workflows, goals and knowledge, and keeps standard output for the protocol", async () => {
    const dir = project({ ...FILES, "notes/refunds.md": "Refunds take five days." });
    await cli(dir, ["kb", "add", "handbook", "notes"]);
    const { client, call, errors } = await served(dir);

    const { tools } = await client.listTools();
    expect(tools.map(({ name }) => name.replace(/_[\da-f]{8}$/, "_HASH"))).toEqual([
      ...["agent_support", "workflow_greet", "workflow_nap", "workflow_pay_out_HASH"],
      ...["goal", "search_handbook", "run_status", "run_cancel"],
    ]);
    expect(tools[1].inputSchema).toMatchObject({ properties: { name: { type: "string" } }, required: ["name"] });

    expect(await call("agent_support", { task: "Refund 9" })).toMatchObject({ output: "Refunded.", isError: false });
    expect(await call("workflow_greet", { name: "ada" })).toMatchObject({ status: "completed", output: "ADA" });
    expect(await call("search_handbook", { query: "refunds" })).toMatchObject({
      results: [{ source: "notes/refunds.md", text: "Refunds take five days." }],
    });

    // The script has no planner, so the goal is started and fails.
    const goal = await call("goal", { goal: "Tidy up" });
    expect(await call("run_status", { id: goal.id })).toMatchObject({ status: "failed", isError: true });

    expect((await call("workflow_greet", { name: 7 })).text).toContain("does not fit");
    expect(await call("agent_support", { task: "Go", allow: ["*"] })).toMatchObject({ isError: true });
    expect(errors).toEqual([]);
  });

  test("gives back a run that waits for a person, which only a person can move on", async () => {
    const dir = project(FILES);
    const { call, names } = await served(dir, "--only", "workflow_pay*");
    const [pay, ...others] = await names();

    const waiting = await call(pay, {}, { key: "order-9" });
    expect(waiting).toMatchObject({ status: "waiting", waiting: [{ kind: "approval", reason: "Pay?" }] });
    expect(waiting.text).toContain(`troupe approve ${waiting.id}`);
    expect(others).toEqual(["run_status", "run_cancel"]);
    await expect(call("agent_support", { task: "Go" })).rejects.toThrow('There is no tool "agent_support"');

    expect((await call(pay, {}, { key: "order-9" })).id).toBe(waiting.id);
    expect((await call("run_status", { id: waiting.id })).status).toBe("waiting");

    await cli(dir, ["approve", waiting.id]);
    expect(await call("run_status", { id: waiting.id })).toMatchObject({ status: "completed", output: "paid" });
  });

  test("cancels a run when its call is cancelled, and not when the client goes away", async () => {
    const dir = project(FILES);
    const { client, call } = await served(dir);
    const stop = new AbortController();
    const [cancelled, left] = await Promise.all([napping(call, stop.signal), napping(call)]);

    stop.abort();
    await client.close();

    const runs: { id: string; status: string }[] = (await cli(dir, ["runs", "--json"])).json();
    const statuses = Object.fromEntries(runs.map(({ id, status }) => [id, status]));
    expect(statuses).toEqual({ [cancelled]: expect.stringMatching(/^cancel/), [left]: "waiting" });
  });

  test("takes up a run that an earlier client left in the middle of a call", async () => {
    const dir = project({
      "workflows/look.yaml": { steps: { look: { tool: "look" } }, output: "{{ steps.look.output }}" },
      "plugins/look.mjs": `
        import { existsSync, writeFileSync } from "node:fs";
        import { defineTool, z } from "troupe";
        export default defineTool({ name: "look", description: "Look", input: z.object({}), readOnly: true,
          run: () => existsSync("begun") ? "seen" : new Promise(() => writeFileSync("begun", "")) });`,
    });
    const first = await served(dir, "--wait", "1ms");
    const { id } = await first.call("workflow_look");
    await eventually(() => expect(existsSync(join(dir, "begun"))).toBe(true));
    await first.client.close();

    const { call } = await served(dir);
    expect((await call("run_status", { id, wait: false })).status).toBe("interrupted");
    expect(await call("run_status", { id })).toMatchObject({ status: "completed", output: "seen" });
  });

  test("refuses a choice that names nothing, before it serves", async () => {
    const { status, stdout, stderr } = await cli(project(FILES), ["mcp", "--only", "agent_suport"]);

    expect([status, stdout]).toEqual([2, ""]);
    expect(stderr).toContain('Did you mean "agent_support"?');
  });
});

describe("the same server on an HTTP transport", () => {
  async function mounted(only?: string[]) {
    const clock = new VirtualClock();
    const { "plugins/shout.mjs": _, ...files } = FILES;
    const services = await createServices({ dir: project(files), env: {}, adapters: { clock } });
    const troupe = new Troupe(services, "mcp");
    onTestFinished(() => troupe.close());

    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: () => "one" });
    const catalogue = new Catalogue({ troupe, project: services.project, clock, wait: 50_000, only });
    await mcpServer(catalogue, services.scrub).connect(transport);

    const http = createServer((request, response) => transport.handleRequest(request, response));
    onTestFinished(() => http.close().closeAllConnections());
    await once(http.listen(0, "127.0.0.1"), "listening");

    const url = new URL(`http://127.0.0.1:${(http.address() as AddressInfo).port}`);
    return { troupe, clock, ...(await clientOn(new StreamableHTTPClientTransport(url))) };
  }

  test("answers with a run's id before a client would time out, and can then cancel it", async () => {
    const { troupe, clock, call } = await mounted();
    const starting = call("workflow_nap");

    await eventually(async () => expect(await troupe.runs()).toMatchObject([{ status: "waiting" }]));
    await clock.advance(50_000);
    const { id, text, isError } = await starting;

    expect([text, isError]).toEqual([expect.stringContaining("Call run_status"), false]);
    expect(await call("run_cancel", { id })).toMatchObject({ status: "cancelled", isError: false });
  });

  test("shows no run but those of the tools that it offers", async () => {
    const { troupe, call } = await mounted(["workflow_nap"]);
    const ids = ["mine", `mcp-${"0".repeat(20)}`];

    await troupe.start({ workflow: "nap", id: ids[0] });
    await troupe.start({ workflow: "pay out", id: ids[1] });

    for (const id of ids) expect((await call("run_cancel", { id })).text).toContain("was started with these tools");
  });
});
