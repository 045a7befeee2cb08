import type { Envelope } from "../../../events/envelope.ts";
import { splitModel } from "../../../events/model.ts";
import type { BareRunEvent } from "../../../events/run-event.ts";
import { agentsIn, warningsIn } from "../../projections/warnings.ts";
import { costText } from "../../text/figures.ts";

/** What is said once about a run, above its progress: its cap, any scripted model, and its warnings. */
export class Notices {
  readonly #said = new Set<string>();
  #isFirst = true;

  from(envelope: Envelope, isNew: boolean): string[] {
    const event = envelope as BareRunEvent;
    const opening = this.#isFirst && isNew ? openingOf(event) : [];
    this.#isFirst = false;

    const warnings = warningsIn(event).filter((warning) => !this.#said.has(warning) && this.#said.add(warning));
    return [...opening, ...warnings.map((line) => `warning: ${line}`)];
  }
}

function openingOf(event: BareRunEvent): string[] {
  const agents = agentsIn(event);
  const cap = agents.length > 0 && "policy" in event.data && event.data.policy.caps?.at(-1);

  const models = [...new Set(agents.flatMap((agent) => agent.models))].map(splitModel);
  const scripts = models.filter(({ provider }) => provider === "script");

  return [
    ...scripts.map(({ name }) => `The model is scripted: its replies come from ${name}.`),
    ...(cap ? [`Spending is capped at ${costText(cap.cap)}.`] : []),
  ];
}
