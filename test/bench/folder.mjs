import { mkdirSync, mkdtempSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

/** On the disk that is to be measured. */
export function newFolder() {
  return mkdtempSync(join(process.env.BENCH_DIR ?? tmpdir(), "troupe-bench-"));
}

/** Makes a folder a project. What is not text is written as JSON, which is YAML too. */
export function writeProject(dir, files) {
  for (const [name, content] of Object.entries({ "troupe.yaml": "", ...files })) {
    mkdirSync(dirname(join(dir, name)), { recursive: true });
    writeFileSync(join(dir, name), typeof content === "string" ? content : JSON.stringify(content));
  }
}

export function bytesIn(dir, isCounted = () => true) {
  const files = readdirSync(dir, { recursive: true }).filter(isCounted);
  return files.map((name) => statSync(join(dir, name))).reduce((sum, file) => sum + (file.isFile() ? file.size : 0), 0);
}
