// The shape of the commands that open a folder or a cluster to other programs.
import { type Command, Option } from "commander";
import { collect, count, names, whole } from "./arguments.ts";

const SERVE_EXAMPLES = `
Examples:
  troupe serve
  troupe serve --bind 0.0.0.0 --allow-host troupe.example.com --tls-cert /etc/tls/cert.pem --tls-key /etc/tls/key.pem`;

const TOKEN_EXAMPLES = `
Roles:
  viewer      reads runs, events and metrics, and searches
  operator    also starts, messages, funds, forks and cancels runs
  approver    also approves, denies, resolves and answers
  admin       does everything, and manages tokens

Examples:
  troupe tokens create prometheus --role viewer
  troupe tokens create helpdesk --role operator:support,refund --role approver:refund`;

const keeping = (): Promise<typeof import("./commands/tokens.ts")> => import("./commands/tokens.ts");

export function addGatewayCommands(troupe: Command, exit: (status: number) => void): void {
  troupe
    .command("serve")
    .description("serve the dashboard and the HTTP gateway, and do the work of this folder or cluster, until stopped")
    .option("--port <port>", "the default is 4747, and 0 takes any that is free", whole)
    .option("--bind <address>", "the address to listen on; the default is 127.0.0.1")
    .option("--allow-host <names>", "names that it is reached by, besides localhost and addresses", names)
    .option("--tls-cert <file>", "a certificate, in PEM")
    .option("--tls-key <file>", "its private key")
    .option("--rate <count>", "requests a second for each token; the default is 200", count)
    .option("--actors <list>", "the share to host, as for troupe host; the default is everything", names)
    .addOption(new Option("--no-actors", "host nothing, and leave the work to other processes"))
    .option("--capacity <count>", "how many actors may have calls in flight; the default is 1000", count)
    .option("--grace <time>", "how long a drain waits for calls that are safe to repeat", "10s")
    .option("--json", "print the address as JSON")
    .addHelpText("after", SERVE_EXAMPLES)
    .action(async (options) => exit(await (await import("./commands/serve.ts")).serve(options)));

  const tokens = troupe
    .command("tokens")
    .description("list, create and revoke the gateway's tokens")
    .addHelpText("after", TOKEN_EXAMPLES);

  const command = (name: string, description: string, isDefault = false): Command =>
    tokens.command(name, { isDefault }).description(description).option("--json", "print the result as JSON");

  command("list", "list the tokens that are in force", true).action(async (options) =>
    exit(await (await keeping()).list(options)),
  );

  command("create", "make a token, and print it this once")
    .argument("<name>", "whose it is; its commands are recorded under this")
    .requiredOption("--role <role[:agents]>", "a role, or one for some agents and workflows; may be repeated", collect)
    .addHelpText("after", TOKEN_EXAMPLES)
    .action(async (name, options) => exit(await (await keeping()).create(name, options)));

  command("revoke", "end a token at once, in every gateway")
    .argument("<name>", "the token's")
    .action(async (name, options) => exit(await (await keeping()).revoke(name, options)));
}
