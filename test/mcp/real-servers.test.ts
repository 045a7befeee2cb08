import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { NoAnswer } from "../../infra/toolsets/port.ts";
import { project } from "../support/folder.ts";
import { inTurn } from "../support/scripted-model.ts";
import { freePort } from "../support/servers/port.ts";
import { open } from "../support/troupe.ts";
import { connect, node, programOf } from "./support.ts";

const EVERYTHING = programOf("server-everything");

async function everythingOn(port: number) {
  const server = spawn(process.execPath, [EVERYTHING, "streamableHttp"], { env: { PORT: String(port) } });
  onTestFinished(() => void server.kill("SIGKILL"));

  server.stdout.resume();
  for await (const text of server.stderr.iterator({ destroyOnReturn: false })) if (/listening/.test(text)) break;
  return server;
}

async function expectUsefulResults(call: Awaited<ReturnType<typeof connect>>["call"]) {
  expect(await call("echo", { message: "héllo\n🎭" })).toBe("Echo: héllo\n🎭");
  expect(await call("get-structured-content", { location: "Chicago" })).toHaveProperty("temperature");
  expect(await call("get-tiny-image")).toMatch(/\n\[Left out: image, image\/png, \d+ bytes]\n/);
  expect(await call("get-resource-links", { count: 1 })).toMatch(/\[A link: .*demo:\/\//);
  await expect(call("get-sum", { a: "one" })).rejects.toThrow(/validation/i);
}

describe("the real server-everything", () => {
  test("works over stdio, with only its own environment", async () => {
    vi.stubEnv("ANTHROPIC_API_KEY", "not-for-servers");
    const { call, member } = await connect({ ...node(EVERYTHING, "stdio"), env: { MINE: 1 } });

    await expectUsefulResults(call);
    expect(await member("echo")).toMatchObject({ readOnly: true, input: { required: ["message"] } });

    const env = JSON.parse(String(await call("get-env")));
    expect(env).toMatchObject({ MINE: "1", PATH: process.env.PATH });
    expect(env).not.toHaveProperty("ANTHROPIC_API_KEY");
  });

  test("works over streamable HTTP, and again after it is killed in a call and restarted", async () => {
    const port = await freePort();
    const server = await everythingOn(port);
    const { call } = await connect({ type: "http", url: `http://127.0.0.1:${port}/mcp` });
    await expectUsefulResults(call);

    const long = call("trigger-long-running-operation", { duration: 600, steps: 1 }).catch((error) => error);
    await call("echo", { message: "after it" });
    server.kill("SIGKILL");
    await once(server, "exit");
    await everythingOn(port);

    expect(await long).toBeInstanceOf(NoAnswer);
    expect(await call("echo", { message: "again" })).toBe("Echo: again");
  });
});

describe("the real server-filesystem", () => {
  test("serves an agent, whose writes wait for approval and whose reads do not", async () => {
    const files = { ...node(programOf("server-filesystem"), "."), cwd: "shared", approval: "writes" };
    const dir = project({
      "troupe.yaml": { mcpServers: { files } },
      "agents/clerk.yaml": { instructions: "File things.", tools: ["mcp:files"] },
      "shared/in.txt": "the order",
      "shared/logo.png": Buffer.alloc(3000, 1),
    });
    const at = (name: string) => ({ path: join(dir, name) });

    const model = inTurn(
      {
        calls: [
          ["mcp:files.read_text_file", at("shared/in.txt")],
          ["mcp:files.read_media_file", at("shared/logo.png")],
          ["mcp:files.read_text_file", at("shared/missing.txt")],
        ],
      },
      { calls: [["mcp:files.write_file", { ...at("shared/out.txt"), content: "filed" }]] },
      "Done.",
    );
    const { troupe, requests } = await open(dir, { model });
    const run = await troupe.start({ agent: "clerk", task: "File the order." });

    expect((await run.result()).waiting).toMatchObject([{ kind: "approval", tool: "mcp:files.write_file" }]);
    await run.approve();
    expect((await run.result()).status).toBe("completed");
    await troupe.close();

    const shown = JSON.stringify(requests[1].messages.at(-1));
    expect(shown).toMatch(/the order.*Left out: image, image\/png, 3000 bytes.*ENOENT/);
    expect(shown).not.toContain("AQEBAQEB");
    expect(readFileSync(join(dir, "shared/out.txt"), "utf8")).toBe("filed");
  });
});
