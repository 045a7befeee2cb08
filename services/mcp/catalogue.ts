import { Problem } from "../../commands/problem.ts";
import { suggest } from "../../commands/suggestion.ts";
import type { Project } from "../project/project.ts";
import type { Troupe } from "../system/troupe.ts";
import { literalPattern } from "../text/literal-pattern.ts";
import type { Offer } from "./offer.ts";
import { runOffers, searchOffer, startOffers } from "./offers.ts";
import { Runner, type RunnerParts } from "./runner.ts";

export interface CatalogueParts extends Omit<RunnerParts, "isOffered"> {
  project: Project;
  /** The tools to offer, where a `*` stands for any text. The default is all. */
  only?: string[];
}

/** What clients are offered. It holds nothing of any one client, so many servers may share it. */
export class Catalogue {
  readonly #troupe: Troupe;
  readonly #project: Project;
  readonly #only: string[];
  readonly #runner: Runner;

  constructor({ project, only = ["*"], ...parts }: CatalogueParts) {
    this.#troupe = parts.troupe;
    this.#project = project;
    this.#only = only;
    this.#runner = new Runner({ ...parts, isOffered: (name) => this.#isOffered(name) });
  }

  async offers(): Promise<Offer[]> {
    const isChosen = ({ tool }: Offer): boolean => this.#isOffered(tool.name);
    const starts = startOffers(this.#project, this.#runner).filter(isChosen);
    const searches = (await this.#searches()).filter(isChosen);

    return [...starts, ...searches, ...(starts.length > 0 ? runOffers(this.#runner) : [])];
  }

  /** Throws if a part of `only` chooses nothing, which is most likely a slip. */
  async check(): Promise<void> {
    const all = [...startOffers(this.#project, this.#runner), ...(await this.#searches()), ...runOffers(this.#runner)];
    const names = all.map(({ tool }) => tool.name);

    const idle = this.#only.find((glob) => !names.some((name) => matches(glob, name)));
    if (idle !== undefined) throw new Problem("invalid", `There is no tool "${idle}" to offer.${suggest(idle, names)}`);
  }

  async #searches(): Promise<Offer[]> {
    const bases = await this.#troupe.knowledgeBases();
    return bases.map(({ name }) => searchOffer(this.#troupe.knowledge(name)));
  }

  #isOffered(name: string): boolean {
    return this.#only.some((glob) => matches(glob, name));
  }
}

function matches(glob: string, name: string): boolean {
  return new RegExp(`^${glob.split("*").map(literalPattern).join(".*")}$`).test(name);
}
