// What follows from a look at some roots: which documents are due, and which have gone.
import type { Outcome } from "../../commands/letter.ts";
import { CHUNKER, type FileListing, type SiteListing } from "../../commands/reading.ts";
import { canonical } from "../../events/json.ts";
import type { KnowledgeEvent, Listed, Root } from "../../events/knowledge.ts";
import type { Labels } from "../../events/passage.ts";
import type { Card, Knowledge } from "./context.ts";
import { owns } from "./roots.ts";

export function onListed(outcome: Outcome, knowledge: Knowledge): KnowledgeEvent[] {
  const roots = knowledge.batch.map(({ root }) => root);
  const [first] = roots;

  if (outcome.status !== "done") {
    return [...roots.map((root) => failed(root, causeOf(outcome))), listed([])];
  }

  if (first?.type === "site") return [pagesOf(first, outcome.value as unknown as SiteListing)];

  const held = new Map(roots.map(({ name }): [string | undefined, string[]] => [name, []]));
  for (const [source, card] of knowledge.cards.entries()) held.get(card.root)?.push(source);

  const results = roots.flatMap((root, index) => {
    const sources = held.get(root.name) ?? [];
    const answer = (outcome.value as Answer[])[index] as Answer;
    return knowledge.roots.get(root.name) ? [{ root, found: filesOf(root, answer, sources, knowledge) }] : [];
  });

  return [
    ...results.flatMap(({ root, found }) => (typeof found === "string" ? failed(root, found) : [])),
    listed(results.flatMap(({ found }) => (typeof found === "string" ? [] : found))),
  ];
}

/** Whether reading the same content again would give what is indexed. */
export function isCurrent(card: Card, labels: Labels): boolean {
  return card.chunker === CHUNKER && canonical(card.labels) === canonical(labels);
}

type Answer = Exclude<Outcome, { status: "done" }> | { status: "done"; value: FileListing };

function pagesOf({ name, limits }: Root & { type: "site" }, { pages, followsLinks }: SiteListing): KnowledgeEvent {
  const all = [...new Set(pages)];
  const due = all.slice(0, limits.pages).map((source) => ({ source }));

  return {
    type: "knowledge.listed",
    data: { roots: [{ name, due, gone: [], unchanged: 0 }], followsLinks, isCapped: all.length > due.length },
  };
}

/** Text says why the root could not be gone through. */
function filesOf({ name, labels }: Root, answer: Answer, held: string[], knowledge: Knowledge): Listed | string {
  if (answer.status !== "done") return causeOf(answer);

  // A folder that has gone may only be on a disk that is not mounted.
  const isFolder = held.some((source) => source !== name);
  if (!answer.value && (isFolder || !knowledge.listed.get(name))) {
    const kept = isFolder ? ` Its documents are kept, until you run: troupe kb remove ${knowledge.base} PATH` : "";
    return `There is no file or folder "${name}".${kept}`;
  }

  const root = knowledge.roots.get(name) as Root;
  const present = new Set(answer.value?.map(({ source }) => source));
  const files = answer.value?.filter(({ source }) => owns(knowledge, root, source)) ?? [];

  const due = files.filter(({ source, stamp }) => {
    const card = knowledge.cards.get(source);
    return card?.root !== name || card.stamp !== stamp || card.isTransient || !isCurrent(card, labels);
  });
  return { name, due, gone: held.filter((source) => !present.has(source)), unchanged: files.length - due.length };
}

function causeOf(outcome: Outcome): string {
  return outcome.status === "failed" ? outcome.error.message : "No answer came.";
}

function listed(roots: Listed[]): KnowledgeEvent {
  return { type: "knowledge.listed", data: { roots } };
}

function failed({ name }: Root, message: string): KnowledgeEvent {
  return { type: "knowledge.root.failed", data: { root: name, error: { code: "source", message } } };
}
