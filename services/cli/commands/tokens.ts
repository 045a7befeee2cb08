import { Problem } from "../../../commands/problem.ts";
import { suggest } from "../../../commands/suggestion.ts";
import { type Grant, Role } from "../../../events/access.ts";
import type { Project } from "../../project/project.ts";
import type { InnerOptions } from "../../system/base.ts";
import { closeServices, createServices, type Services } from "../../system/services.ts";
import { exposeDotenv, userName } from "../process.ts";
import { EXIT, print, printJson, say } from "../terminal/output.ts";
import { printTable } from "../terminal/table.ts";

/** What goals, conversations and `provider.generate` go by. */
const OWN_NAMES = ["orchestrator", "conversation", "generate"];

interface Options {
  json?: boolean;
}

export async function list({ json }: Options): Promise<number> {
  const tokens = await using({ skipsDefinitions: true, leavesNoTrace: true }, ({ keyring }) => keyring.list());
  const rows = tokens.map(({ name, issuedAt, grants }) => [name, issuedAt, grants.map(wordFor).join(" ")]);

  if (json) printJson(tokens);
  else
    printTable(["NAME", "ISSUED", "ROLES"], rows, "There are none. Make one: troupe tokens create NAME --role viewer");
  return EXIT.done;
}

export async function create(name: string, { role, json }: Options & { role: string[] }): Promise<number> {
  const grants = role.flatMap(grantsIn);
  exposeDotenv();

  const issued = await using({}, ({ keyring, project }) => {
    warnOfStrangers(grants, project);
    return keyring.issue({ name, grants }, userName());
  });

  if (json) printJson(issued);
  else print(issued.token);
  say("Keep this token now. Only its hash is stored, so it cannot be shown again.");
  return EXIT.done;
}

export async function revoke(name: string, { json }: Options): Promise<number> {
  await using({ skipsDefinitions: true }, ({ keyring }) => keyring.revoke(name, userName()));

  if (json) printJson({ name, status: "revoked" });
  else print(`Revoked ${name}.`);
  return EXIT.done;
}

async function using<Result>(options: InnerOptions, work: (services: Services) => Promise<Result>): Promise<Result> {
  const services = await createServices({ ...options, drives: "none" });
  return work(services).finally(() => closeServices(services));
}

/** `ROLE,ROLE:AGENT,AGENT`, with any number of each. */
function grantsIn(word: string): Grant[] {
  const [, roles = "", agents] = /^([^:]*)(?::(.*))?$/s.exec(word) ?? [];

  return roles.split(",").map((given) => {
    const { data: role } = Role.safeParse(given.trim());
    const advice = suggest(given, Role.options) || ` The roles are ${Role.options.join(", ")}.`;

    if (!role) throw new Problem("invalid", `There is no role "${given}".${advice}`);
    return { role, agents: agents?.split(",").map((name) => name.trim()) };
  });
}

function wordFor({ role, agents }: Grant): string {
  return agents ? `${role}:${agents.join(",")}` : role;
}

/** It may be defined later, or only where the hosts are. */
function warnOfStrangers(grants: Grant[], { agents, workflows }: Project): void {
  const known = [...OWN_NAMES, ...[...agents.all, ...workflows.all].map(({ name }) => name)];

  for (const name of new Set(grants.flatMap((grant) => grant.agents ?? []))) {
    if (!known.includes(name)) say(`warning: there is no agent or workflow "${name}" here.${suggest(name, known)}`);
  }
}
