// What the settings of every toolset may say, whatever its kind.
import { z } from "zod";
import { Duration } from "../../../events/duration.ts";
import { Flag, Names, sparse } from "../fields.ts";

const shared = {
  role: z.string().min(1).optional().describe("Only those who have this role may approve."),
  timeout: Duration.optional().describe("For one call. The default is 2m."),
};

const MemberTerms = z.strictObject({
  ...shared,
  approval: Flag.optional().describe("Whether its calls need approval."),
  readOnly: Flag.optional().describe("In place of what the service says."),
  repeat: z.enum(["safe", "never"]).optional().describe("With safe, it may run again after a crash."),
});

/** To be spread into the schema of each kind. */
export const terms = {
  ...shared,
  approval: z
    .union([Flag, z.literal("writes")], "must be true, false or writes")
    .optional()
    .describe("Whether calls need approval. With writes, only those that change something do."),
  only: Names.optional().describe("The tools that are offered. A * stands for any text."),
  tools: z.record(z.string(), sparse(MemberTerms)).optional().describe("Terms for single tools, by name."),
};

export type Terms = z.output<z.ZodObject<typeof terms>>;
