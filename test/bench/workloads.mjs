export const WORKLOADS = {
  chain: { shape: "chain", runs: 1, steps: 200 },
  many: { shape: "chain", runs: 200, steps: 10 },
  fan: { shape: "fan", runs: 1, steps: 500 },
  cold: { shape: "chain", runs: 1, steps: 1 },
  growth100: { shape: "chain", runs: 1, steps: 100 },
  growth1000: { shape: "chain", runs: 1, steps: 1000 },
};

/** How many commands are timed, one after another, for a latency. */
export const PINGS = 300;

/** Each step gives a kilobyte, and a last one counts what the run holds. */
export function workflowOf({ shape, steps: count }) {
  const ids = Array.from({ length: count }, (_, index) => `s${index}`);
  const needsOf = (index) => (shape === "chain" ? ids.slice(Math.max(0, index - 1), index) : []);

  const steps = Object.fromEntries(
    ids.map((id, index) => [id, { tool: "kilobyte", with: { index }, needs: needsOf(index) }]),
  );
  steps.held = { tool: "measure", needs: ids, with: { texts: ids.map((id) => `{{ steps.${id}.output }}`) } };

  return { concurrency: count, steps, output: "{{ steps.held.output }}" };
}
