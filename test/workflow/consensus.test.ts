import { describe, expect, it } from "vitest";
import type { ModelRequest } from "../../commands/model.ts";
import { taskOf } from "../support/scripted-model.ts";
import { say, stage } from "./stage.ts";

const YES = { json: { approve: true, severity: "none", confidence: "high", reason: "Fine." } };
const NO = { json: { approve: false, severity: "high", confidence: "high", reason: "Unsafe." } };

const files = Object.fromEntries(
  [..."abc"].map((name) => [`agents/${name}.yaml`, { instructions: name, tools: ["read_file", "shell"] }]),
);

describe("a debate step", () => {
  const debate = (more: object) => ({
    steps: {
      d: { debate: "Which way?", members: [..."abc"], ...more },
      next: say("{{ steps.d.output.result }}", { needs: "d" }),
    },
  });
  const opposedByC = (request: ModelRequest) => {
    if (!request.output) return taskOf(request).includes("Unsafe.") ? "Second idea" : "First idea";
    return request.agent === "c" ? NO : YES;
  };

  it("revises while somebody objects, and a majority carries it", async () => {
    const { finish, requests } = await stage(debate({}), { files, model: opposedByC });

    expect((await finish()).output).toMatchObject({ d: { approved: true, by: "vote" }, next: "Second idea" });
    expect(new Set(requests.flatMap(({ tools }) => tools.map(({ name }) => name)))).toEqual(new Set(["read_file"]));
  });

  it.each([
    [{ quorum: 3, retry: 2 }, "vote", /had 2 of the 3 votes/],
    [{ members: ["a", "b", { agent: "c", veto: true }] }, "veto", /"c" vetoed the proposal: Unsafe/],
  ])("with %j fails, and is not put again", async (more, errorCode, error) => {
    const { finish, dataOf } = await stage(debate(more), { files, model: opposedByC });

    expect(await finish()).toMatchObject({ status: "failed", errorCode, error: expect.stringMatching(error) });
    expect(await dataOf("debate.started")).toHaveLength(1);
  });

  it("seats one agent on several models, for as many rounds as it is given", async () => {
    const members = ["one", "two"].map((name) => ({ agent: "a", name, model: `script/${name}` }));
    const { finish, requests } = await stage(debate({ members, rounds: 1 }), { files, model: opposedByC });

    expect((await finish()).output).toMatchObject({ next: "First idea" });
    expect(requests.map(({ model }) => model).slice(0, 2)).toEqual(["script/one", "script/two"]);
  });
});

describe("an election", () => {
  const workflow = {
    steps: {
      lead: { debate: "Who leads?", members: [..."abc"], options: [..."abc"] },
      work: { agent: "{{ steps.lead.output.result }}", task: "Lead.", needs: "lead" },
    },
    output: "{{ steps.work.output }}",
  };
  const voting = (second: (agent: string) => string) => (request: ModelRequest) => {
    if (!request.output) return `${request.agent} leads`;
    return {
      json: {
        reason: "Because.",
        choice: taskOf(request).includes("last_ballots") ? second(request.agent) : request.agent,
      },
    };
  };

  it("is held again until an option has a quorum, and its winner can do the next step", async () => {
    const { finish } = await stage(workflow, { files, model: voting((agent) => (agent === "a" ? "a" : "b")) });
    expect((await finish()).output).toBe("b leads");
  });

  it("fails when the rounds run out, and counts no vote for what is not an option", async () => {
    const { finish } = await stage(workflow, { files, model: voting((agent) => (agent === "a" ? "a" : "parrot")) });
    expect((await finish()).error).toMatch(/No option had a lead and 2 votes: a had 1\.$/);
  });
});
