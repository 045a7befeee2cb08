import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** The notices of the packages that a bundle's source files come from. */
export function licencesOf(inputs) {
  const packages = new Set(inputs.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));

  const notices = [...packages].sort().map((dir) => {
    const { name, version, license } = JSON.parse(readFileSync(join(dir, "package.json"), "utf8"));
    const file = readdirSync(dir).find((each) => /^licen[cs]e/i.test(each));

    return `${name} ${version}\n\n${file ? readFileSync(join(dir, file), "utf8").trim() : license}\n`;
  });
  return notices.join(`\n${"-".repeat(80)}\n\n`);
}
