import { resolve } from "node:path";
import ts from "typescript";
import { ENTRY_POINTS } from "./compiler.ts";
import { declarationOf, type Export } from "./declarations.ts";
import { code, contents, fenced, page } from "./markdown.ts";

export function libraryPage(program: ts.Program): string {
  const checker = program.getTypeChecker();
  const shown = new Set<ts.Symbol>();

  const sections = Object.entries(ENTRY_POINTS).flatMap(([entry, file]) => {
    const all = exportsOf(file, program);
    const own = all.filter((each) => !shown.has(each.symbol) && !isForeign(each));
    const [foreign, repeated] = [all.filter(isForeign), all.filter(({ symbol }) => shown.has(symbol))];
    for (const { symbol } of own) shown.add(symbol);

    const types = all.filter((each) => !isFunction(each) && !isForeign(each));
    const listing = (group: Export[]): string =>
      fenced("ts", group.map((each) => declarationOf(each, types, checker)).join("\n\n"));

    return [
      `## ${entry}`,
      listing(own.filter(isFunction)),
      ...own.filter(isClass).flatMap((each) => [`### ${each.name}`, listing([each])]),
      `### Types of ${entry}`,
      listing(own.filter((each) => !isFunction(each) && !isClass(each))),
      mention("From Zod and XState", foreign),
      mention("As above", repeated),
    ];
  });

  return page(
    "Library",
    "What the three entry points export. [The guide](../guides/library.md) shows them at work. The constraints of " +
      "type parameters are left out.",
    contents(sections.flatMap((block) => /^#+ (.*)$/.exec(block)?.[1] ?? [])),
    ...sections,
  );
}

function exportsOf(file: string, program: ts.Program): Export[] {
  const checker = program.getTypeChecker();
  const module = checker.getSymbolAtLocation(program.getSourceFile(resolve(file)) as ts.SourceFile) as ts.Symbol;
  const target = (symbol: ts.Symbol): ts.Symbol =>
    symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;

  return checker
    .getExportsOfModule(module)
    .map((symbol) => ({ name: symbol.name, symbol: target(symbol) }))
    .sort((one, other) => one.name.localeCompare(other.name, "en"));
}

function isFunction({ symbol }: Export): boolean {
  return Boolean(symbol.flags & ts.SymbolFlags.Function);
}

function isClass({ symbol }: Export): boolean {
  return Boolean(symbol.flags & ts.SymbolFlags.Class);
}

function isForeign({ symbol }: Export): boolean {
  return Boolean(symbol.declarations?.[0]?.getSourceFile().fileName.includes("/node_modules/"));
}

function mention(label: string, group: Export[]): string {
  return group.length > 0 ? `${label}: ${group.map(({ name }) => code(name)).join(", ")}.` : "";
}
