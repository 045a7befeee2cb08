import { isProblem } from "../../commands/problem.ts";
import { type EmbeddingModel, spaceOf } from "../../events/passage.ts";
import type { Hit, Scope, SearchIndex } from "../../infra/search/port.ts";
import type { Customer, Embedder } from "./embedder.ts";

/** The usual constant of reciprocal rank fusion, and how far down each list it looks. */
const DAMPING = 60;
const LEAST_FUSED = 50;

export interface Question {
  query: string;
  /** Their hits are ranked together. All have one limit. */
  scopes: Scope[];
  embedding: EmbeddingModel | undefined;
  /** The least cosine at which a vector counts as near. Without it, the nearest count however far they are. */
  similarity?: number;
}

/** With a warning, the vectors could not be used, and the words alone have answered. */
export interface Ranking {
  hits: Hit[];
  warning?: string;
}

export async function rank(
  question: Question,
  index: SearchIndex,
  embedder: Embedder,
  customer: Customer,
): Promise<Ranking> {
  const { query, scopes, embedding, similarity = -1 } = question;
  const limit = scopes[0]?.limit ?? 0;
  if (query.trim() === "") return { hits: [] };

  const depth = embedding ? Math.max(limit, LEAST_FUSED) : limit;
  const across = async (search: (scope: Scope) => Promise<Hit[]>): Promise<Hit[]> =>
    best((await Promise.all(scopes.map((scope) => search({ ...scope, limit: depth })))).flat(), depth);

  async function byMeaning(model: EmbeddingModel): Promise<Hit[] | string> {
    const embedded = await embedder.query(model, query, customer);
    if ("error" in embedded) return embedded.error.message;

    return across((scope) => index.nearest(embedded.vectors[0] as Float32Array, spaceOf(model), scope)).catch(
      (error) => {
        if (isProblem(error, "invalid", "storage", "unavailable", "refused")) return error.message;
        throw error;
      },
    );
  }

  const [near, byWords] = await Promise.all([
    embedding && byMeaning(embedding),
    across((scope) => index.keyword(query, scope)),
  ]);

  if (typeof near === "string")
    return { hits: byWords.slice(0, limit), warning: `Only words were searched, and not vectors. ${near}` };

  const byVectors = near?.filter(({ score }) => score >= similarity) ?? [];
  return { hits: byVectors.length > 0 ? best(fused([byWords, byVectors]), limit) : byWords.slice(0, limit) };
}

/** Scores of different kinds cannot be added, but ranks can. */
export function fused<Item extends Hit>(
  lists: Item[][],
  nameOf = ({ source, index }: Item): string => `${index} ${source}`,
): Item[] {
  const all = new Map<string, Item>();

  for (const list of lists) {
    for (const [place, hit] of list.entries()) {
      const name = nameOf(hit);
      all.set(name, { ...hit, score: (all.get(name)?.score ?? 0) + 1 / (DAMPING + place + 1) });
    }
  }
  return [...all.values()];
}

export function best<Item extends Hit>(hits: Item[], limit: number): Item[] {
  return hits.sort((a, b) => b.score - a.score).slice(0, limit);
}
