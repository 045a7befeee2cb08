import { fileURLToPath } from "node:url";

/** The folder of one of the examples that the build puts beside the command. */
export function templateFolder(name: "starter" | "tour"): string {
  return fileURLToPath(new URL(`./templates/${name}`, import.meta.url));
}
