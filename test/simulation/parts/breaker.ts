import assert from "node:assert/strict";
import { call, type Part, workflow } from "./part.ts";

/** A tool times out until its breaker cools it. */
export const breaker: Part = {
  name: "breaker",
  weight: 2,
  files: {
    "workflows/stall.yaml": {
      steps: { hang: { ...call("hang", "stall"), timeout: "500ms", retry: { times: 5, wait: "1ms" } } },
    },
  },
  play: (client) => client.run(workflow("stall"), { ending: "failed" }),

  check({ world: { journal } }) {
    let until = 0;

    for (const { type, at, data } of journal.events<{ until: number }>(/^breaker\.(cooled|probed)$/)) {
      if (type === "breaker.probed") assert(at >= until, "a tool was probed while it was cooling");
      until = data.until;
    }
  },
};
