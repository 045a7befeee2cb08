import { homedir } from "node:os";
import { OTLP_HEADERS } from "../../../text/secrets.ts";

const PROVIDER_KEYS = new Set([
  "ANTHROPIC_API_KEY",
  "ANTHROPIC_AUTH_TOKEN",
  "GEMINI_API_KEY",
  "GOOGLE_API_KEY",
  "MISTRAL_API_KEY",
  "OPENAI_API_KEY",
]);

const HARMLESS = new Set([
  ...["PATH", "USER", "LOGNAME", "TZ", "TERM", "NO_COLOR", "FORCE_COLOR", "CI", "NODE_ENV"],
  ...["LANG", "LANGUAGE", "LC_ALL", "LC_CTYPE", "LC_COLLATE", "LC_MESSAGES", "LC_NUMERIC", "LC_TIME"],
  ...["VIRTUAL_ENV", "CONDA_PREFIX", "PYENV_ROOT", "PYENV_VERSION", "RBENV_VERSION", "VOLTA_HOME", "JAVA_HOME"],
  ...["GOROOT", "GOPATH", "CARGO_HOME", "RUSTUP_HOME", "RUSTUP_TOOLCHAIN"],
]);

/** Harmless unless it holds a password. */
const PROXY = /^(https?|no)_proxy$/i;

export function withoutKeys(env: Readonly<NodeJS.ProcessEnv>): NodeJS.ProcessEnv {
  return Object.fromEntries(
    Object.entries(env).filter(
      ([name]) => !PROVIDER_KEYS.has(name) && !OTLP_HEADERS.test(name) && !name.startsWith("TROUPE_"),
    ),
  );
}

export function homeIn(env: Readonly<NodeJS.ProcessEnv>): string {
  return env.HOME || homedir();
}

/** The variables of a sandboxed command. */
export function harmlessIn(env: Readonly<NodeJS.ProcessEnv>, extra: readonly string[]): NodeJS.ProcessEnv {
  const kept = Object.entries(withoutKeys(env)).filter(
    ([name, value]) => HARMLESS.has(name) || extra.includes(name) || (PROXY.test(name) && !value?.includes("@")),
  );

  return { ...Object.fromEntries(kept), HOME: homeIn(env) };
}
