import { readdirSync } from "node:fs";
import { beforeAll, expect, it } from "vitest";
import { collect } from "../support/troupe.ts";
import { PARTS } from "./parts/all.ts";
import { failureLine, type Result } from "./result.ts";
import { resultsOf } from "./simulator.ts";
import { Summary } from "./summary.ts";
import { FAULTS } from "./weather.ts";

const SEEDS = 300;
const KINDS = readdirSync("actors", { recursive: true }).flatMap(
  (path) => /^(\w+)\/actor\.ts$/.exec(String(path))?.[1] ?? [],
);

const summary = new Summary();
let results: Result[];

const missingOf = (names: string[]) => names.filter((name) => !summary.counts[name]);

beforeAll(async () => {
  results = await collect(resultsOf([1, SEEDS]));
  for (const result of results) summary.add(result);
}, 300_000);

it("keeps every promise under the faults of each seed", () => {
  expect(summary.failures.map(failureLine)).toEqual([]);
  expect(summary.seeds).toBe(SEEDS);
});

it("has commits of every kind of actor that Troupe defines, and of a user's own", () => {
  expect(KINDS).toContain("agent");
  expect(missingOf([...KINDS, "counter", "errand"].map((kind) => `kind ${kind}`))).toEqual([]);
});

it("draws every part of the workload, and every fault", () => {
  expect(missingOf([...PARTS.map(({ name }) => `part ${name}`), ...FAULTS])).toEqual([]);
});

it("reaches the hard cases", () => {
  expect(missingOf(["conflicts", "unknown outcomes", "cancels", "budgets reached", "erasures"])).toEqual([]);
  expect(summary.counts.takeovers).toBeGreaterThan(SEEDS / 2);
});

it("has a live state to compare with the replay of most commits", () => {
  expect(summary.counts["states compared"]).toBeGreaterThan(summary.counts.commits / 2);
});

it("gives each seed a history of its own, and the same one in a fresh process", async () => {
  const prints = results.map(({ print }) => print);
  const again = await collect(resultsOf([SEEDS - 9, SEEDS]));

  expect(new Set(prints).size).toBe(SEEDS);
  expect(again.map(({ print }) => print)).toEqual(prints.slice(-10));
});
