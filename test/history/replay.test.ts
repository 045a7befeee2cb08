import { describe, expect, it } from "vitest";
import { write } from "../support/folder.ts";
import { collect } from "../support/troupe.ts";
import { FILES, recorded, STARTS, stage } from "./stage.ts";

const KINDS = Object.keys(STARTS) as (keyof typeof STARTS)[];

describe("a replay", () => {
  it("gives the run's own events, and at each reply the very request that the model was sent", async () => {
    const { troupe, run, events, requests } = await recorded("goal");
    const recording = await troupe.recording(run.id);
    const frames = [...recording.frames()];
    expect(frames).toMatchObject(events);

    const seen = frames.filter(({ type }) => type === "agent.replied").map(({ n }) => recording.at(n).request);
    expect(seen).toHaveLength(requests.length);
    for (const { conversation: _, ...request } of requests) expect(seen).toContainEqual(request);
  });

  it("says how its events are numbered", async () => {
    const { troupe, run, events } = await recorded("agent");
    const recording = await troupe.recording(run.id);

    expect(() => recording.at(999)).toThrow(`numbered 1 to ${events.length}`);
  });
});

describe("a check", () => {
  async function checkWith(kind: keyof typeof STARTS, files: object) {
    const { dir, crash } = await recorded(kind);
    await crash();
    write(dir, files);

    const later = await stage({}, {}, dir);
    const { divergence } = await later.troupe.checkReplay("r");
    expect([later.requests, later.pay.mock.calls]).toEqual([[], []]);
    return divergence;
  }

  const withSteps = (steps: object) => ({
    "workflows/w.yaml": { steps: { ...FILES["workflows/w.yaml"].steps, ...steps } },
  });

  it.each(KINDS)("passes an unchanged %s", async (kind) => {
    expect(await checkWith(kind, {})).toBeNull();
  });

  it("names the step whose prompt has changed", async () => {
    expect(await checkWith("goal", { "prompts/critic.md": "---\nextends: critic\n---\nBe harsh." })).toMatchObject({
      run: expect.stringMatching(/^r\/debate-1\/.*critic/),
      field: "instructions",
      today: expect.stringContaining("Be harsh."),
    });
  });

  it.each([
    [
      "an argument",
      { pay: { tool: "pay", needs: ["look"], with: { cents: 901 } } },
      { field: "input.cents", today: 901 },
    ],
    [
      "a condition",
      { pay: { tool: "pay", needs: ["look"], if: "false" } },
      { today: expect.stringContaining("skipped") },
    ],
    [
      "a task",
      { tell: { agent: "clerk", needs: ["pay"], task: "Ring them." } },
      { run: "r/tell", today: "Ring them." },
    ],
    ["a new step", { more: { tool: "look", needs: ["tell"] } }, { today: expect.stringContaining("more") }],
    ["a tool that has gone", { pay: { tool: "gone" } }, { n: 1, reason: expect.stringContaining("gone") }],
  ])("finds %s", async (_what, steps, found) => {
    expect(await checkWith("workflow", withSteps(steps))).toMatchObject(found);
  });

  it("finds a limit that would now end the run", async () => {
    const files = { "agents/clerk.yaml": { ...FILES["agents/clerk.yaml"], limits: { turns: 1 } } };
    expect(await checkWith("agent", files)).toMatchObject({ today: expect.stringContaining("agent.failed") });
  });
});

describe("an export", () => {
  const linesOf = async (kind: keyof typeof STARTS, options = {}) => {
    const { troupe, run, summary } = await recorded(kind);
    return { lines: [...(await troupe.recording(run.id)).export(options)], summary };
  };

  it("is checked and imported in a folder that has only the definitions", async () => {
    const { lines, summary } = await linesOf("goal");
    const { troupe } = await stage();
    const recording = await troupe.readRecording(lines);

    expect(await recording.check()).toEqual({ divergence: null, unchecked: 0 });
    expect(await (await troupe.import(recording)).summary()).toEqual(summary);
  });

  it("loses personal data when it is redacted, and still passes", async () => {
    const { lines } = await linesOf("agent", { redact: true });

    expect(lines.join()).not.toContain("ann@example.com");
    expect(await (await (await stage()).troupe.readRecording(lines)).check()).toEqual({
      divergence: null,
      unchecked: 0,
    });
  });

  it("is refused with a line's number if it is cut off anywhere, lacks a line, or is foreign", async () => {
    const { lines } = await linesOf("agent");
    const { troupe } = await stage();
    const read = (some: string[]) => troupe.readRecording(some, "a.jsonl");

    for (let kept = 1; kept < lines.length; kept++) {
      await expect(read(lines.slice(0, kept))).rejects.toThrow(`a.jsonl:${kept}: `);
      await expect(read([...lines.slice(0, kept), lines[kept].slice(0, -2)])).rejects.toThrow(`a.jsonl:${kept + 1}: `);
      await expect(read(lines.toSpliced(kept, 1))).rejects.toThrow(/^a\.jsonl:\d+: /);
    }
    await expect(read(['{"role":"user"}'])).rejects.toThrow("a.jsonl:1: this is not a run");
  });
});

it("a check of all runs passes over what was forgotten", async () => {
  const { troupe } = await recorded("goal");
  await (await troupe.start({ id: "kept", ...STARTS.agent })).result();
  await troupe.forget("r");

  expect(await collect(troupe.checkReplays())).toEqual([
    { id: "kept", divergence: null, unchecked: 0, quarantines: [] },
  ]);
});

it("why gives the sender, the replies, the calls and the lessons behind a result", async () => {
  const { troupe } = await recorded("goal");
  const second = await troupe.start(STARTS.goal);
  await second.result();

  expect((await troupe.recording(second.id)).why()).toEqual(
    expect.arrayContaining(
      [
        { kind: "command", type: "orchestrator.start", from: "library", text: "Refund order 9" },
        { kind: "memory", sort: "lesson", text: "Pay promptly." },
        { kind: "tool", tool: "pay", input: { cents: 5 } },
        { kind: "model", text: "All done." },
      ].map((link) => expect.objectContaining(link)),
    ),
  );
});
