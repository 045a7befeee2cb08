import { randomBytes } from "node:crypto";

export const WORKLOADS = {
  cold: { shape: "chain", runs: 1, steps: 1 },
  chain: { shape: "chain", runs: 1, steps: 200 },
  many: { shape: "chain", runs: 200, steps: 10 },
  sustained: { shape: "chain", runs: 200, steps: 100 },
  fan: { shape: "fan", runs: 1, steps: 500 },
  growth: { shape: "chain", runs: 1, steps: 1000 },
  agent: { shape: "agent", runs: 1, steps: 25 },
  agents: { shape: "agent", runs: 200, steps: 10 },
};

/** How many commands are timed, one after another, for a latency. */
export const PINGS = 300;

/** The whole work of a step. */
export const kilobyte = () => randomBytes(768).toString("base64");

export const charactersIn = (texts) => texts.reduce((sum, text) => sum + text.length, 0);

export const indexes = (count) => Array.from({ length: count }, (_, index) => index);

/** Troupe's tools, as a file for `plugins/`. */
export const TOOLS = `
  import { randomBytes } from "node:crypto";
  import { defineTool, z } from "troupe";

  const tool = (name, input, run) => defineTool({ name, description: name, repeat: "safe", input: z.object(input), run });

  export default [
    tool("kilobyte", { index: z.int() }, () => randomBytes(768).toString("base64")),
    tool("measure", { texts: z.array(z.string()) }, ({ texts }) => texts.reduce((sum, text) => sum + text.length, 0)),
  ];`;

/** Each step gives a kilobyte, and a last one counts what the run holds. */
export function workflowOf({ shape, steps: count }) {
  const ids = indexes(count).map((index) => `s${index}`);
  const needsOf = (index) => (shape === "chain" ? ids.slice(Math.max(0, index - 1), index) : []);

  const steps = Object.fromEntries(
    ids.map((id, index) => [id, { tool: "kilobyte", with: { index }, needs: needsOf(index) }]),
  );
  steps.held = { tool: "measure", needs: ids, with: { texts: ids.map((id) => `{{ steps.${id}.output }}`) } };

  return { concurrency: count, steps, output: "{{ steps.held.output }}" };
}
