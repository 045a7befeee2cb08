import { needsOf } from "../../commands/access.ts";
import type { Sent } from "../../commands/command.ts";
import { isProblem, Problem } from "../../commands/problem.ts";
import { isForAnyRun, isStart, kindOf } from "../../commands/public.ts";
import { escapeName, isInRun, rootOf } from "../../events/address.ts";
import type { Runs } from "../runs/runs.ts";
import { KEYRING } from "./keyring.ts";
import { type Caller, demand, rolesOver, sees } from "./rights.ts";

const MOST_REMEMBERED = 10_000;

/** Judges callers against runs. A run's scope is the agent or workflow at the top of its tree. */
export class Warden {
  readonly #runs: Runs;
  /** By root. */
  readonly #scopes = new Map<string, string>();

  constructor(runs: Runs) {
    this.#runs = runs;
  }

  /** Rejects unless the caller may send this. */
  async permit(caller: Caller, command: Sent): Promise<void> {
    for (const scope of await this.#scopesOf(caller, command)) {
      for (const need of needsOf(command)) demand(caller, need, scope);
    }

    // A token for one agent must not make another of it, or read the project's other prompts.
    const { prompt, instructions } = Object(command.data);
    if (command.type === "run.fork" && (prompt !== undefined || instructions !== undefined)) {
      demand(caller, { what: "A fork with other instructions", anyOf: ["operator"] });
    }

    if (isStart(command.type) && !sees(caller)) await this.#checkIsFree(caller, command.to);
  }

  /** A run's stream and kind. One that is out of the caller's scope looks as if it did not exist. */
  async find(caller: Caller, id: string): Promise<{ id: string; kind: string }> {
    if (sees(caller)) return this.#runs.find(id);

    const run = await this.#runs.find(id).catch(unlessMissing);
    if (run && (await this.shows(caller, run.id))) return run;
    throw new Problem("not_found", `There is no run "${id}" that ${caller.name} may see.`);
  }

  async shows(caller: Caller, stream: string): Promise<boolean> {
    if (stream === KEYRING) return rolesOver(caller).includes("admin");
    return sees(caller) || sees(caller, await this.#scopeOf(rootOf(stream)));
  }

  async #scopesOf(caller: Caller, { type, to, data }: Sent): Promise<(string | undefined)[]> {
    if (caller.grants.every(({ agents }) => !agents)) return [undefined];
    if (isStart(type)) return scopesOfStart(type, Object(data));
    return isForAnyRun(type) ? [await this.#scopeOf(rootOf((await this.find(caller, to)).id))] : [undefined];
  }

  /** The actor's own refusal would say what runs under that id. */
  async #checkIsFree(caller: Caller, id: string): Promise<void> {
    const scope = await this.#scopeOf(escapeName(id));
    if (scope !== undefined && !sees(caller, scope)) throw new Problem("refused", `The id "${id}" is taken.`);
  }

  async #scopeOf(root: string): Promise<string | undefined> {
    if (!isInRun(root)) return undefined;

    const known = this.#scopes.get(root);
    if (known !== undefined) return known;

    const named = await this.#runs.nameOf(root).catch(unlessMissing);
    if (this.#scopes.size >= MOST_REMEMBERED) this.#scopes.clear();
    if (named?.isCommitted) this.#scopes.set(root, named.name);
    return named?.name;
  }
}

/** The names that the run will go by, and any other agent that it would put to work. */
function scopesOfStart(type: string, { agent, workflow }: Record<string, unknown>): (string | undefined)[] {
  const names: Record<string, unknown[]> = {
    "agent.start": [agent],
    "workflow.start": [workflow],
    "conversation.start": ["conversation", ...(agent === undefined ? [] : [agent])],
    "provider.generate": ["generate"],
    "tool.call": [undefined],
  };
  return (names[type] ?? [kindOf(type)]).map((name) => (typeof name === "string" ? name : undefined));
}

function unlessMissing(error: unknown): undefined {
  if (isProblem(error, "not_found")) return undefined;
  throw error;
}
