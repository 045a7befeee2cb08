import type { Command } from "../../commands/command.ts";
import { Problem } from "../../commands/problem.ts";
import { idOf } from "../../events/address.ts";
import type { AgentDefinition, ConversationDefinition, OrchestratorDefinition } from "../../events/definitions.ts";
import { isObject } from "../../events/json.ts";
import type { History } from "../history/history.ts";
import { movesIn, type Readers } from "../history/moves.ts";
import type { Project } from "../project/project.ts";
import { ownCoderOf } from "./today.ts";

/** The public command that would start a recorded run again, on today's definitions. */
export function openingOf(history: History, parts: Readers & { project: Project }): Command & { data: object } {
  const [{ commit, given, events } = {}] = movesIn(history, parts);
  const launch = { ...events?.[0]?.data, ...(isObject(given) ? given : {}) };

  const { agent, task, images, workflow, input, goal, message, definition } = launch;
  const start = (data: object, type = `${commit?.kind}.start`): Command & { data: object } => ({
    type,
    to: idOf(history.top),
    data: { ...data, subject: commit?.origin?.subject },
  });

  switch (commit?.kind) {
    case "agent": {
      if (!launch.isInline) return start({ agent, task, images });

      const { instructions, output } = definition as AgentDefinition;
      return start({ prompt: task, images, instructions, output }, "provider.generate");
    }
    case "workflow":
      return start({ workflow, input });
    case "orchestrator":
      return start({ goal, debate: (definition as OrchestratorDefinition).alwaysDebate ? "always" : "auto" });
    case "conversation":
      return start({ message, agent: ownCoderOf(definition as ConversationDefinition, parts.project) });
    default:
      throw new Problem("invalid", `A run of kind ${commit?.kind} cannot be run again.`);
  }
}
