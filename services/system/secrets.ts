import { relative, resolve, sep } from "node:path";
import { unescape as decoded } from "node:querystring";
import { Problem } from "../../commands/problem.ts";
import type { Project } from "../project/project.ts";
import { type Environment, SERVER_VARIABLES, type Settings } from "../project/settings/settings.ts";
import { variablesIn } from "../project/toolsets/settings.ts";
import { OTLP_HEADERS } from "../text/secrets.ts";
import { isPrivate } from "../tools/builtin/folder/protected.ts";
import { secretsInHeaders } from "../traces/settings.ts";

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
  const toolsets = [...project.settings.toolsets.values()];

  const keys = new Set([...keysOf(project), "TROUPE_WEBHOOK"]);
  const credentials = variablesIn(toolsets, true);
  const others = variablesIn(toolsets, false);

  function suspectsIn(name: string, value: string): string[] {
    if (SECRET_NAME.test(name) || credentials.includes(name)) return [value];
    if (OTLP_HEADERS.test(name)) return secretsInHeaders(value);
    if (SERVER_VARIABLES.includes(name)) return secretsInUrl(value);
    return others.includes(name) ? [...secretsInUrl(value), ...tokensIn(value)] : [];
  }

  return [...Object.entries(env), ...Object.entries(dotenv)].flatMap(([name, value = ""]) =>
    keys.has(name) ? value.trim() : suspectsIn(name, value.trim()).filter((secret) => !PLAIN_WORD.test(secret)),
  );
}

/** The variables that providers, tools and toolsets take their credentials from. */
export function declaredSecrets(project: Project): string[] {
  return [...keysOf(project), ...variablesIn([...project.settings.toolsets.values()], true)];
}

function keysOf({ providers, runnable }: Project): string[] {
  return [
    ...[...providers.values()].flatMap(({ key }) => key ?? []),
    ...runnable.flatMap(({ secrets = [] }) => secrets),
  ];
}

/** What looks like a key in an argument, or in the path of an address. A folder's name is never one. */
function tokensIn(value: string): string[] {
  const text = /^[/~.]/.test(value) ? "" : value.replace(/^\w+:\/\/[^/]*/, "");
  return text.split(/[^\w-]/).filter((word) => word.length >= 20 && /\d/.test(word) && /[a-z]/i.test(word));
}

function secretsInUrl(url: string): string[] {
  const written = [PASSWORD_IN_URL, TOKEN_IN_URL, PASSWORD_IN_QUERY].flatMap((pattern) => pattern.exec(url)?.[1] ?? []);
  return written.flatMap((secret) => [secret, decoded(secret)]);
}

/** Whoever can read the bus's credentials can approve calls, so they must not lie where the file tools work. */
export function checkBusFiles(dir: string, { env }: Settings): void {
  const options = new URLSearchParams(/\?([^@]*)$/.exec(env.TROUPE_BUS ?? "")?.[1]);

  for (const path of [...options.getAll("creds"), ...options.getAll("key")]) {
    checkOutOfReach(dir, path, "the bus's credentials");
  }
}

export function checkOutOfReach(dir: string, path: string, what: string): void {
  const inside = relative(dir, resolve(dir, path));
  if (inside.startsWith(`..${sep}`) || isPrivate(inside)) return;

  throw new Problem("invalid", `${inside} holds ${what}, and agents could read it. Move it out of the folder.`);
}

/** Shell commands must not learn from their environment what the file tools will not read from `.env`. */
export function withoutDotenv(env: Environment, { dotenv }: Settings): Environment {
  return Object.fromEntries(Object.entries(env).filter(([name, value]) => dotenv[name] !== value));
}
