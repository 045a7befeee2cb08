import { PROVIDERS } from "../models/providers.ts";
import { type Environment, SERVER_VARIABLES, type Settings } from "../project/settings.ts";

const SECRET_NAME = /(^|_)(KEY|APIKEY|TOKEN|SECRET|PASSWORD|PASSWD)$/i;

/** Scrubbing a password such as "postgres" would spoil every task and file that uses the word. */
const PLAIN_WORD = /^([a-z_-]{0,15}|\d{0,11})$/i;

const PASSWORD_IN_URL = /^[a-z+]+:\/\/[^:@/]*:(.+)@[^@]*$/is;
/** Only NATS takes one. */
const TOKEN_IN_URL = /^(?:nats|tls):\/\/([^:]+)@[^@]*$/is;

/** The values that must never be logged: provider keys, servers' passwords, and variables named like secrets. */
export function secretsIn({ env, dotenv }: Settings): string[] {
  const keys = new Set([...PROVIDERS.values()].map(({ key }) => key));

  return [...Object.entries(env), ...Object.entries(dotenv)].flatMap(([name, value = ""]) => {
    if (keys.has(name)) return value.trim();

    const secret = SERVER_VARIABLES.includes(name) ? secretInUrl(value.trim()) : SECRET_NAME.test(name) && value;
    return secret && !PLAIN_WORD.test(secret) ? secret.trim() : [];
  });
}

function secretInUrl(url: string): string | undefined {
  return (PASSWORD_IN_URL.exec(url) ?? TOKEN_IN_URL.exec(url))?.[1];
}

/** Shell commands must not learn from their environment what the file tools will not read from `.env`. */
export function withoutDotenv(env: Environment, { dotenv }: Settings): Environment {
  return Object.fromEntries(Object.entries(env).filter(([name, value]) => dotenv[name] !== value));
}
