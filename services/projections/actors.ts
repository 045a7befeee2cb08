import { rootOf } from "../../events/address.ts";
import type { Json } from "../../events/json.ts";
import type { TableShape } from "../../infra/views/port.ts";
import type { RowFold } from "./projection.ts";

/** Where each actor stands now. It is also the index that hosts find work by. */
export interface ActorRow {
  id: string;
  root: string;
  kind: string;
  version: number;
  state: Json;
  wake: number | null;
  owner: string | null;
  /** The bus subjects that its work waits for. */
  needs: string[] | null;
  updated_at: number;
}

export const ACTORS: TableShape<ActorRow> = {
  name: "actors",
  columns: {
    root: "text",
    kind: "text",
    version: "integer",
    state: "json",
    wake: "integer",
    owner: "text",
    needs: "json",
    updated_at: "integer",
  },
  indexes: [["kind"], ["wake"], ["root", "wake"]],
};

export const foldActors: RowFold = ({ stream, kind, version, state, wake, owner, needs, at }, rows) => {
  const root = rootOf(stream);
  rows.put(ACTORS, {
    id: stream,
    root,
    kind,
    version,
    state,
    wake: wake ?? null,
    owner: owner ?? null,
    needs: needs ?? null,
    updated_at: at,
  });
};
