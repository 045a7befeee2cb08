import { z } from "zod";
import { sparse } from "../fields.ts";
import { terms } from "./terms.ts";

export const ApiSettings = sparse(z.strictObject({ ...terms }));
export type ApiSettings = z.output<typeof ApiSettings>;
