import { taskOf } from "../../support/scripted-model.ts";
import { agent, calls, planners, worker } from "../model.ts";
import { call, completed, RUN, type Scenario, say, start, when } from "../scenario.ts";

const main = start("workflow", { workflow: "main" });
const approve = () => ({ type: "run.approve", data: {} });

export const WORKFLOWS: Scenario[] = [
  {
    name: "approvals that are edited",
    files: {
      "workflows/main.yaml": {
        steps: {
          ask: { approval: "Pay?", with: { label: "ten" }, timeout: "1m" },
          pay: call("pay", "{{ steps.ask.output.label }}", { needs: "ask" }),
          refund: call("refund", "all"),
        },
      },
    },
    start: main,
    answer: (wait) => ({
      type: "run.approve",
      data: { edit: { label: "tool" in wait && wait.tool ? "half" : "five" } },
    }),
    runs: completed({ ask: { label: "five" }, pay: "five", refund: "half" }),
    deeds: ["five", "half"],
  },
  {
    name: "an approval that expires",
    files: {
      "workflows/main.yaml": {
        steps: {
          ask: { approval: "Pay?", timeout: "3s" },
          pay: call("pay", "a", { needs: "ask" }),
          nap: { sleep: "1m" },
          refund: call("refund", "b"),
        },
      },
    },
    start: main,
    runs: { [RUN]: { status: "failed", error: 'Step "ask" failed: Nobody answered in time.' } },
  },
  {
    name: "a sleep, and a fan with a condition and retries",
    files: {
      "workflows/main.yaml": {
        concurrency: 2,
        steps: {
          nap: { sleep: "2s" },
          fan: call("flaky", "{{ item }}", {
            needs: "nap",
            for_each: ["a", "b", "c", "d"],
            if: "item != 'b'",
            retry: { times: 2, wait: "2s" },
          }),
          none: call("pay", "never", { needs: "fan", for_each: [] }),
          last: call("ship", "e", { needs: "none" }),
        },
      },
    },
    start: main,
    runs: completed({ nap: null, fan: ["a", null, "c", "d"], none: [], last: "e" }),
    deeds: ["a", "c", "d", "e"],
  },
  {
    name: "an agent step that times out, and whose retry would pay again",
    files: {
      "agents/clerk.yaml": agent("Clerk", { tools: ["pay", "hang"] }),
      "workflows/main.yaml": { steps: { work: { agent: "clerk", task: "Work.", timeout: "3s", retry: 1 } } },
    },
    roles: {
      Clerk: (request) =>
        (taskOf(request).includes("earlier try")
          ? worker(calls("pay", "a"))
          : worker(calls("pay", "a"), calls("hang", "b")))(request),
    },
    start: main,
    answer: () => ({ type: "run.deny", data: {} }),
    runs: completed({ work: "A person denied it." }),
    deeds: ["a"],
  },
  {
    name: "nested workflows, of which one times out",
    files: {
      "workflows/inner.yaml": {
        input: { name: "string" },
        steps: { ask: { approval: "Go?" }, pay: call("pay", "{{ input.name }}", { needs: "ask" }) },
        output: "{{ steps.pay.output }}",
      },
      "workflows/slow.yaml": { steps: { nap: { sleep: "1m" }, hang: call("hang", "c") } },
      "workflows/main.yaml": {
        steps: {
          each: { workflow: "inner", for_each: ["a", "b"], with: { name: "{{ item }}" } },
          slow: { workflow: "slow", timeout: "2s", optional: true },
        },
      },
    },
    start: main,
    answer: approve,
    runs: completed({ each: ["a", "b"], slow: null }),
    deeds: ["a", "b"],
  },
  {
    name: "a nested workflow whose retry would pay again",
    files: {
      "workflows/inner.yaml": {
        steps: { pay: call("pay", "a", { optional: true }), flaky: call("flaky", "b", { needs: "pay" }) },
      },
      "workflows/main.yaml": {
        steps: { inner: { workflow: "inner", retry: 1 } },
        output: "{{ steps.inner.output.flaky }}",
      },
    },
    start: main,
    answer: () => ({ type: "run.deny", data: {} }),
    runs: completed("b"),
    deeds: ["a", "b"],
  },
  {
    name: "a workflow that continues after a failure",
    files: {
      "workflows/main.yaml": {
        on_failure: "continue",
        steps: {
          bad: call("pay", "bad"),
          blocked: call("pay", "never", { needs: "bad" }),
          first: call("pay", "a"),
          second: call("ship", "b", { needs: "first" }),
        },
      },
    },
    start: main,
    runs: {
      [RUN]: { status: "failed", output: { first: "a", second: "b" }, error: 'Step "bad" failed: That is bad.' },
    },
    deeds: ["a", "b"],
  },
  {
    name: "a workflow that is planned again after a failure",
    files: {
      "workflows/main.yaml": {
        on_failure: "replan",
        steps: { first: call("pay", "a"), bad: call("pay", "bad", { needs: "first" }) },
      },
    },
    roles: { ...planners(["pay"]), Worker: worker(calls("pay", "b")) },
    start: main,
    runs: completed("b"),
    deeds: ["a", "b"],
  },
  {
    name: "a message to a workflow",
    files: {
      "agents/clerk.yaml": agent("Clerk", { tools: ["pay"] }),
      "agents/reader.yaml": agent("Reader"),
      "workflows/main.yaml": {
        steps: { one: { agent: "clerk", task: "Pay." }, two: { agent: "reader", task: "Read.", needs: "one" } },
      },
    },
    roles: { Clerk: worker(calls("pay", "a")), Reader: worker() },
    start: main,
    cues: [when(RUN, "workflow.started", say("Hurry")), when(`${RUN}/one`, "agent.started", say("Please"))],
    takesMessages: true,
    runs: completed({ one: "a, Hurry, Please", two: "Hurry, Please" }),
    deeds: ["a"],
  },
];
