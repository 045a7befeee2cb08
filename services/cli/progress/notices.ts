import type { Envelope } from "../../../events/envelope.ts";
import type { RunEvent } from "../../projections/run-events.ts";
import { agentsIn, warningsIn } from "../../projections/warnings.ts";
import { costText } from "../terminal/figures.ts";

/** What is said once about a run, above its progress: its cap, and its warnings. */
export class Notices {
  readonly #said = new Set<string>();
  #isFirst = true;

  from(envelope: Envelope, isNew: boolean): string[] {
    const event = envelope as RunEvent;
    const cap =
      this.#isFirst && isNew && agentsIn(event).length > 0 && "policy" in event.data && event.data.policy.caps?.at(-1);
    this.#isFirst = false;

    const warnings = warningsIn(event).filter((warning) => !this.#said.has(warning) && this.#said.add(warning));
    return [
      ...(cap ? [`Spending is capped at ${costText(cap.cap)}.`] : []),
      ...warnings.map((line) => `warning: ${line}`),
    ];
  }
}
