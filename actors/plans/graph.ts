import { suggest } from "../../commands/suggestion.ts";

export interface Node {
  id: string;
  needs: readonly string[];
}

export interface GraphFlaw {
  step: string;
  message: string;
}

const STEP_ID = /^[\w-][\w.-]{0,199}$/;

/** The first reason why steps cannot all run. `finished` are steps from elsewhere that they may need too. */
export function graphFlaw(steps: readonly Node[], finished: readonly string[] = []): GraphFlaw | undefined {
  const known = new Set(finished);

  for (const { id } of steps) {
    if (!STEP_ID.test(id)) return { step: id, message: `step "${id}" needs a name of letters, digits, - and _.` };
    if (finished.includes(id)) return { step: id, message: `step "${id}" has already finished. Do not repeat it.` };
    if (known.has(id)) return { step: id, message: `two steps are called "${id}".` };
    known.add(id);
  }

  for (const { id, needs } of steps) {
    const missing = needs.find((need) => !known.has(need));
    if (missing !== undefined) {
      return { step: id, message: `step "${id}" needs "${missing}", which does not exist.${suggest(missing, known)}` };
    }
  }

  const [first, ...rest] = cycleIn(steps);
  if (first === undefined) return undefined;

  const circle = [first, ...rest, first].join(" → ");
  return { step: first, message: `steps wait for each other in a cycle: ${circle}. One of those needs has to go.` };
}

/** For each step, the steps that need it. */
export function dependentsOf(steps: readonly Node[]): Map<string, string[]> {
  const dependents = new Map(steps.map(({ id }): [string, string[]] => [id, []]));
  for (const { id, needs } of steps) for (const need of needs) dependents.get(need)?.push(id);
  return dependents;
}

/** Takes away every step that can run. Whatever is left waits on a cycle, so following its needs finds one. */
function cycleIn(steps: readonly Node[]): string[] {
  const dependents = dependentsOf(steps);
  const unmet = new Map(steps.map(({ id, needs }) => [id, new Set(needs.filter((need) => dependents.has(need)))]));

  const free = steps.map(({ id }) => id).filter((id) => unmet.get(id)?.size === 0);
  for (const id of free) {
    unmet.delete(id);
    for (const next of dependents.get(id) ?? []) {
      if (unmet.get(next)?.delete(id) && unmet.get(next)?.size === 0) free.push(next);
    }
  }

  const trail = new Set<string>();
  let [current] = unmet.keys();
  while (current !== undefined && !trail.has(current)) {
    trail.add(current);
    [current] = unmet.get(current) ?? [];
  }

  return current === undefined ? [] : [...trail].slice([...trail].indexOf(current));
}
