import type { KnowledgeCommand } from "../../commands/knowledge.ts";
import { suggest } from "../../commands/suggestion.ts";
import type { KnowledgeEvent, Root } from "../../events/knowledge.ts";
import { type Refusal, refuse } from "../define.ts";
import { type Knowledge, removed, sourcesWhere } from "./context.ts";
import type { KnowledgeState } from "./machine.ts";
import { heirOf } from "./roots.ts";

export function decide({ context }: KnowledgeState, { type, data }: KnowledgeCommand): KnowledgeEvent[] | Refusal {
  const { base, roots } = context;
  if (type === "knowledge.drop") return drop(context, data.sources);

  if (type === "knowledge.refresh") {
    const all = roots.entries().map(([, root]) => root);
    return [{ type: "knowledge.requested", data: { base, roots: all, uploads: [], terms: data.terms, isSync: true } }];
  }

  const { keepsLabels, ...asked } = data;
  const labelled = (root: Root): Root => ({ ...root, labels: roots.get(root.name)?.labels ?? root.labels });
  return [{ type: "knowledge.requested", data: keepsLabels ? { ...asked, roots: asked.roots.map(labelled) } : asked }];
}

/** An upload is known by the name that it was given, and a root by its path or address in full. */
function drop(knowledge: Knowledge, asked: { given: string; name: string }[]): KnowledgeEvent[] | Refusal {
  const { base, terms, roots, cards } = knowledge;
  const newcomers = newUploads(knowledge);
  const isDocument = (source: string): boolean => cards.get(source) !== undefined || newcomers.has(source);
  const names = new Set(asked.map(({ given, name }) => (!roots.get(name) && isDocument(given) ? given : name)));

  const obstacle = [...names].map((name) => !newcomers.has(name) && obstacleTo(name, knowledge)).find(Boolean);
  if (obstacle) return refuse(obstacle);

  const remaining = [...names].reduce((rest, name) => rest.set(name, undefined), roots);
  const leaving = [...names].flatMap((name) => roots.get(name) ?? []);
  const heirs = new Map(leaving.map((root) => [root.name, heirOf({ roots: remaining }, root)]));
  const due = [...new Set(heirs.values())].filter((heir) => heir !== undefined);

  const orphans = sourcesWhere(knowledge, ({ root }, source) => names.has(root ?? source) && !heirs.get(root ?? ""));
  const events: KnowledgeEvent[] = [
    ...[...heirs].map(
      ([root, heir]): KnowledgeEvent => ({ type: "knowledge.root.removed", data: { root, heir: heir?.name } }),
    ),
    ...orphans.map(removed),
    ...[...names].filter((name) => newcomers.has(name)).map(removed),
  ];

  // An heir may ignore some of those files, or label them otherwise.
  if (due.length > 0) events.push({ type: "knowledge.requested", data: { base, roots: due, uploads: [], terms } });
  return events;
}

/** The uploads that have been taken, and have no card until they have been read. */
function newUploads({ dueUploads, queue, head, working, dropped, cards }: Knowledge): Set<string> {
  const queued = queue.entries().filter(([place]) => Number(place) >= head);
  const underWay = [...queued, ...working.entries()].flatMap(([, job]) => (dropped.get(job.source) ? [] : job));

  const sources = [...dueUploads, ...underWay].flatMap(({ upload }) => upload?.source ?? []);
  return new Set(sources.filter((source) => !cards.get(source)));
}

function obstacleTo(name: string, knowledge: Knowledge): string | undefined {
  const { base, roots, cards } = knowledge;
  const card = cards.get(name);

  if (roots.get(name) || (card && !card.root)) return undefined;
  if (card)
    return `"${name}" is part of "${card.root}", so a sync would bring it back. Remove that, or ignore the file.`;

  const known = [...roots.entries().map(([root]) => root), ...sourcesWhere(knowledge, ({ root }) => !root)];
  return `"${name}" was never added to ${base}.${suggest(name, known)}`;
}
