// Real Chromium. Benchmarks and screenshots use this file too, so it has no vitest.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

const NAMES = ["chromium", "chromium-browser", "google-chrome"];

const executablePath =
  process.env.TROUPE_TEST_BROWSER ??
  (process.env.PATH ?? "")
    .split(delimiter)
    .flatMap((dir) => NAMES.map((name) => join(dir, name)))
    .find(existsSync);

export const hasBrowser = executablePath !== undefined;

export function openBrowser() {
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}
