import { execFileSync } from "node:child_process";

/** The end-to-end tests run the built command. */
export default function build() {
  execFileSync(process.execPath, ["scripts/build.mjs"], { stdio: "inherit" });
}
