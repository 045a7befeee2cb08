import { z } from "zod";
import { sparse } from "../fields.ts";
import { terms } from "./terms.ts";

export const McpServerSettings = sparse(z.strictObject({ ...terms }));
export type McpServerSettings = z.output<typeof McpServerSettings>;
