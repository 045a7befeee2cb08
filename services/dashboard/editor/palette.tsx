import { Bot, Clock, Hand, type LucideIcon, MessagesSquare, Workflow, Wrench } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { JsonObject } from "../../../events/json.ts";
import type { Catalogue, ToolList } from "../../client/index.ts";
import { Warning } from "../parts/notices.tsx";
import type { Kind } from "./outline.ts";

export const DRAGGED = "application/x-troupe-step";
const MOST_IN_GROUP = 100;

export const ICONS: Record<Kind, LucideIcon> = {
  tool: Wrench,
  agent: Bot,
  workflow: Workflow,
  approval: Hand,
  sleep: Clock,
  debate: MessagesSquare,
};

/** A step that can be added. */
export interface Offer {
  key: string;
  group: string;
  kind: Kind;
  name: string;
  description?: string;
  input?: JsonObject;
  fields: JsonObject;
}

export function offersOf(catalogue: Catalogue | undefined, tools: ToolList | undefined, own: string): Offer[] {
  const { agents = [], workflows = [] } = catalogue ?? {};

  const offer = (
    group: string,
    kind: Kind,
    item: Pick<Offer, "name" | "description" | "input">,
    fields: JsonObject,
  ): Offer => ({ ...item, key: `${kind} ${item.name}`, group, kind, fields });

  return [
    ...agents.map((agent) => offer("Agents", "agent", agent, { agent: agent.name })),
    ...workflows
      .filter(({ name }) => name !== own)
      .map((flow) => offer("Subflows", "workflow", flow, { workflow: flow.name })),
    offer("Control", "approval", { name: "approval", description: "Asks a person." }, { approval: "Go on?" }),
    offer("Control", "sleep", { name: "sleep", description: "Waits for a time." }, { sleep: "10m" }),
    ...(tools?.tools ?? []).map((tool) => offer("Tools", "tool", tool, { tool: tool.name })),
  ];
}

export function Palette({
  offers,
  problems,
  onPick,
}: {
  offers: Offer[];
  problems: string[];
  onPick(offer: Offer): void;
}): ReactNode {
  const [words, setWords] = useState("");
  const found = offers.filter(({ name }) => name.toLowerCase().includes(words.trim().toLowerCase()));

  return (
    <section className="card palette" aria-label="Steps to add">
      <input
        type="search"
        aria-label="Find a step to add"
        placeholder="Find…"
        value={words}
        onChange={({ target }) => setWords(target.value)}
      />

      {[...new Set(found.map(({ group }) => group))].map((group) => (
        <div key={group}>
          <h2>{group}</h2>
          {found
            .filter((offer) => offer.group === group)
            .slice(0, MOST_IN_GROUP)
            .map((offer) => {
              const Icon = ICONS[offer.kind];

              return (
                <button
                  key={offer.key}
                  type="button"
                  draggable
                  title={offer.description}
                  aria-label={`Add ${offer.name}`}
                  onClick={() => onPick(offer)}
                  onDragStart={({ dataTransfer }) => dataTransfer.setData(DRAGGED, offer.key)}
                >
                  <Icon /> <span>{offer.name}</span>
                </button>
              );
            })}
        </div>
      ))}

      {problems.map((problem) => (
        <Warning key={problem}>{problem}</Warning>
      ))}
    </section>
  );
}
