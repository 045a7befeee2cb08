import type { Usage } from "../../events/model.ts";

type Counts = { [count in keyof Usage]?: number | null };

/** A detail that was not reported stays absent, which is not the same as zero. */
export function usageOf({ input, output, ...details }: Counts): Usage {
  const reported = Object.entries(details).filter(([, count]) => typeof count === "number");
  return { input: input ?? 0, output: output ?? 0, ...Object.fromEntries(reported) };
}
