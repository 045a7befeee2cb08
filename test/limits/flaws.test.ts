// A value may have millions of flaws, and to find each would hold up the whole process.
import { expect, it, vi } from "vitest";
import { z } from "zod";
import { parsed } from "../../commands/validation.ts";
import { createMachine, defineActor } from "../../services/system/index.ts";
import { project } from "../support/folder.ts";
import { open } from "../support/troupe.ts";

const MANY = 200_000;
const many = (item: unknown) => Array(MANY).fill(item);

async function listTaker(list: z.ZodType) {
  const actor = defineActor({
    kind: "shelf",
    commands: { "shelf.fill": z.object({ list }) },
    events: {},
    machine: createMachine({}),
  }).with({ decide: () => [] });

  const { troupe } = await open(project(), { plugins: [actor] });
  return (given: unknown) => troupe.send({ type: "shelf.fill", to: "s", data: { list: given } });
}

it.each([
  ["a list", (item: z.ZodType) => z.array(item), many(0)],
  ["a list that is one of two choices", (item: z.ZodType) => z.union([z.string(), z.array(item)]), many(0)],
  ["a list of objects", (item: z.ZodType) => z.array(z.object({ item })), many({ item: 0 })],
])("refuses a long command at the first item of the wrong type in %s", async (_name, listOf, given) => {
  const look = vi.fn((item) => item);
  const fill = await listTaker(listOf(z.preprocess(look, z.string())));

  await expect(fill(given)).rejects.toMatchObject({ code: "invalid", message: expect.stringContaining('"list') });
  expect(look).toHaveBeenCalledOnce();
});

it("refuses a command with more flaws in one item than zod can gather", async () => {
  const fill = await listTaker(z.array(z.array(z.string().min(1))));

  await expect(fill([many("")])).rejects.toMatchObject({
    code: "invalid",
    message: "shelf.fill: the value: too many flaws to list.",
  });
});

it("names the first flaw of a large value wherever it is, and several of a small one", () => {
  const Words = z.array(z.string());

  expect(() => parsed(Words, [...many("a"), 0, 0], "words")).toThrow(/^words: "200000": [^.]+\.$/);
  expect(() => parsed(Words, ["a", 0, 0], "words")).toThrow(/^words: "1": .+ "2": /);
  expect(parsed(Words, many("a"), "words")).toHaveLength(MANY);
});
