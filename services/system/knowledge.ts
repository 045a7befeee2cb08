import type { Decoder } from "../kernel/codec.ts";
import { Bases } from "../knowledge/bases.ts";
import { Searcher } from "../knowledge/searcher.ts";
import { serveKnowledge } from "../knowledge/serve.ts";
import { knowledgeTools } from "../knowledge/tools.ts";
import { Memories } from "../memory/memories.ts";
import { serveMemory } from "../memory/serve.ts";
import type { Recorder } from "../models/books.ts";
import type { Projector } from "../projections/projector.ts";
import { Embedder } from "../search/embedder.ts";
import { Indexer } from "../search/indexer.ts";
import { serveTool } from "../tools/serve.ts";
import type { Base } from "./base.ts";
import type { Stores } from "./stores.ts";

export interface Knowledge {
  bases: Bases;
  indexer: Indexer;
}

type Parts = Base & Stores & { decoder: Decoder; projector: Projector; record: Recorder };

/** Any process can say what the bases hold. Only one that hosts knowledge searches them. */
export function wireKnowledge(parts: Parts): Knowledge {
  const { project, bus, share, projector } = parts;
  const [bases, indexer] = [new Bases(projector), new Indexer(parts)];
  if (!share.kinds.has("knowledge")) return { bases, indexer };

  const shared = {
    ...parts,
    dir: project.dir,
    settings: project.settings,
    bases,
    indexer,
    embedder: new Embedder(bus, indexer),
  };
  const [searcher, memories] = [new Searcher(shared), new Memories(shared)];

  parts.log.watch(({ erases }) => erases && shared.embedder.clear());
  serveKnowledge({ ...shared, searcher });
  serveMemory(bus, memories);
  for (const tool of knowledgeTools(searcher, memories)) serveTool(tool, shared);

  return { bases, indexer };
}
