// The commands for knowledge bases and memory.
import { Option } from "commander";
import type { Shape } from "./shape.ts";
import { amount, count, dollars, names, pairs, whole } from "./values.ts";

export function addKnowledge(troupe: Shape): void {
  addBases(troupe.group("kb", "fill and search knowledge bases"));
  addMemory(troupe.group("memory", "add to, recall and clear what is remembered"));

  troupe
    .verb("lessons", "list what goals have learned, newest first")
    .option("--subject <who>", "those of this subject's runs")
    .option("--limit <count>", "at most this many; the default is 100", count)
    .addOption(new Option("--remove <ids>", "forget these").argParser(names).conflicts("limit"))
    .examples("troupe lessons --limit 10")
    .does(() => import("../commands/memory.ts"), "lessons");
}

function addBases(kb: Shape): void {
  const onBase = (name: string, description: string): Shape =>
    kb.verb(name, description).argument("<kb>", "the knowledge base's name");
  const payer = (name: string, description: string): Shape =>
    onBase(name, description).option("--max-cost <usd>", "the cap for its embeddings; the default is 5", dollars);

  kb.examples("troupe kb add handbook docs", 'troupe kb search handbook "refund for a voucher"');

  payer("add", "add files, folders, sites or sitemaps, and make the base if need be")
    .argument("<sources...>", "paths or addresses")
    .option("--label <name=value>", "a label that searches can filter by; may be repeated", pairs)
    .option("--depth <count>", "how many links a crawl follows from its start; the default is 3", whole)
    .option("--pages <count>", "how many pages it takes; the default is 200", count)
    .option("--page-bytes <count>", "the largest page that it takes; the default is 5000000", count)
    .option("--rate <count>", "its requests a second; the default is 5", amount)
    .examples("troupe kb add handbook docs policy.pdf", "troupe kb add site https://example.com --pages 50")
    .does(() => import("../commands/ingest.ts"), "add");

  payer("sync", "redo what has changed, drop what has gone, and finish what was interrupted")
    .examples("troupe kb sync handbook")
    .does(() => import("../commands/ingest.ts"), "sync");

  onBase("remove", "take out what was added")
    .argument("<sources...>", "paths or addresses, as they were added")
    .examples("troupe kb remove handbook policy.pdf")
    .does(() => import("../commands/ingest.ts"), "remove");

  kb.verb("list", "list the knowledge bases")
    .examples("troupe kb list")
    .does(() => import("../commands/knowledge.ts"), "list");

  onBase("status", "list a base's documents, and why any was left out")
    .examples("troupe kb status handbook")
    .does(() => import("../commands/knowledge.ts"), "status");

  onBase("search", "print the passages that fit a query, best first")
    .argument("<query...>", "any text; put -- before one that begins with a dash")
    .option("--limit <count>", "at most this many; the default is 10", count)
    .option("--prefix <path>", "only sources that begin so")
    .option("--label <name=value>", "only documents with this label; may be repeated", pairs)
    .examples('troupe kb search handbook "refund for a voucher" --limit 3')
    .does(() => import("../commands/knowledge.ts"), "search");

  onBase("used-by", "list the runs that read a document")
    .argument("<source>", "its path or address")
    .examples("troupe kb used-by handbook docs/refunds.md")
    .does(() => import("../commands/knowledge.ts"), "usedBy");
}

function addMemory(memory: Shape): void {
  const onSubject = (name: string, description: string): Shape =>
    memory.verb(name, description).option("--subject <who>", "whose memory; without it, that of runs with no subject");
  const onOwner = (name: string, description: string): Shape =>
    onSubject(name, description)
      .option("--agent <name>", "one agent's alone")
      .option("--meta <name=value>", "metadata; may be repeated", pairs);
  const filter = (name: string, description: string): Shape =>
    onOwner(name, description).addOption(
      new Option("--kind <kind>", "only these").choices(["note", "result", "run", "lesson"]),
    );

  memory.examples('troupe memory add "Releases are cut on Tuesdays"', "troupe memory recall releases");

  onOwner("add", "keep a note for later runs")
    .argument("<text...>", "what to remember")
    .examples('troupe memory add "Prefers vouchers to refunds" --subject customer-41')
    .does(() => import("../commands/memory.ts"), "add");

  filter("recall", "print what bears on a query, and then what is newest")
    .argument("<query...>", "any text")
    .option("--limit <count>", "at most this many; the default is 20", count)
    .examples("troupe memory recall refunds --subject customer-41")
    .does(() => import("../commands/memory.ts"), "recall");

  filter("list", "print entries, newest first")
    .option("--limit <count>", "at most this many; the default is 100", count)
    .examples("troupe memory list --kind note")
    .does(() => import("../commands/memory.ts"), "list");

  onSubject("remove", "forget some entries")
    .argument("<ids...>", 'their ids, as "troupe memory list" prints them')
    .examples("troupe memory remove k3x9a0b1")
    .does(() => import("../commands/memory.ts"), "remove");

  filter("clear", "forget all the entries that fit")
    .option("--yes", "needed to clear without --subject, --agent, --kind or --meta")
    .examples("troupe memory clear --agent support")
    .does(() => import("../commands/memory.ts"), "clear");
}
