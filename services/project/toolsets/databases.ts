import { z } from "zod";
import { sparse } from "../fields.ts";
import { terms } from "./terms.ts";

export const DatabaseSettings = sparse(z.strictObject({ ...terms }));
export type DatabaseSettings = z.output<typeof DatabaseSettings>;
