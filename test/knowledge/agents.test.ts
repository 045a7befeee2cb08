import { describe, expect, it } from "vitest";
import { inTurn } from "../support/scripted-model.ts";
import { history } from "../support/troupe.ts";
import { DOCS, stage } from "./stage.ts";

async function ask(input: object, agent: object = { knowledge: "kb" }) {
  const model = inTurn({ calls: [["search_knowledge", input]] }, "On Tuesdays.");
  const system = await stage({ ...DOCS, "agents/a.yaml": { instructions: "Help.", ...agent } }, { model });

  await system.base.add("docs");
  await system.troupe.knowledge("payroll").add({ source: "pay.txt", text: "Parcels pay well." });

  const run = await system.troupe.start({ id: "r", agent: "a", task: "When?" });
  const summary = await run.result();
  const result = (await history(run)).find(({ type }) => /^agent\.tool\.(completed|failed)$/.test(type))?.data;
  return { ...system, summary, result };
}

describe("an agent with knowledge", () => {
  it("is told to cite, and finds passages in its own bases alone", async () => {
    const { result, requests } = await ask({ query: "parcels" });

    expect(requests[0].instructions).toContain("citation");
    expect(result?.output).toMatchObject({ passages: [{ base: "kb", citation: "docs/shipping.txt:1" }] });
  });

  it("cannot search a base that it was not granted", async () => {
    const { result } = await ask({ query: "parcels", base: "payroll" });
    expect(result?.error).toMatchObject({ message: expect.stringContaining('no knowledge base "payroll"') });
  });

  it("goes on without a base that has not been made, and says so", async () => {
    const { summary } = await ask({ query: "parcels" }, { knowledge: "absent" });
    expect(summary).toMatchObject({ status: "completed", warnings: [expect.stringContaining("absent")] });
  });

  it("searches the bases that are there, and warns of one that is not", async () => {
    const { result, summary } = await ask({ query: "parcels" }, { knowledge: ["kbb", "kb"] });

    expect(result).toMatchObject({ output: { passages: [{ source: "docs/shipping.txt" }] } });
    expect(summary.warnings).toContainEqual(expect.stringContaining('no knowledge base "kbb"'));
  });

  it("is listed as a reader of what it was given, and of nothing else", async () => {
    const { base } = await ask({ query: "parcels" });

    expect(await base.usedBy("./docs/shipping.txt")).toMatchObject([{ root: "r", run: "r" }]);
    expect(await base.usedBy("docs/refunds.md")).toEqual([]);
  });
});

it("an agent with no knowledge cannot be given the tool", async () => {
  await expect(ask({ query: "parcels" }, { tools: "search_knowledge" })).rejects.toThrow('needs "knowledge"');
});

it("a workflow searches with no model", async () => {
  const steps = { find: { tool: "search_knowledge", with: { base: "kb", query: "vouchers" } } };
  const { base, troupe } = await stage({
    ...DOCS,
    "workflows/w.yaml": { steps, output: "{{ steps.find.output.passages[0].source }}" },
  });
  await base.add("docs");

  expect((await (await troupe.start({ id: "w", workflow: "w" })).result()).output).toBe("docs/refunds.md");
  expect(await base.usedBy("docs/refunds.md")).toMatchObject([{ root: "w" }]);
});
