import type { ModelFacts } from "../../events/definitions.ts";
import { howToPrice } from "../models/facts.ts";
import { type Finding, ok, problem, warning } from "./finding.ts";

export function checkPrice(model: string, { price }: ModelFacts, isCapped: boolean): Finding {
  const check = `price ${model}`;

  if (price === null) {
    return isCapped
      ? problem(check, "It is unknown, so runs under the cost cap that you set are refused.", howToPrice(model))
      : warning(check, "It is unknown, so the default cost cap does not count its calls.", howToPrice(model));
  }

  const [tier] = price;
  return ok(check, tier ? `$${tier.input} in and $${tier.output} out, for a million tokens.` : "Free.");
}

export function checkWindow(model: string, { window }: ModelFacts, isLocal: boolean): Finding {
  const check = `window ${model}`;

  if (window !== undefined) return ok(check, `${window.toLocaleString("en")} tokens.`);
  if (!isLocal) return ok(check, "Unknown until the service refuses a request as too long.");

  const setting = `models: { ${JSON.stringify(model)}: { window: 8192 } }`;
  return warning(
    check,
    "It is unknown, and a local server may cut a long conversation short in silence.",
    `Give the server's context length in troupe.yaml, as in ${setting}.`,
  );
}
