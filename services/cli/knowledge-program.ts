// The shape of the commands for knowledge bases and memory.
import { type Command, Option } from "commander";
import { amount, count, dollars, names, pairs, whole } from "./arguments.ts";

type Exit = (status: number) => void;

const BASE = "the knowledge base's name";

const ingesting = (): Promise<typeof import("./commands/ingest.ts")> => import("./commands/ingest.ts");
const looking = (): Promise<typeof import("./commands/knowledge.ts")> => import("./commands/knowledge.ts");
const remembering = (): Promise<typeof import("./commands/memory.ts")> => import("./commands/memory.ts");

export function addKnowledgeCommands(troupe: Command, exit: Exit): void {
  addBaseCommands(troupe.command("kb").description("fill and search knowledge bases"), exit);
  addMemoryCommands(troupe.command("memory").description("add to, recall and clear what is remembered"), exit);

  command(troupe, "lessons", "list what goals have learned, newest first")
    .option("--subject <who>", "those of this subject's runs")
    .option("--limit <count>", "at most this many; the default is 100", count)
    .addOption(new Option("--remove <ids>", "forget these").argParser(names).conflicts("limit"))
    .action(async (options) => exit(await (await remembering()).lessons(options)));
}

function addBaseCommands(kb: Command, exit: Exit): void {
  const onBase = (name: string, description: string): Command => command(kb, name, description).argument("<kb>", BASE);
  const payer = (name: string, description: string): Command =>
    onBase(name, description).option("--max-cost <usd>", "the cap for its embeddings; the default is 5", dollars);

  payer("add", "add files, folders, sites or sitemaps, and make the base if need be")
    .argument("<sources...>", "paths or addresses")
    .option("--label <name=value>", "a label that searches can filter by; may be repeated", pairs)
    .option("--depth <count>", "how many links a crawl follows from its start; the default is 3", whole)
    .option("--pages <count>", "how many pages it takes; the default is 200", count)
    .option("--page-bytes <count>", "the largest page that it takes; the default is 5000000", count)
    .option("--rate <count>", "its requests a second; the default is 5", amount)
    .action(async (base, sources, options) => exit(await (await ingesting()).add(base, sources, options)));

  payer("sync", "redo what has changed, drop what has gone, and finish what was interrupted").action(
    async (base, options) => exit(await (await ingesting()).sync(base, options)),
  );

  onBase("remove", "take out what was added")
    .argument("<sources...>", "paths or addresses, as they were added")
    .action(async (base, sources, options) => exit(await (await ingesting()).remove(base, sources, options)));

  command(kb, "list", "list the knowledge bases").action(async (options) =>
    exit(await (await looking()).list(options)),
  );

  onBase("status", "list a base's documents, and why any was left out").action(async (base, options) =>
    exit(await (await looking()).status(base, options)),
  );

  onBase("search", "print the passages that fit a query, best first")
    .argument("<query...>", "any text; put -- before one that begins with a dash")
    .option("--limit <count>", "at most this many; the default is 10", count)
    .option("--prefix <path>", "only sources that begin so")
    .option("--label <name=value>", "only documents with this label; may be repeated", pairs)
    .action(async (base, words, options) => exit(await (await looking()).search(base, words, options)));

  onBase("used-by", "list the runs that read a document")
    .argument("<source>", "its path or address")
    .action(async (base, source, options) => exit(await (await looking()).usedBy(base, source, options)));
}

function addMemoryCommands(memory: Command, exit: Exit): void {
  const onSubject = (name: string, description: string): Command =>
    command(memory, name, description).option(
      "--subject <who>",
      "whose memory; without it, that of runs with no subject",
    );
  const onOwner = (name: string, description: string): Command =>
    onSubject(name, description)
      .option("--agent <name>", "one agent's alone")
      .option("--meta <name=value>", "metadata; may be repeated", pairs);
  const filter = (name: string, description: string): Command =>
    onOwner(name, description).addOption(
      new Option("--kind <kind>", "only these").choices(["note", "result", "run", "lesson"]),
    );

  onOwner("add", "keep a note for later runs")
    .argument("<text...>", "what to remember")
    .action(async (words, options) => exit(await (await remembering()).add(words, options)));

  filter("recall", "print what bears on a query, and then what is newest")
    .argument("<query...>", "any text")
    .option("--limit <count>", "at most this many; the default is 20", count)
    .action(async (words, options) => exit(await (await remembering()).recall(words, options)));

  filter("list", "print entries, newest first")
    .option("--limit <count>", "at most this many; the default is 100", count)
    .action(async (options) => exit(await (await remembering()).list(options)));

  onSubject("remove", "forget some entries")
    .argument("<ids...>", "their ids")
    .action(async (ids, options) => exit(await (await remembering()).remove(ids, options)));

  filter("clear", "forget all the entries that fit")
    .option("--yes", "needed to clear without --subject, --agent, --kind or --meta")
    .action(async (options) => exit(await (await remembering()).clear(options)));
}

function command(parent: Command, name: string, description: string): Command {
  return parent.command(name).description(description).option("--json", "print the result as JSON");
}
