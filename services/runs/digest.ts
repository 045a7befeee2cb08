// What someone who comes back to a run asks first: whether its check passes, and what it has changed.
import { FILE_WRITERS, SHELL } from "../../commands/tool.ts";
import { idOf } from "../../events/address.ts";
import { isObject, type Json } from "../../events/json.ts";
import type { RunEvent } from "../../events/run-event.ts";

/** Where an agent's `until` stands. */
export interface Check {
  run: string;
  command: string;
  /** The last that was checked, or 0. */
  round: number;
  passed: boolean;
  /** Files may have changed since. */
  isStale: boolean;
}

export class Digest {
  /** How many shell commands ran. What those changed is not known. */
  commands = 0;
  readonly #checks = new Map<string, Check>();
  readonly #files = new Set<string>();
  /** The tool of each step that has begun, since its ending does not name it. */
  readonly #tools = new Map<string, string | undefined>();

  get checks(): Check[] {
    return [...this.#checks.values()];
  }

  /** Those that the built-in tools wrote. */
  get files(): string[] {
    return [...this.#files].sort();
  }

  add({ type, data, stream }: RunEvent): void {
    if (type === "agent.started") this.#begin(stream, data.definition.until?.command);
    if (type === "agent.round.checked") this.#checked(stream, data);
    if (type === "agent.tool.completed") this.#called(data.tool, data.output);

    if (type === "workflow.step.started") this.#tools.set(`${stream}/${data.step}`, data.tool);
    if (type === "workflow.step.completed") this.#called(this.#tools.get(`${stream}/${data.step}`), data.output);
  }

  #begin(stream: string, command: string | undefined): void {
    if (command) this.#checks.set(stream, { run: idOf(stream), command, round: 0, passed: false, isStale: false });
  }

  #checked(stream: string, { round, passed }: Pick<Check, "round" | "passed">): void {
    const check = this.#checks.get(stream);
    if (check) Object.assign(check, { round, passed, isStale: false });
  }

  #called(tool: string | undefined, output: Json): void {
    if (tool === SHELL) this.commands++;
    else if (FILE_WRITERS.includes(tool ?? "") && isObject(output)) this.#files.add(String(output.path));
    else return;

    for (const check of this.#checks.values()) check.isStale = check.round > 0;
  }
}
