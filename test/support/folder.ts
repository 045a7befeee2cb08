import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";

export type Files = Record<string, string | Uint8Array | object>;

/** Objects are written as JSON, which is also YAML. */
export function write(dir: string, files: Files) {
  for (const [name, content] of Object.entries(files)) {
    const isRaw = typeof content === "string" || content instanceof Uint8Array;

    mkdirSync(dirname(join(dir, name)), { recursive: true });
    writeFileSync(join(dir, name), isRaw ? content : JSON.stringify(content, null, 2));
  }
}

/** A folder that goes when the test ends. A concurrent test must pass its own `onTestFinished`. */
export function folder(files: Files = {}, onFinished = onTestFinished) {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), "troupe-test-")));
  onFinished(() => rmSync(dir, { recursive: true, force: true }));

  write(dir, files);
  return dir;
}

export function project(files: Files = {}, onFinished = onTestFinished) {
  return folder({ "troupe.yaml": "", ...files }, onFinished);
}
