import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { cli, eventsOf, launch } from "../support/cli.ts";
import { startHost, startServers } from "../support/cluster.ts";
import { eventually } from "../support/eventually.ts";
import { folder, project, write } from "../support/folder.ts";
import { startModelServer } from "../support/model-server/index.ts";
import { hasNats } from "../support/servers/nats.ts";
import { freePort } from "../support/servers/port.ts";
import { hasPostgres } from "../support/servers/postgres.ts";

/** Its one step goes on until the file "go" exists. */
const HELD = {
  "workflows/w.yaml": { steps: { a: { tool: "pay" } }, output: "{{ steps.a.output }}" },
  "plugins/pay.js": `
    import { appendFileSync, existsSync } from "node:fs";
    import { setTimeout as sleep } from "node:timers/promises";
    import { defineTool, z } from "troupe";

    export default defineTool({
      name: "pay", description: "Pays", input: z.object({}),
      async run() {
        appendFileSync("ledger", "paid\\n");
        while (!existsSync("go")) await sleep(20);
        return "receipt";
      },
    });`,
};

const begun = (dir: string) => eventually(() => expect(existsSync(join(dir, "ledger"))).toBe(true));

describe.skipIf(!hasNats || !hasPostgres)("troupe host (needs nats-server and PostgreSQL)", () => {
  it("needs a key only where the provider is, and writes files only where the tools are", async () => {
    const key = "sk-ant-only-on-one-host-1234";
    const answers = [
      { calls: [{ tool: "write_file", input: { path: "out.txt", content: "hi" } }] },
      { text: `Leaked ${key}` },
    ];
    const server = await startModelServer({ key, respond: () => answers.shift() ?? {} });
    onTestFinished(server.close);

    const { env } = await startServers("PostgreSQL", onTestFinished);
    const [agents, providers, tools] = [1, 2, 3].map(() =>
      project({ "agents/a.yaml": { instructions: "Write.", tools: ["write_file"] } }),
    );
    const elsewhere = folder();

    const running = launch(elsewhere, ["run", "--agent", "a", "Write it.", "--id", "r"], env);
    let progress = "";
    running.child.stderr.on("data", (text) => {
      progress += text;
    });
    const says = (text: string) => eventually(() => expect(progress).toContain(text));

    await says("No host runs agent. Start one: troupe host --actors agent");
    await startHost(agents, ["--actors", "agent"], env, onTestFinished);
    await says("No host runs provider.");
    await startHost(
      providers,
      ["--actors", "provider:anthropic"],
      { ...env, ...server.env("anthropic") },
      onTestFinished,
    );
    await says("No host runs tool:write_file.");
    await startHost(tools, ["--actors", "tools"], { TROUPE_BUS: env.TROUPE_BUS }, onTestFinished);

    expect(await running.ended).toMatchObject({ status: 0, stdout: "Leaked [hidden secret]\n" });
    expect([agents, providers, tools, elsewhere].filter((dir) => existsSync(join(dir, "out.txt")))).toEqual([tools]);
    expect(JSON.stringify(await eventsOf(elsewhere, "r", env))).not.toContain(key);
    expect((await cli(elsewhere, ["hosts", "--json"], env)).json()).toMatchObject([
      { actors: ["agent"], leads: ["views", "relay"] },
      { actors: ["provider:anthropic"], leads: [] },
      { actors: expect.arrayContaining(["tool:shell"]) },
    ]);
  });

  it("records a payment whose caller was killed while it was being made", async () => {
    const { env } = await startServers("PostgreSQL", onTestFinished);
    const [caller, tools] = await Promise.all(
      ["workflow", "tools"].map((share) => startHost(project(HELD), ["--actors", share], env, onTestFinished)),
    );
    const sent = await cli(folder(), ["send", "workflow.start", "r", '{"workflow":"w"}', "--json"], {
      TROUPE_BUS: env.TROUPE_BUS,
    });
    expect(sent.json()).toMatchObject({ status: "committed", stream: "r" });
    await begun(tools.dir);

    await caller.kill();
    await startHost(project(HELD), ["--actors", "workflow"], env, onTestFinished);
    const doubt = await cli(folder(), ["resume", "r", "--json"], env);
    expect([doubt.status, doubt.json().waiting]).toMatchObject([3, [{ kind: "unknown" }]]);

    await cli(folder(), ["resolve", "r", "--retry", "--detach"], env);
    write(tools.dir, { go: "" });
    await eventually(async () =>
      expect((await cli(folder(), ["show", "r", "--json"], env)).json().output).toBe("receipt"),
    );
    expect(readFileSync(join(tools.dir, "ledger"), "utf8")).toBe("paid\n");
  });

  it("is alive throughout, and ready only while it can work", async () => {
    const { env, nats, databaseOutage } = await startServers("PostgreSQL", onTestFinished);
    const port = await freePort();
    const host = await startHost(project(HELD), ["--port", `${port}`], env, onTestFinished);

    const is = (status: number, reason = "") =>
      eventually(async () => {
        const [alive, ready] = await Promise.all(
          ["healthz", "readyz"].map((path) => fetch(`http://127.0.0.1:${port}/${path}`)),
        );
        expect([alive.status, ready.status, await ready.text()]).toEqual([
          200,
          status,
          expect.stringContaining(reason),
        ]);
      });

    await is(200);
    await databaseOutage(() => is(503, "The log"));
    await nats.stop();
    await is(503, "NATS at");
    await nats.start();
    await is(200);

    await cli(folder(), ["run", "--workflow", "w", "--id", "r", "--detach"], env);
    await begun(host.dir);
    const drained = host.drain();
    await is(503, "draining");
    write(host.dir, { go: "" });

    expect((await drained).status).toBe(0);
    expect((await cli(folder(), ["show", "r", "--json"], env)).json().status).toBe("completed");
  });
});

describe("a server that cannot be reached", () => {
  it.each([
    ["TROUPE_BUS", "nats", "NATS"],
    ["TROUPE_STORE", "postgres", "PostgreSQL"],
    ["TROUPE_VIEWS", "postgres", "PostgreSQL"],
    ["TROUPE_STORE", "esdb", "EventStoreDB"],
  ])("in %s as %s:// is named, without its password", async (variable, scheme, name) => {
    const address = `127.0.0.1:${await freePort()}`;
    const env = { [variable]: `${scheme}://ann:hunter2@${address}`, TROUPE_LOG: "debug" };

    const { status, stdout, stderr } = await cli(folder(), ["host", "--json"], env);

    expect([status, stderr]).toEqual([
      1,
      expect.stringContaining(`${name} at ${scheme}://${address} cannot be reached`),
    ]);
    expect(stdout + stderr).not.toContain("hunter2");
  });
});

describe("with no bus", () => {
  it("troupe send does the work that follows", async () => {
    const dir = project({ ...HELD, go: "" });
    const sent = await cli(dir, ["send", "workflow.start", "r", '{"workflow":"w"}', "--id", "c1", "--json"]);

    expect([sent.status, sent.json()]).toMatchObject([0, { status: "committed", id: "c1", stream: "r" }]);
    expect(sent.stderr).toContain("Run r completed");
    expect(await cli(dir, ["send", "run.cancel", "r", "{"])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("not JSON"),
    });
  });

  it("troupe host takes up the folder's abandoned runs", async () => {
    const dir = project(HELD);
    const first = launch(dir, ["run", "--workflow", "w", "--id", "r"]);
    await begun(dir);
    first.child.kill("SIGKILL");
    await first.ended;

    const host = await startHost(dir, [], {}, onTestFinished);

    await eventually(async () =>
      expect((await cli(dir, ["show", "r", "--json"])).json().waiting).toMatchObject([{ kind: "unknown" }]),
    );
    expect((await host.drain()).status).toBe(0);
  });
});
