// Temporal bundles this file, and runs it where Node's own modules cannot be imported.
import { proxyActivities } from "@temporalio/workflow";

const { kilobyte } = proxyActivities({ startToCloseTimeout: "1 minute" });

export async function chain(steps) {
  let held = "";
  for (let done = 0; done < steps; done++) held += await kilobyte();
  return held.length;
}

export async function fan(steps) {
  const texts = await Promise.all(Array.from({ length: steps }, () => kilobyte()));
  return texts.join("").length;
}
