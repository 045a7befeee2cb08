import { z } from "zod";

export const Role = z.enum(["viewer", "operator", "approver", "admin"]);
export type Role = z.infer<typeof Role>;

export const Grant = z
  .strictObject({
    role: Role,
    agents: z
      .array(z.string().min(1).max(200))
      .min(1)
      .max(100)
      .optional()
      .describe("It holds only for the runs of these agents and workflows."),
  })
  .refine(({ role, agents }) => role !== "admin" || !agents, "an admin cannot be limited to agents");
export type Grant = z.infer<typeof Grant>;
