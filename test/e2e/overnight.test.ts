// The built command, with the real SDKs, against the strict stand-in.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { createTroupe } from "../../services/system/index.ts";
import { Random } from "../simulation/random.ts";
import { cli, launch } from "../support/cli.ts";
import { project } from "../support/folder.ts";
import { type Answer, type Provider, type Seen, startModelServer } from "../support/model-server/index.ts";
import { tool } from "../support/troupe.ts";

const MODELS = {
  anthropic: "anthropic/claude-sonnet-5-5",
  gemini: "gemini/gemini-3.8-flash",
  mistral: "mistral/mistral-large-latest",
  openai: "openai/gpt-5",
};
const FORMATS = Object.keys(MODELS) as Provider[];
const turnOf = ({ messages }: Seen) => messages.filter(({ role }) => role === "tool").length;

async function serve(options: Parameters<typeof startModelServer>[0]) {
  const server = await startModelServer(options);
  onTestFinished(server.close);
  return { server, env: Object.assign({}, ...FORMATS.map(server.env), { TROUPE_MODEL: "" }) as Record<string, string> };
}

async function runAgent(files: object, env: Record<string, string>, output: () => unknown = () => "paid") {
  const calls: unknown[] = [];
  const pay = tool("bank.pay", { run: (input) => calls.push(input.n) && output() });
  const agent = { instructions: "Pay.", tools: ["bank.pay"], thinking: "low", limits: { turns: 99 } };

  const troupe = await createTroupe({ dir: project({ "agents/a.yaml": agent, ...files }), env, plugins: [pay] });
  onTestFinished(() => troupe.close());
  return { calls, ...(await (await troupe.start({ agent: "a", task: "Pay." })).result()) };
}

const paying = (seen: Seen, turn: number): Answer => ({
  thinking: "Hm.",
  text: "Paying.",
  calls: [1, 2].map((n) => ({ tool: seen.tools[0], input: { n: 2 * turn + n } })),
});

describe("a conversation with parallel calls and thinking", () => {
  const pairs = FORMATS.flatMap((from) => FORMATS.filter((to) => to !== from).map((to) => [from, to]));

  it.each(pairs)("fails over from %s to %s in the middle of a stream, and runs no tool again", async (from, to) => {
    const { server, env } = await serve({
      respond(seen) {
        const turn = turnOf(seen);
        if (seen.format === from && turn >= 2) return { ...paying(seen, 9), cutAfter: 2, cutBy: "reset" };
        return turn < 4 ? paying(seen, turn) : { text: "Done." };
      },
    });

    const { output, calls } = await runAgent({ "troupe.yaml": { model: [MODELS[from], MODELS[to]] } }, env);

    expect([output, calls, server.rejections]).toEqual(["Done.", [1, 2, 3, 4, 5, 6, 7, 8], []]);
    expect(server.requests.slice(0, 4).map(({ format }) => format)).toEqual([from, from, from, to]);
  });

  it("leaves a stream that has stalled", async () => {
    const { server, env } = await serve({
      respond: ({ format }) => ({ text: format, ...(format === "anthropic" && { cutAfter: 2, cutBy: "silence" }) }),
    });
    const settings = { model: [MODELS.anthropic, MODELS.openai], providers: { anthropic: { stall: "50ms" } } };

    expect([(await runAgent({ "troupe.yaml": settings }, env)).output, server.requests.length]).toEqual(["openai", 2]);
  });

  it.each(FORMATS)("is paged and compacted in a way that %s accepts", async (format) => {
    let turns = 0;
    const { server, env } = await serve({
      window: 8000,
      respond: (seen) => (seen.tools.length === 0 || turns === 30 ? { text: "Done." } : paying(seen, turns++)),
    });
    const settings = { model: MODELS[format], models: { [MODELS[format]]: { window: 8000 } } };

    const { output, calls } = await runAgent({ "troupe.yaml": settings }, env, () =>
      "word ".repeat(turns % 7 === 3 ? 9000 : 100),
    );

    expect([output, calls.length, server.rejections]).toEqual(["Done.", 60, []]);
    expect(server.requests.filter(({ tools }) => tools.length === 0).length).toBeGreaterThan(1);
  });
});

describe("troupe run", () => {
  it("never lets 50 agents spend more than $1, however it is killed", { timeout: 120_000 }, async () => {
    const random = new Random(4);
    let onRequest = () => {};

    const { server, env } = await serve({
      respond({ maxTokens }) {
        onRequest();
        // It writes all that it may, or nearly.
        return { calls: [{ tool: "list_files" }], usage: { input: 800, output: maxTokens - random.below(100) } };
      },
    });
    const steps = Object.fromEntries(Array.from({ length: 50 }, (_, n) => [`s${n}`, { agent: "a", task: "Look." }]));
    const dir = project({
      "troupe.yaml": { model: MODELS.anthropic },
      "agents/a.yaml": { instructions: "Look.", tools: ["list_files"], max_tokens: 300 },
      "workflows/w.yaml": { concurrency: 50, steps },
    });

    let [kills, last] = [0, undefined];
    for (
      let args = ["run", "--workflow", "w", "--id", "r", "--max-cost", "1"];
      last?.status !== 3;
      args = ["resume", "r"]
    ) {
      const { child, ended } = launch(dir, [...args, "--json"], env);
      let left = 1 + random.below(40);
      onRequest = () => --left === 0 && child.kill("SIGKILL");

      last = await ended;
      if (last.signal) kills++;
      else expect([last.status, last.stderr]).toEqual([3, expect.stringContaining("troupe resume r --max-cost 2")]);
    }

    const billed = server.usage.reduce((sum, { input, output }) => sum + (input * 2.5 + output * 10) / 1e6, 0);
    expect(kills).toBeGreaterThan(1);
    expect(billed).toBeLessThanOrEqual(1);
    expect(last.json().waiting).toMatchObject([{ kind: "budget", maxCost: 1, counted: expect.closeTo(1, 1) }]);
  });

  it("has money left for the stand-by when a service gives up at the start of its reply", async () => {
    const { env } = await serve({
      respond: ({ format }) => ({ text: "Done.", ...(format === "anthropic" && { cutAfter: 1, cutBy: "error" }) }),
    });
    const dir = project({
      "troupe.yaml": { model: [MODELS.anthropic, MODELS.openai] },
      "agents/a.yaml": { instructions: "Help." },
    });

    expect(await cli(dir, ["run", "--agent", "a", "Go.", "--max-cost", "0.15"], env)).toMatchObject({ status: 0 });
  });

  it("shows the cap at the start, and goes on when it is raised", async () => {
    const { env } = await serve({ respond: () => ({ text: "Done." }) });
    const dir = project({ "troupe.yaml": { model: MODELS.openai }, "agents/a.yaml": { instructions: "Help." } });

    expect((await cli(dir, ["run", "--agent", "a", "Go."], env)).stderr).toMatch(/^Spending is capped at \$5\.00\./);
    expect(await cli(dir, ["run", "--agent", "a", "Go.", "--id", "r", "--max-cost", "0.001"], env)).toMatchObject({
      status: 3,
    });
    expect(await cli(dir, ["resume", "r", "--max-cost", "$1"], env)).toMatchObject({ status: 0, stdout: "Done.\n" });
  });

  it("shows an agent an image, whatever its file is called", async () => {
    const { server, env } = await serve({ respond: () => ({ text: "A dot." }) });
    const png = Buffer.from("89504e470d0a1a0a0000000d49484452", "hex");
    const dir = project({
      "troupe.yaml": { model: ["ollama/blind", MODELS.anthropic], models: { "ollama/blind": { images: false } } },
      "agents/a.yaml": { instructions: "Look." },
      "dot.jpg": png,
    });

    expect(
      await cli(dir, ["run", "--agent", "a", "What?", "--image", "dot.jpg"], {
        ...env,
        OLLAMA_HOST: `${server.url}/openai`,
      }),
    ).toMatchObject({ status: 0 });
    expect(server.requests).toMatchObject([{ format: "anthropic", messages: [{ images: [{ type: "image/png" }] }] }]);
    expect(await cli(dir, ["run", "--agent", "a", "What?", "--image", "troupe.yaml"], env)).toMatchObject({
      status: 2,
    });
  });

  it("lets a local model with no key and no tool calls use a tool", async () => {
    const replies = [
      { calls: [{ tool: "write_file", input: { path: "out", content: "hi" } }] },
      { calls: [], answer: "Done." },
    ];
    const { server } = await serve({ respond: () => ({ text: JSON.stringify(replies.shift()) }) });
    const dir = project({
      "troupe.yaml": { model: "ollama/tiny", models: { "ollama/tiny": { window: 8192, tools: false } } },
      "agents/a.yaml": { instructions: "Write.", tools: ["write_file"] },
    });

    const { output, usage } = (
      await cli(dir, ["run", "--agent", "a", "Go.", "--json"], { OLLAMA_HOST: `${server.url}/openai` })
    ).json();

    expect([output, usage.cost, existsSync(join(dir, "out")) && readFileSync(join(dir, "out"), "utf8")]).toEqual([
      "Done.",
      0,
      "hi",
    ]);
    expect(server.requests[0]).toMatchObject({ tools: [], schema: expect.anything(), maxTokens: 2048 });
  });
});
