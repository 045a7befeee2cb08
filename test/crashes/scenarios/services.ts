// What happens round a run: its undo, its schedule, its breakers and its webhook.
import { expect } from "vitest";
import { isEnding } from "../../../events/run.ts";
import { agent, calls, worker } from "../model.ts";
import { call, completed, RUN, type Scenario, start } from "../scenario.ts";

const main = start("workflow", { workflow: "main" });
const doing = (tool: string, label: string) => ({ tool, input: { label } });

export const SERVICES: Scenario[] = [
  {
    name: "an undo",
    files: {
      "agents/clerk.yaml": agent("Clerk", { tools: ["pay"] }),
      "workflows/main.yaml": {
        steps: {
          ship: call("ship", "a"),
          work: { agent: "clerk", task: "Pay.", needs: "ship" },
          mail: call("mail", "c", { needs: "work" }),
        },
      },
    },
    roles: { Clerk: worker(calls("pay", "b")) },
    start: main,
    cues: [{ on: ({ stream, state }) => stream === RUN && isEnding(state), send: { type: "run.undo", to: RUN } }],
    runs: {
      ...completed({ ship: "a", work: "b", mail: "c" }),
      [`${RUN}-undo`]: {
        status: "completed",
        output: {
          undone: [doing("pay", "b"), doing("ship", "a")],
          left: [{ ...doing("mail", "c"), reason: "The tool mail has no way to undo a call." }],
        },
      },
    },
    deeds: ["a", "b", "c", "undo b", "undo a"],

    // A run that was cancelled is undone too, however far it had got.
    check({ runs, world }) {
      if (runs.some(({ id, status }) => id !== RUN && status === "cancelled")) return;

      const { deeds } = world.outside;
      const owed = deeds.filter((deed) => ["a", "b"].includes(deed)).map((deed) => `undo ${deed}`);
      expect(deeds.filter((deed) => deed.startsWith("undo"))).toEqual(owed.reverse());
    },
  },
  {
    name: "a schedule",
    files: { "workflows/tick.yaml": { schedule: "2,4 0 0 1 1 *", steps: { look: call("look", "a") } } },
    runs: {
      "tick-20300101T000002Z": { status: "completed", output: { look: "a" } },
      "tick-20300101T000004Z": { status: "completed", output: { look: "a" } },
    },
    check: ({ runs }) => expect(runs).toHaveLength(2),
  },
  {
    name: "a breaker that cools a tool, and probes it",
    files: {
      "workflows/main.yaml": {
        steps: { hang: call("hang", "a", { timeout: "2s", retry: { times: 5, wait: "1ms" } }) },
      },
    },
    start: main,
    runs: { [RUN]: { status: "failed", error: 'Step "hang" failed: It did not finish within 2s.' } },
  },
  {
    name: "a webhook",
    files: { "workflows/main.yaml": { steps: { ask: { approval: "Go?" }, refund: call("refund", "a") } } },
    hasWebhook: true,
    start: main,
    answer: () => ({ type: "run.approve", data: {} }),
    runs: completed({ ask: {}, refund: "a" }),
    deeds: ["a"],

    // It may hear of a wait twice, but then under the same id.
    check({ world, sent }) {
      const posts = [...new Set(world.posts)].map((body) => JSON.parse(body).wait.id);
      const answered = sent.flatMap(({ command }) => (command.data as { request?: string }).request ?? []);

      expect(posts).toEqual([...new Set(posts)]);
      expect(posts).toEqual(expect.arrayContaining(answered));
    },
  },
];
