// Installs the package outside the checkout, and uses it as a stranger would, on the Node that runs this.
// It packs dist/ as it stands, so build first. With --git, npm builds it from the last commit instead.
// With --reuse-binding, no install script runs, and SQLite's compiled driver comes from the checkout.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { publint } from "publint";

const ROOT = resolve(import.meta.dirname, "../..");
const BINDING = "node_modules/better-sqlite3/build/Release/better_sqlite3.node";
const { devDependencies } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));

const flag = { type: "boolean", default: false };
const { git, "reuse-binding": reusesBinding } = parseArgs({ options: { git: flag, "reuse-binding": flag } }).values;

const scratch = mkdtempSync(join(tmpdir(), "troupe-package-"));
const [app, project] = [join(scratch, "app"), join(scratch, "project")];
const installed = join(app, "node_modules/troupe");
const troupe = join(app, "node_modules/.bin/troupe");

/** It has none of this machine's keys. */
const clean = { PATH: process.env.PATH, TMPDIR: scratch };

function run(program, args, cwd, env = clean) {
  return execFileSync(program, args, { cwd, env, encoding: "utf8" });
}

function pack() {
  const args = ["pack", "--ignore-scripts", "--silent", "--pack-destination", scratch];
  return join(scratch, run("npm", args, ROOT, process.env).trim());
}

function install(source) {
  const tools = ["typescript", "@types/node"].map((name) => `${name}@${devDependencies[name]}`);
  const flags = ["--prefer-offline", "--no-audit", "--no-fund", `--ignore-scripts=${reusesBinding}`];

  cpSync(join(ROOT, "test/deploy/consumer"), app, { recursive: true });
  writeFileSync(join(app, "package.json"), JSON.stringify({ private: true, type: "module" }));

  run("npm", ["install", source, ...tools, ...flags], app, process.env);
  if (reusesBinding) cpSync(join(ROOT, BINDING), join(app, BINDING));
}

async function checkContents() {
  const { messages } = await publint({ pkgDir: installed, pack: false, level: "warning", strict: true });
  const files = readdirSync(installed).filter((name) => name !== "node_modules");

  assert.deepEqual(messages, []);
  assert.deepEqual(files.sort(), ["LICENSE", "README.md", "dist", "package.json"]);
}

function checkLibrary() {
  run(join(app, "node_modules/.bin/tsc"), [], app);
  run("node", ["main.js"], app);
}

function checkCommand() {
  const tour = execFileSync(troupe, ["tour", "--json"], { cwd: scratch, env: clean, stdio: "pipe" });
  assert.equal(JSON.parse(tour).status, "completed");

  mkdirSync(project);
  run(troupe, ["init"], project);
  assert.equal(run(troupe, ["tools", "call", "count_words", '{"text": "one two"}'], project), "2\n");
}

async function checkDashboard() {
  const stdio = ["ignore", "pipe", "ignore"];
  const server = spawn(troupe, ["serve", "--port", "0", "--json"], { cwd: project, env: clean, stdio });
  const ended = once(server, "exit");

  try {
    const { value: line } = await createInterface(server.stdout)[Symbol.asyncIterator]().next();
    const { url } = JSON.parse(line);
    const [, script] = /<script[^>]* src="([^"]+)"/.exec(await (await fetch(url)).text());

    assert.match((await fetch(new URL(script, url))).headers.get("content-type"), /javascript/);
  } finally {
    server.kill();
    await ended;
  }
}

try {
  install(git ? `git+${pathToFileURL(ROOT)}` : pack());
  await checkContents();
  checkLibrary();
  checkCommand();
  await checkDashboard();
  console.log(`The package works when installed from ${git ? "git" : "its tarball"}, on Node ${process.version}.`);
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
