// The built command and the makers' SDKs, against the loopback stand-in for their services.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { cli } from "../support/cli.ts";
import { folder, project } from "../support/folder.ts";
import { ANSWER, GOAL, goalModel, NOTES, SOURCES } from "../support/goal-model.ts";
import { type ModelServerOptions, startModelServer } from "../support/model-server/index.ts";

const KEY = "sk-the-right-key-0123456789";

async function serve(respond: ModelServerOptions["respond"]) {
  const server = await startModelServer({ key: KEY, respond });
  onTestFinished(() => server.close());
  return server;
}

describe.each(["anthropic", "gemini", "mistral", "openai"] as const)("on the %s wire format", (provider) => {
  it("a goal is planned, debated and done with real tools, with one key", async () => {
    const dir = folder(SOURCES);
    const server = await serve(goalModel());
    const { TROUPE_MODEL: _, ...env } = server.env(provider);

    const run = await cli(dir, ["run", GOAL, "--id", "r"], { ...env, TROUPE_LOG: "debug" });

    expect(server.rejections).toEqual([]);
    expect(run).toMatchObject({
      status: 0,
      stdout: `${ANSWER}\n`,
      stderr: expect.stringContaining("Approved by 3 votes to 0."),
    });
    expect(readFileSync(join(dir, "NOTES.md"), "utf8")).toBe(NOTES);
    expect((await cli(dir, ["show", "r", "--json"])).json().usage.cost).toBeGreaterThan(0);

    const stored = readdirSync(join(dir, ".troupe")).filter((name) => name.includes(".db"));
    expect(
      [run.stderr, ...stored.map((name) => readFileSync(join(dir, ".troupe", name), "latin1"))].join(),
    ).not.toContain(KEY);
  });

  it("a stream that is cut after its tool call runs nothing, and the turn is asked again", async () => {
    const dir = project({ "agents/a.yaml": { instructions: "Write.", tools: ["write_file"] } });
    const call = { tool: "write_file", input: { path: "cut.txt", content: "half" } };
    const server = await serve(() =>
      server.requests.length === 1 ? { text: "One two", calls: [call], cutAfter: -1 } : { text: "Fine." },
    );

    expect(await cli(dir, ["run", "--agent", "a", "Go"], server.env(provider))).toMatchObject({
      status: 0,
      stdout: "Fine.\n",
    });
    expect(server.requests[1].messages).toEqual(server.requests[0].messages);
    expect(existsSync(join(dir, "cut.txt"))).toBe(false);
  });

  it("a wrong key fails at once, and names the variable to check", async () => {
    const server = await serve(goalModel());
    const variable = `${provider.toUpperCase()}_API_KEY`;

    const { status, stderr } = await cli(folder(), ["run", GOAL], {
      ...server.env(provider),
      [variable]: "sk-a-wrong-key-9876543210",
    });

    expect([status, server.rejections]).toEqual([1, ["wrong key"]]);
    expect(stderr).toContain(`Check ${variable}.`);
    expect(stderr).not.toMatch(/sk-a-wrong|\n\s+at /);
  });
});

it("keeps a run whose key stops working half way, and finishes it on a better one", async () => {
  const dir = folder(SOURCES);
  const model = goalModel();
  const [revoked, working] = await Promise.all([
    serve((seen) => (seen.tools.length > 0 ? { status: 401 } : model(seen))),
    serve(model),
  ]);

  const stopped = await cli(dir, ["run", GOAL, "--id", "r"], revoked.env("anthropic"));
  expect(stopped).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/Check ANTHROPIC_API_KEY\.\nThe run is kept.*resume r\n$/),
  });
  expect(await cli(dir, ["resume", "r"])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("Set ANTHROPIC_API_KEY"),
  });

  expect(await cli(dir, ["resume", "r"], working.env("anthropic"))).toMatchObject({ status: 0, stdout: `${ANSWER}\n` });
  expect(working.requests[0].tools).toEqual(["list_files"]);
});
