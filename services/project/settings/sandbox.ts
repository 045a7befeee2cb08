import { z } from "zod";
import { Flag, lenient, Names, orInFull } from "../fields.ts";

const MOST = 100;

/** YAML's own words for off, which people reach for. */
const Mode = lenient<"auto" | "required" | "off", "auto" | "required" | "off">(
  z.enum(["auto", "required", "off"], "must be auto, required or off"),
  (value) => (value === false ? "off" : value),
  { also: [{ const: false }] },
);

function listOf(pattern: RegExp, message: string): typeof Names {
  return Names.refine((names) => names.length <= MOST, `must be at most ${MOST}`).refine(
    (names) => names.every((name) => pattern.test(name)),
    message,
  );
}

const Paths = listOf(/^(?!~[^/])[^\0]{1,4096}$/, "must be paths, such as ../shared or ~/.m2");
const Variables = listOf(/^[A-Za-z_]\w*$/, "must be names of variables, without their values");

export const SandboxSettings = orInFull(
  "mode",
  z.strictObject({
    mode: Mode.optional().describe("With auto, commands ask where there is no sandbox. With required, they fail."),
    network: Flag.optional().describe("Whether every command has the network, unasked. The default is false."),
    read: Paths.optional().describe("More paths that commands may read."),
    write: Paths.optional().describe("More paths that commands may write."),
    env: Variables.optional().describe("More variables that commands get."),
  }),
);
export type SandboxSettings = z.output<typeof SandboxSettings>;
