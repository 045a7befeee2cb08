import { z } from "zod";
import { Grant } from "./access.ts";

export const keyringEvents = {
  "token.issued": z.object({
    name: z.string(),
    hash: z.string().describe("The SHA-256 of the token, which is itself kept nowhere."),
    grants: z.array(Grant),
  }),
  "token.revoked": z.object({ name: z.string() }),
};
