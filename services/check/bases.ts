// Knowledge bases are in the log and not in the folder, so loading cannot tell whether an agent's exist.
import { Problem } from "../../commands/problem.ts";
import { didYouMean } from "../../commands/suggestion.ts";
import type { Flaw } from "../../commands/validation.ts";
import type { AgentFile } from "../project/agent-file.ts";
import { linesOf } from "../project/flaws.ts";
import type { Project } from "../project/project.ts";

type Agents = Project["written"]["agents"];

export function namesBases(agents: Agents): boolean {
  return agents.some(({ located }) => !(located instanceof Problem) && located.fields.knowledge?.length);
}

/** One that is near to a base that exists is misspelt. Any other may be yet to be made. */
export function absentBases(agents: Agents, existing: string[]): { misspelt: string[]; unmade: string[] } {
  const told = (adviceOn: (base: string) => string | undefined): string[] =>
    agents.flatMap(({ located }) => {
      if (located instanceof Problem) return [];

      const flaws = flawsOf(located.fields, existing, adviceOn);
      return flaws.length > 0 ? linesOf(located.blame(flaws)) : [];
    });

  // Next year's handbook is a near name too, and no mistake.
  const digitsOf = (name: string): string => name.replace(/\D/g, "");
  const meant = (base: string): string | undefined =>
    didYouMean(
      base,
      existing.filter((other) => digitsOf(other) === digitsOf(base)),
    );

  return {
    misspelt: told(meant),
    unmade: told((base) => (meant(base) ? undefined : ` Make it with: troupe kb add ${base} PATH`)),
  };
}

function flawsOf(
  { knowledge = [] }: AgentFile,
  existing: string[],
  adviceOn: (base: string) => string | undefined,
): Flaw[] {
  return knowledge.flatMap((base, index) => {
    const advice = !existing.includes(base.normalize()) && adviceOn(base);
    return advice ? { path: ["knowledge", index], message: `there is no knowledge base "${base}".${advice}` } : [];
  });
}
