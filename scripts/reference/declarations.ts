// An export as a reader wants it: its public surface, with types that come from schemas written out.
import ts from "typescript";

export interface Export {
  name: string;
  symbol: ts.Symbol;
}

const WIDTH = 120;
const LONGEST_EXPANSION = 1000;
const FORMAT = ts.TypeFormatFlags.NoTruncation | ts.TypeFormatFlags.UseAliasDefinedOutsideCurrentScope;
const HIDDEN = ts.ModifierFlags.Private | ts.ModifierFlags.Protected;

/** `others` are the exported types, whose members are not listed again in a type that has them all. */
export function declarationOf({ name, symbol }: Export, others: Export[], checker: ts.TypeChecker): string {
  const nodes = symbol.declarations ?? [];
  const functions = nodes.filter(ts.isFunctionDeclaration);
  if (functions.length > 0) return signaturesOf(`function ${name}`, functions, checker).join("\n");

  const node = nodes.find((each) => !ts.isVariableDeclaration(each));
  if (!node) return `const ${name}: ${checker.typeToString(checker.getTypeOfSymbol(symbol), undefined, FORMAT)};`;

  const type = checker.getDeclaredTypeOfSymbol(symbol);
  const title = name + parametersOf(node as ts.DeclarationWithTypeParameterChildren);

  if (ts.isTypeAliasDeclaration(node) && (node.typeParameters || !isRecord(type))) {
    return [...commentOf(node), `type ${title} = ${aliased(node, type, checker)};`].join("\n");
  }

  const base = baseOf(type, others, checker);
  const own = type.getProperties().filter((member) => !base?.members.includes(member.declarations?.[0]));
  const members = [...(ts.isClassDeclaration(node) ? staticsOf(node, checker) : []), ...membersOf(own, checker)];

  const opening = `${ts.isClassDeclaration(node) ? "class" : "interface"} ${title}${base ? ` extends ${base.name}` : ""} {`;
  return [...commentOf(node), opening, ...members.map((line) => line.replace(/^/gm, "  ")), "}"].join("\n");
}

/** A union has properties too, and so has a list. */
function isRecord(type: ts.Type): boolean {
  const isObject = Boolean(type.flags & (ts.TypeFlags.Object | ts.TypeFlags.Intersection));
  return isObject && type.getProperties().length > 0 && !type.getNumberIndexType();
}

/** The largest of the others whose members this type has, from the same declarations, with more besides. */
function baseOf(type: ts.Type, others: Export[], checker: ts.TypeChecker) {
  const declared = (of: ts.Type) => of.getProperties().map(({ declarations }) => declarations?.[0]);
  const own = declared(type);

  return others
    .filter(({ symbol }) => isRecord(checker.getDeclaredTypeOfSymbol(symbol)))
    .map(({ name, symbol }) => ({ name, members: declared(checker.getDeclaredTypeOfSymbol(symbol)) }))
    .filter(({ members }) => members.length > 1 && members.length < own.length)
    .filter(({ members }) => members.every((member) => member && own.includes(member)))
    .sort((one, other) => other.members.length - one.members.length)[0];
}

/** A type that comes from a schema is written out, unless that would fill a page. */
function aliased(node: ts.TypeAliasDeclaration, type: ts.Type, checker: ts.TypeChecker): string {
  const written = textOf(node.type);
  if (node.typeParameters || !/\btypeof\b/.test(written)) return tidied(written);

  const expanded = checker.typeToString(type, undefined, FORMAT | ts.TypeFormatFlags.InTypeAlias);
  return tidied(expanded.length < LONGEST_EXPANSION ? expanded : written);
}

/** A long union of objects gets a line for each. */
function tidied(type: string): string {
  const text = type.replaceAll(" | undefined;", ";").replaceAll("; }", " }");
  return text.length < WIDTH ? text : text.replaceAll(" | {", "\n  | {");
}

function parametersOf({ typeParameters }: ts.DeclarationWithTypeParameterChildren): string {
  return typeParameters ? `<${typeParameters.map(({ name }) => name.text).join(", ")}>` : "";
}

function staticsOf(node: ts.ClassDeclaration, checker: ts.TypeChecker): string[] {
  return node.members
    .filter(ts.isMethodDeclaration)
    .filter((method) => ts.getCombinedModifierFlags(method) & ts.ModifierFlags.Static && isPublic(method))
    .flatMap((method) => signaturesOf(`static ${method.name.getText()}`, [method], checker));
}

function membersOf(members: ts.Symbol[], checker: ts.TypeChecker): string[] {
  return members.flatMap((member) => {
    const nodes = member.declarations ?? [];
    if (/^(#|__)/.test(member.name) || !nodes.every(isPublic)) return [];

    const name = member.name + (member.flags & ts.SymbolFlags.Optional ? "?" : "");
    const methods = nodes.filter((node) => ts.isMethodDeclaration(node) || ts.isMethodSignature(node));
    if (methods.length > 0) return signaturesOf(name, methods, checker);

    const [node] = nodes;
    return [...(node ? commentOf(node) : []), `${name}: ${typeOfField(member, checker)};`];
  });
}

function typeOfField(member: ts.Symbol, checker: ts.TypeChecker): string {
  const [node] = member.declarations ?? [];
  if (node && ts.isPropertySignature(node) && node.type) return textOf(node.type);

  const text = checker.typeToString(checker.getTypeOfSymbol(member), undefined, FORMAT);
  return tidied(member.flags & ts.SymbolFlags.Optional ? text.replace(/ \| undefined$/, "") : text);
}

function signaturesOf(name: string, nodes: ts.SignatureDeclaration[], checker: ts.TypeChecker): string[] {
  const overloads = nodes.length > 1 ? nodes.filter((node) => !("body" in node && node.body)) : nodes;

  return overloads.flatMap((node) => {
    const signature = checker.getSignatureFromDeclaration(node) as ts.Signature;
    const result = node.type ? textOf(node.type) : checker.typeToString(signature.getReturnType(), undefined, FORMAT);
    const parameters = node.parameters.map((parameter) => parameterOf(parameter, checker));
    const opening = name + parametersOf(node);

    const line = `${opening}(${parameters.join(", ")}): ${result};`;
    const lines =
      line.length < WIDTH ? [line] : [`${opening}(`, ...parameters.map((each) => `  ${each},`), `): ${result};`];
    return [...commentOf(node), ...lines];
  });
}

function parameterOf(node: ts.ParameterDeclaration, checker: ts.TypeChecker): string {
  const name = ts.isIdentifier(node.name) ? node.name.text : "options";
  const type = node.type ? textOf(node.type) : checker.typeToString(checker.getTypeAtLocation(node));

  return `${node.dotDotDotToken ? "..." : ""}${name}${(node.questionToken ?? node.initializer) ? "?" : ""}: ${type}`;
}

function isPublic(node: ts.Declaration): boolean {
  const isInternal = ts.getJSDocTags(node).some(({ tagName }) => tagName.text === "internal");
  const isInherited = node.getSourceFile().fileName.includes("/node_modules/");

  return !isInternal && !isInherited && !(ts.getCombinedModifierFlags(node) & HIDDEN);
}

/** A field of a schema has a description in place of a comment. */
function commentOf(node: ts.Node): string[] {
  const comment = ts.getTextOfJSDocComment(ts.getJSDocCommentsAndTags(node).findLast(ts.isJSDoc)?.comment);
  const described = ts.isPropertyAssignment(node) && /\.describe\(\s*"(.*)",?\s*\)$/.exec(node.getText())?.[1];

  return (comment || described || "").split("\n").flatMap((line) => (line ? `// ${line}` : []));
}

function textOf(node: ts.Node): string {
  return node
    .getText()
    .replace(/\/\*\*.*?\*\//gs, "")
    .replace(/\s+/g, " ")
    .replace(/^\| /, "");
}
