// npm runs this after it installs a checkout, and before it packs one.
import { execSync } from "node:child_process";
import { existsSync } from "node:fs";

const run = (command) => execSync(command, { stdio: "inherit" });

// In a global install from git, npm leaves out the packages that the build needs.
if (!existsSync("node_modules/rolldown")) run("npm ci --global=false --include=dev --ignore-scripts");
run("npm run build");
