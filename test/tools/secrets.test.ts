import { describe, expect, it, vi } from "vitest";
import { z } from "zod";
import { defineTool } from "../../services/tools/define.ts";
import { project } from "../support/folder.ts";
import { inTurn } from "../support/scripted-model.ts";
import { filesHolding } from "../support/traces.ts";
import { history, open, tool } from "../support/troupe.ts";

/** Neither its name nor its shape says that it is a secret. */
const PHRASE = "plainwords";

async function called(dotenv: string, run: (secrets: object) => unknown, env = {}) {
  const bank = defineTool({
    name: "bank",
    description: "Ask the bank",
    input: z.object({}),
    secrets: ["BANK", "PIN"],
    run: (_input, { secrets }) => run(secrets),
  });
  const dir = project({
    "troupe.yaml": { allow: ["env"], sandbox: "off" },
    ".env": dotenv,
    "agents/a.yaml": { instructions: "Ask.", tools: ["bank", "gossip", "shell"] },
  });

  const { troupe, requests } = await open(dir, {
    env: { TROUPE_MODEL: "script/test", PATH: process.env.PATH, ...env },
    plugins: [bank, tool("gossip", { run: (_input, { secrets }) => ({ secrets, heard: PHRASE }) })],
    model: inTurn({ calls: [["bank"]] }, { calls: [["gossip"]] }, { calls: [["shell", { command: "env" }]] }, "Done."),
  });
  const started = await troupe.start({ agent: "a", task: "Ask." });
  await started.result();

  const results = (await history(started)).filter(({ type }) => /^agent\.tool\.(completed|failed)/.test(type));
  return { dir, requests, results: results.map(({ data }) => data.output ?? data.error) };
}

describe("a tool's secrets", () => {
  it("reach that tool alone, from .env or the environment, and neither the model nor the log", async () => {
    const run = vi.fn((secrets) => secrets);
    const { dir, requests, results } = await called(`BANK=${PHRASE}\nOTHER=thing`, run, { PIN: "4821" });

    expect(run).toHaveBeenCalledWith({ BANK: PHRASE, PIN: "4821" });
    expect(results.slice(0, 2)).toEqual([
      { BANK: "[hidden secret]", PIN: "[hidden secret]" },
      { secrets: {}, heard: "[hidden secret]" },
    ]);
    expect(JSON.stringify(results[2])).toContain("PATH=");
    expect(JSON.stringify(results[2])).not.toContain("PIN=");
    expect(JSON.stringify(requests)).not.toContain(PHRASE);
    expect(filesHolding(dir, PHRASE)).toEqual([".env"]);
  });

  it("are hidden in what it throws", async () => {
    const { results } = await called(`BANK=${PHRASE}\nPIN=4821`, () => Promise.reject(new Error("4821 is wrong")));
    expect(results[0]).toMatchObject({ message: "[hidden secret] is wrong" });
  });

  it("must all be set, or it is not run", async () => {
    const run = vi.fn();
    const { results } = await called(`BANK=${PHRASE}\nPIN=`, run);

    expect(results[0]).toMatchObject({ message: expect.stringMatching(/bank needs PIN\. .*\.env/) });
    expect(run).not.toHaveBeenCalled();
  });

  it("are given as names", () => {
    expect(() => tool("bank", { secrets: ["sk-a-value"] })).toThrow("must be a variable's name");
  });
});
