import { execFileSync, spawnSync } from "node:child_process";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { Agent, fetch as fetchWith } from "undici";
import { describe, expect, it, onTestFinished } from "vitest";
import { createClient } from "../../services/client/index.ts";
import { cli } from "../support/cli.ts";
import { startGateway, startHost, startServers } from "../support/cluster.ts";
import { folder, project } from "../support/folder.ts";
import { hasNats } from "../support/servers/nats.ts";
import { hasPostgres } from "../support/servers/postgres.ts";
import { collect } from "../support/troupe.ts";
import { ADMIN, doorsOf, eventsIn, FILES, serve, textIn } from "./stage.ts";

const hasOpenssl = spawnSync("openssl", ["version"]).status === 0;

it("troupe serve prints a link with a new token, honours tokens from the command line, and stores none", async () => {
  const dir = project(FILES);
  const { url, token, stop } = await startGateway(dir, [], {}, onTestFinished);
  const made = await cli(dir, ["tokens", "create", "ann", "--role", "operator,approver:raise,rase"]);
  const [admin, ann] = [token, made.stdout].map((each) => createClient({ url, token: each }));

  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:/);
  expect(made.stderr).toContain('no agent or workflow "rase"');
  expect(await (await ann.start({ id: "r", workflow: "raise" })).result()).toMatchObject({ status: "waiting" });
  expect((await cli(dir, ["tokens"])).stdout).toMatch(/ann .* operator:raise,rase approver:raise,rase/);

  await cli(dir, ["tokens", "revoke", "ann"]);
  await expect(ann.run("r").approve()).rejects.toMatchObject({ code: "unauthorized" });

  // An open feed does not hold up the stop.
  const updates = admin.updates()[Symbol.asyncIterator]();
  await updates.next();
  const { status, stderr } = await stop();
  await updates.return();

  const files = readdirSync(dir, { recursive: true })
    .map((name) => join(dir, name))
    .filter((path) => statSync(path).isFile());
  const everything = [stderr, ...files.map((path) => readFileSync(path, "latin1"))].join();

  expect(status).toBe(0);
  expect([token, made.stdout.trim()].filter((secret) => everything.includes(secret))).toEqual([]);
});

it.each([
  [{ bind: "0.0.0.0", env: { TROUPE_TOKEN: "short" } }, "could be guessed"],
  [{ env: { TROUPE_TOKEN: "two words" } }, "no spaces"],
  [{ port: 70_000 }, "--port"],
  [{ allowHost: ["https://example.com/"] }, "must be a name"],
  [{ tlsCert: "/cert.pem" }, "needs both"],
  [{ tlsCert: "/absent.pem", tlsKey: "/absent.pem" }, "cannot be read"],
  [{ tlsCert: "cert.pem", tlsKey: "key.pem" }, "agents could read it"],
])("a gateway does not start with %j", async (options, words) => {
  await expect(serve(options)).rejects.toThrow(words);
});

it("a gateway says so if its port is taken, or its token is weak", async () => {
  const { url, warnings } = await serve({ env: { TROUPE_TOKEN: "short" } });

  expect(warnings).toEqual([expect.stringContaining("could be guessed")]);
  await expect(serve({ port: Number(new URL(url).port) })).rejects.toThrow("is in use");
});

it.skipIf(!hasOpenssl)("a gateway speaks TLS (needs openssl)", async () => {
  const keys = folder();
  const options = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert -subj /CN=test";
  execFileSync("openssl", [...options.split(" "), "-addext", "subjectAltName=IP:127.0.0.1"], {
    cwd: keys,
    stdio: "ignore",
  });

  const [tlsCert, tlsKey] = ["cert", "key"].map((name) => join(keys, name));
  const { url, admin } = await serve({ tlsCert, tlsKey });
  const dispatcher = new Agent({ connect: { ca: readFileSync(tlsCert) } });
  const trusting = createClient({
    url,
    token: ADMIN,
    fetch: (address, init) => fetchWith(address, { ...init, dispatcher }),
  });
  onTestFinished(() => dispatcher.destroy());

  expect(await trusting.me()).toMatchObject({ name: "admin" });
  await expect(admin.me()).rejects.toThrow(/self.signed/);
  await expect(serve({ tlsCert, tlsKey: tlsCert })).rejects.toThrow("must be PEM");
});

it("the client builds for a browser, and brings only its parser along", async () => {
  const { metafile, outputFiles } = await build({
    entryPoints: ["dist/client.js"],
    bundle: true,
    platform: "browser",
    write: false,
    metafile: true,
  });
  const packages = Object.keys(metafile.inputs).flatMap((path) => /node_modules\/([^/]+)/.exec(path)?.[1] ?? []);

  expect([...new Set(packages)]).toEqual(["eventsource-parser"]);
  // The build has put some packages inside its own files.
  expect(outputFiles[0].contents.length).toBeLessThan(40_000);
});

describe.skipIf(!hasNats || !hasPostgres)("in a cluster (needs nats-server and PostgreSQL)", () => {
  it("a gateway that hosts nothing queues a start, follows it on a host, and passes on who approved", async () => {
    const { env } = await startServers("PostgreSQL", onTestFinished);
    const dir = project({ ...FILES, "replies.yaml": { replies: [{ turns: ["One two three"] }] } });
    const settings = { ...env, TROUPE_MODEL: "script/replies.yaml" };

    const { url } = await startGateway(dir, ["--no-actors"], { ...env, TROUPE_TOKEN: ADMIN }, onTestFinished);
    const { call, token, clientFor, subscribe } = doorsOf(url);
    const ann = await token("ann", "operator:support,raise", "approver:raise");

    const body = { type: "agent.start", to: "a", data: { agent: "support", task: "Hi" } };
    expect(await call("POST", "/api/commands", { token: ann, body })).toMatchObject({
      status: 202,
      body: { status: "queued" },
    });
    expect(await clientFor(ann).run("a").summary()).toMatchObject({ waiting: [{ kind: "host" }] });

    expect(await clientFor(ADMIN).vitals()).toMatchObject({ hosts: [], queues: [{ name: "agent", waiting: 1 }] });

    const feed = await subscribe("run=a", { token: ann });
    await feed.until("ready");

    // This start will be refused, and its id taken by a run that Ann may not see.
    await clientFor(ann).start({ id: "b", agent: "support", task: "Hi", model: "none/x" });
    const [leak, witness] = [await subscribe("run=b", { token: ann }), await subscribe("run=b")];
    for (const each of [leak, witness]) await each.until("ready");

    await startHost(dir, [], settings, onTestFinished);

    const frames = await feed.until();
    expect(frames.at(-2)).toMatchObject({ type: "agent.completed", data: { output: "One two three" } });
    expect("One two three".startsWith(textIn(frames))).toBe(true);

    const run = await clientFor(ann).start({ workflow: "raise" });
    await run.result();

    const admin = clientFor(ADMIN);
    expect([await admin.inbox(), await admin.runs({ text: "RAIS" })]).toMatchObject([
      [{ id: run.id }],
      [{ id: run.id }],
    ]);
    expect((await admin.trends("1h")).filter(({ completed }) => completed > 0)).toMatchObject([{ completed: 1 }]);
    await run.approve();

    await admin.start({ id: "b", agent: "payroll", task: "Secret" });
    expect(eventsIn(await witness.until())).not.toEqual([]);
    expect(eventsIn(await leak.until())).toEqual([]);

    const senders = (await collect(run.events())).flatMap(({ from }) => from ?? []);
    expect([...new Set(senders)]).toEqual(["ann"]);
  });
});
