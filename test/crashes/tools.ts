import { type Clock, sleep } from "../../infra/clock/port.ts";
import { defineTool, z } from "../../services/system/index.ts";

const HALF_A_CALL = 50;

/** What the tools have done, which outlives any host. A label names one call, and is its output. */
export class Outside {
  readonly deeds: string[] = [];
  readonly #tried = new Set<string>();

  /** A call takes time on both sides of its effect, so a crash can fall before it or after. */
  toolsOn(clock: Clock) {
    const slowly = async (work: () => unknown) => {
      await sleep(clock, HALF_A_CALL);
      work();
      await sleep(clock, HALF_A_CALL);
    };

    const tool = (name: string, work: (label: string) => unknown, options: object = {}) =>
      defineTool({
        name,
        description: name,
        input: z.object({ label: z.string() }),
        run: ({ label }) => slowly(() => work(label)).then(() => label),
        ...options,
      });

    const act = (label: string) => this.deeds.push(label);
    const undo = ({ label }: { label: string }) => slowly(() => act(`undo ${label}`));
    const check = ({ label }: { label: string }) => this.deeds.find((deed) => deed === label);

    return [
      tool("look", turnDownBad, { readOnly: true }),
      tool("pay", (label) => act(turnDownBad(label)), { undo }),
      tool("ship", act, { check, undo }),
      tool("mail", act),
      tool("refund", act, { approval: true }),
      tool("flaky", (label) => act(this.#turnDownFirst(label))),
      tool("hang", act, { readOnly: true, run: () => new Promise(() => {}) }),
    ];
  }

  #turnDownFirst(label: string) {
    if (this.#tried.has(label)) return label;

    this.#tried.add(label);
    throw new Error("Not yet.");
  }
}

function turnDownBad(label: string) {
  if (label.startsWith("bad")) throw new Error("That is bad.");
  return label;
}
