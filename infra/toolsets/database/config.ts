import type { JsonObject } from "../../../events/json.ts";

export interface Limits {
  rows: number;
  /** Of a result's rows, as JSON. */
  bytes: number;
  /** The server ends a query after this long, even if its caller has died. */
  milliseconds: number;
}

/** A low limit on rows must not hide tables or columns. */
export const DESCRIBING = { rows: 2000, bytes: 200_000 };

export interface NamedQuery {
  description?: string;
  /** A JSON Schema for each. */
  params?: Record<string, JsonObject>;
  writes?: boolean;
  /** SQL, or the name of a MongoDB tool and its arguments. */
  does: string | { tool: string; input: JsonObject };
}

export interface DatabaseConfig {
  url: string;
  writes: boolean;
  limits: Limits;
  queries: Record<string, NamedQuery>;
}
