// What can be told of a plugin without running it. It helps the person who reads the code, and proves nothing.
import type { Proposal } from "../../commands/generator.ts";

const HOST_IN_URL = /\b(?:https?|wss?):\/\/([\w.-]+)/g;
const VARIABLE = /\bprocess\.env(?:\.(\w+)|\[["'](\w+)["']\])/g;
const IMPORTED = /\b(?:from|import|require)\s*\(?\s*["']([^"'\n]+)["']/g;
/** What a terminal or an editor would not show as it is read. */
const UNSEEN = /[^\P{C}\n\t]|[\u2028\u2029]/u;

/** Why a person should not even be asked. */
export function flawIn({ code, test, hosts }: Proposal): string | undefined {
  const unseen = UNSEEN.exec(code + test)?.[0];
  if (unseen)
    return `It holds the invisible character U+${unseen.codePointAt(0)?.toString(16)}. Write it as an escape.`;

  const foreign = found(code, IMPORTED).find((name) => name !== "troupe" && !name.startsWith("node:"));
  if (foreign)
    return `The plugin imports "${foreign}". It may import only "troupe" and Node's own modules, as node:NAME.`;

  const unnamed = found(code, HOST_IN_URL).find((host) => !hosts.includes(host));
  return unnamed && `The plugin names the host ${unnamed}, which is not in "hosts".`;
}

export function needsOf({ code, hosts }: Proposal): string[] {
  const modules = found(code, IMPORTED).filter((name) => name !== "troupe");
  return [
    `Hosts: ${listed(hosts)}.`,
    `Other variables: ${listed(found(code, VARIABLE))}.`,
    `Modules: ${listed(modules)}.`,
  ];
}

export function listed(names: string[]): string {
  return [...new Set(names)].join(", ") || "none";
}

function found(code: string, pattern: RegExp): string[] {
  return [...code.matchAll(pattern)].map(([, first, second]) => first ?? second ?? "");
}
