// The arguments that several tools share.
import { z } from "zod";
import type { JsonObject } from "../../../events/json.ts";

export const EXTENDED = 'Values are Extended JSON, such as {"$oid": "…"} and {"$date": "2030-01-31T00:00:00Z"}.';

export const Collection = z.string().min(1).max(255);
export const Doc = z.looseObject({}) as unknown as z.ZodType<JsonObject, JsonObject>;
