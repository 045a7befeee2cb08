import { relative, resolve, sep } from "node:path";
import { unescape as decoded } from "node:querystring";
import { Problem } from "../../commands/problem.ts";
import type { Project } from "../project/project.ts";
import { type Environment, SERVER_VARIABLES, type Settings } from "../project/settings.ts";
import { variablesIn } from "../project/toolsets/settings.ts";
import { isPrivate } from "../tools/builtin/folder/protected.ts";

const SECRET_NAME = /(^|_)(KEY|APIKEY|TOKEN|SECRET|PASSWORD|PASSWD)$/i;

/** Scrubbing a password such as "postgres" would spoil every task and file that uses the word. */
const PLAIN_WORD = /^([a-z_-]{0,15}|\d{0,11})$/i;

const PASSWORD_IN_URL = /^[a-z+]+:\/\/[^:@/]*:(.+)@[^@]*$/is;
const PASSWORD_IN_QUERY = /[?&]password=([^&]+)/i;
/** Only NATS takes one. */
const TOKEN_IN_URL = /^(?:nats|tls):\/\/([^:]+)@[^@]*$/is;

/** The values that must never be logged: the keys of providers and tools, servers' passwords, and variables named like secrets. */
export function secretsIn(project: Project): string[] {
  const { env, dotenv } = project.settings;
  const keys = new Set(declaredSecrets(project));

  const addresses = [...SERVER_VARIABLES, ...variablesIn([...project.settings.toolsets.values()], false)];

  return [...Object.entries(env), ...Object.entries(dotenv)].flatMap(([name, value = ""]) => {
    if (keys.has(name) || name === "TROUPE_WEBHOOK") return value.trim();

    const found = SECRET_NAME.test(name) ? [value] : addresses.includes(name) ? secretsInUrl(value.trim()) : [];
    return found.filter((secret) => !PLAIN_WORD.test(secret)).map((secret) => secret.trim());
  });
}

/** The variables that providers and tools say are secret. */
export function declaredSecrets({ providers, runnable, settings }: Project): string[] {
  return [
    ...[...providers.values()].flatMap(({ key }) => key ?? []),
    ...runnable.flatMap(({ secrets = [] }) => secrets),
    ...variablesIn([...settings.toolsets.values()], true),
  ];
}

function secretsInUrl(url: string): string[] {
  const written = [PASSWORD_IN_URL, TOKEN_IN_URL, PASSWORD_IN_QUERY].flatMap((pattern) => pattern.exec(url)?.[1] ?? []);
  return written.flatMap((secret) => [secret, decoded(secret)]);
}

/** Whoever can read the bus's credentials can approve calls, so they must not lie where the file tools work. */
export function checkBusFiles(dir: string, { env }: Settings): void {
  const options = new URLSearchParams(/\?([^@]*)$/.exec(env.TROUPE_BUS ?? "")?.[1]);

  for (const path of [...options.getAll("creds"), ...options.getAll("key")]) {
    const inside = relative(dir, resolve(dir, path));
    if (inside.startsWith(`..${sep}`) || isPrivate(inside)) continue;

    throw new Problem(
      "invalid",
      `${inside} holds the bus's credentials, and agents could read it. Move it out of the folder.`,
    );
  }
}

/** Shell commands must not learn from their environment what the file tools will not read from `.env`. */
export function withoutDotenv(env: Environment, { dotenv }: Settings): Environment {
  return Object.fromEntries(Object.entries(env).filter(([name, value]) => dotenv[name] !== value));
}
