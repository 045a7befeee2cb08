import { execFile, spawn } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { describe, expect, onTestFinished, test } from "vitest";
import { NoAnswer } from "../../infra/toolsets/port.ts";
import { McpServerSettings } from "../../services/project/toolsets/mcp.ts";
import { eventually } from "../support/eventually.ts";
import { folder, project } from "../support/folder.ts";
import { isAlive } from "../support/processes.ts";
import { open } from "../support/troupe.ts";
import { settle } from "../support/virtual-clock.ts";
import { connect, heard, node, pathOf, standIn } from "./support.ts";

const step = (tool: string) => ({ steps: { only: { tool } }, output: "{{ steps.only.output }}" });

describe("a stand-in MCP server over stdio", () => {
  test("that dies in mid-write leaves the outcome unknown, and is restarted for the next call", async () => {
    const dir = project({
      "troupe.yaml": { mcpServers: { till: standIn() } },
      "workflows/pay.yaml": step("mcp:till.die"),
      "workflows/ask.yaml": step("mcp:till.pid"),
    });
    const { troupe } = await open(dir);

    const paid = await (await troupe.start({ workflow: "pay" })).result();
    const asked = await (await troupe.start({ workflow: "ask" })).result();
    await troupe.close();

    expect(paid).toMatchObject({ status: "waiting", waiting: [{ kind: "unknown", tool: "mcp:till.die" }] });
    expect(asked).toMatchObject({ status: "completed", output: String(heard(dir, "start")[1].pid) });
    expect(heard(dir, "tools/call").map(({ params }) => params.name)).toEqual(["die", "pid"]);
    expect(isAlive(Number(asked.output))).toBe(false);
  });

  test("that cannot start explains itself by the end of its standard error, without the secret", async () => {
    const till = { ...standIn(), env: { TOKEN: "$" + "{TILL}" } };
    const files = { "troupe.yaml": { mcpServers: { till } }, ".env": "TILL=s3cret-value-123", broken: "" };
    const { troupe } = await open(project({ ...files, "workflows/ask.yaml": step("mcp:till.pid") }));

    const { message } = await troupe.start({ workflow: "ask" }).catch((error) => error);

    expect(message).toMatch(/mcp:till cannot be used: The server exited with status 3.*\[hidden secret] has expired/s);
    expect(message.length).toBeLessThan(2300);
  });

  test("is restarted after ever longer pauses while it keeps failing", async () => {
    const { toolset, clock, dir } = await connect(standIn(), folder({ broken: "" }));
    await expect(toolset.members()).rejects.toThrow("status 3");
    await expect(toolset.members()).rejects.toThrow("status 3");

    const third = expect(toolset.members()).rejects.toThrow("status 3");
    await settle();
    clock.step();
    await third;
    expect(clock.elapsed).toBe(1000);

    rmSync(join(dir, "broken"));
    const fourth = toolset.members();
    await settle();
    clock.step();

    expect(await fourth).not.toEqual([]);
    expect(clock.elapsed).toBe(3000);
  });

  test("that never greets is given up on, and ended", async () => {
    const { toolset, clock, dir } = await connect(standIn("mute"));
    const listing = expect(toolset.members()).rejects.toThrow("did not answer in 1m25s");

    await eventually(() => expect(heard(dir, "initialize")).toHaveLength(1));
    await clock.advance(85_000);
    await listing;
    await eventually(() => expect(isAlive(heard(dir, "start")[0].pid)).toBe(false));
  });

  test("has all its pages read, a malformed tool left out, and its list read again only when it changes", async () => {
    const { toolset, call, clock, warnings } = await connect(standIn());
    const before = await toolset.members();

    await clock.jump(61_000);
    expect(await toolset.members()).toBe(before);
    expect(before).toHaveLength(12);
    expect(warnings).toEqual(["a tool is left out, because its definition is malformed"]);

    await call("grow");
    expect(await call("grown")).toBe("new");
  });

  test("whose pages never end is refused", async () => {
    const { toolset } = await connect(standIn("endless"));
    await expect(toolset.members()).rejects.toThrow("over the limit of 2,000 tools, 200 pages");
  });

  test("gets the key and a cancellation, and is kept if it still answers", async () => {
    const { call, dir } = await connect(standIn());
    const stop = new AbortController();
    const hanging = call("hang", {}, stop.signal);

    const [{ id, params }] = await eventually(() => [heard(dir, "tools/call")[0] ?? expect.fail()]);
    stop.abort();

    await expect(hanging).rejects.toBeInstanceOf(NoAnswer);
    expect(await call("pid")).toBe(String(heard(dir, "start")[0].pid));
    expect(params._meta).toEqual({ "troupe/idempotencyKey": "key-1" });
    expect(heard(dir, "notifications/cancelled")).toMatchObject([{ params: { requestId: id } }]);
  });

  test("that freezes fails a read at its timeout, and is replaced before the next call", async () => {
    const till = { ...standIn(), timeout: "5m", tools: { freeze: { readOnly: true } } };
    const dir = project({
      "troupe.yaml": { mcpServers: { till } },
      "workflows/look.yaml": step("mcp:till.freeze"),
      "workflows/ask.yaml": step("mcp:till.pid"),
    });
    const { troupe, clock } = await open(dir);

    const looking = await troupe.start({ workflow: "look" });
    await eventually(() => expect(heard(dir, "tools/call")).toHaveLength(1));
    await clock.jump(300_000);
    expect((await looking.result()).error).toContain("did not finish within 5m");

    const asking = troupe.start({ workflow: "ask" });
    await clock.advance(11_000);
    const { output } = await (await asking).result();
    await troupe.close();

    const [frozen, fresh] = heard(dir, "start");
    expect([isAlive(frozen.pid), output]).toEqual([false, String(fresh.pid)]);
  });

  test.each([false, true])("that answers with 100 MB fails that call alone (id last: %s)", async (isIdLast) => {
    const { call } = await connect(standIn());
    const other = call("hang");

    await expect(call("flood", { isIdLast })).rejects.toThrow("more than the limit of 16 MiB");
    await call("release");
    expect(await other).toBe("released");
  });

  test.each([
    ["garble", "not valid MCP"],
    ["print", "more than the limit of 16 MiB"],
  ])("that spoils an answer ends that call at once, and is kept: %s", async (name, cause) => {
    const { call, dir } = await connect(standIn());

    await expect(call(name)).rejects.toThrow(cause);
    expect(await call("pid")).toBe(String(heard(dir, "start")[0].pid));
  });

  test("may print what is not MCP, and 100 MB of errors", async () => {
    const { call, warnings } = await connect(standIn());

    expect(await call("babble")).toBe("done");
    expect(warnings.filter((text) => text.includes("not MCP"))).toHaveLength(1);
  });

  test("that answers with an error has failed for certain", async () => {
    const error = await (await connect(standIn())).call("refuse").catch((thrown) => thrown);

    expect(error.message).toContain("no such account");
    expect(error).not.toBeInstanceOf(NoAnswer);
  });

  test("that has gone unnoticed does not cost the next write", async () => {
    const { call, member } = await connect(standIn());
    const first = Number(await call("pid"));
    const pid = await member("pid");

    // No turn of the loop passes, so the exit is not heard of before the request is written.
    process.kill(first, "SIGKILL");
    while (process.platform === "linux" && isAlive(first));
    if (process.platform !== "linux") await eventually(() => expect(isAlive(first)).toBe(false));

    expect(await pid.run({}, { key: "k", signal: new AbortController().signal })).not.toBe(String(first));
  });
});

describe("the process that started a server", () => {
  const script = (last: string) => `
    const { createTroupe } = await import(${JSON.stringify(pathOf("../../dist/index.js"))});
    const run = await (await createTroupe()).start({ workflow: "ask" });
    console.log((await run.result()).output);
    ${last}`;

  const files = (till: object) => ({
    "troupe.yaml": { mcpServers: { till } },
    "workflows/ask.yaml": step("mcp:till.pid"),
  });

  test("ends when it is idle, even without a close", async () => {
    const { command, args } = node("--input-type=module", "-e", script(""));
    const { stdout } = await promisify(execFile)(command, args, { cwd: project(files(standIn())), env: {} });

    expect(Number(stdout)).toBeGreaterThan(0);
    await eventually(() => expect(isAlive(Number(stdout))).toBe(false));
  });

  test("takes a stubborn server behind a wrapper with it when it is killed", async () => {
    const till = {
      command: "/bin/sh",
      args: ["-c", '"$@"; true', "sh", process.execPath, ...standIn("stubborn").args],
    };
    const dir = project(files(till));
    const { command, args } = node("--input-type=module", "-e", script("setInterval(() => {}, 1000);"));
    const child = spawn(command, args, { cwd: dir, env: {}, stdio: "ignore" });
    onTestFinished(() => void child.kill("SIGKILL"));

    await eventually(() => expect(heard(dir, "tools/call")).toHaveLength(1));
    const [{ pid }] = heard(dir, "start");
    expect(isAlive(pid)).toBe(true);

    child.kill("SIGKILL");
    await eventually(() => expect(isAlive(pid)).toBe(false));
  });
});

describe("the settings of a server", () => {
  test("are taken as other tools write them", () => {
    const local = { type: "stdio", command: "x", args: [80], env: { ON: true }, disabled: false, autoApprove: ["get"] };

    expect(McpServerSettings.parse(local)).toMatchObject({
      args: ["80"],
      env: { ON: "true" },
      approval: true,
      tools: { get: { approval: false } },
    });
    expect(McpServerSettings.parse({ serverUrl: "http://127.0.0.1/mcp", env: {} }).url).toBe("http://127.0.0.1/mcp");
  });

  test.each([
    [{}, 'either \\"command\\" or \\"url\\"'],
    [{ type: "sse", url: "http://127.0.0.1/sse" }, "sse is not supported"],
    [{ type: "http", command: "x" }, "for its type"],
    [{ command: "no-such-server --stdio" }, 'Put its arguments under "args"'],
    [{ command: "node", cwd: "gone" }, '"cwd" is not a folder'],
    [{ url: "http://me:pw@127.0.0.1/" }, "holds a user or a password"],
    [{ url: "http://127.0.0.1/", headers: { A: "b\r\nC: d" } }, 'header "A" has a character'],
  ])("are refused with the cause: %j", async (settings, cause) => {
    await expect(connect(settings).then(({ toolset }) => toolset.members())).rejects.toThrow(cause);
  });

  test("can turn it off", async () => {
    const { toolset, dir } = await connect({ ...standIn(), disabled: true });
    expect([await toolset.members(), heard(dir, "start")]).toEqual([[], []]);
  });
});
