import { z } from "zod";

export const SandboxSettings = z.strictObject({});
export type SandboxSettings = z.output<typeof SandboxSettings>;
