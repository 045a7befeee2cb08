// Reads a .proto file and all that it imports.
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, resolve } from "node:path";
import protobuf from "protobufjs";
import { Problem } from "../../../commands/problem.ts";
import { messageOf } from "../../../events/failure.ts";

const MOST_FILES = 1000;

export interface Files {
  dir: string;
  read(path: string): { name: string; text: string };
}

/** The services of that file, or if it has none, of those that it imports. */
export function servicesIn(proto: string, imports: string[], { dir, read }: Files): protobuf.Service[] {
  const root = new protobuf.Root();
  const main = resolve(dir, proto);
  // The library has Google's descriptor and HTTP annotations, which many files import.
  const bundled = dirname(createRequire(import.meta.url).resolve("protobufjs/package.json"));
  const folders = [...imports.map((folder) => resolve(dir, folder)), dirname(main), dir, bundled];

  const files = new Set([main]);
  const builtIn = new Set<protobuf.INamespace>();
  let own: protobuf.Service[] | undefined;

  for (const file of files) {
    if (files.size > MOST_FILES) throw new Problem("invalid", `${proto}: it imports more than ${MOST_FILES} files`);

    const { name, text } = read(file);
    const parsed = blaming(name, () => protobuf.parse(text, root, { keepCase: true, alternateCommentMode: true }));
    own ??= servicesUnder(root);

    for (const wanted of [...(parsed.imports ?? []), ...(parsed.weakImports ?? [])]) {
      const common = protobuf.common.get(wanted);
      if (common) builtIn.add(common);
      else files.add(located(wanted, [...folders, dirname(file)], name));
    }
  }

  for (const { nested = {} } of builtIn) root.addJSON(nested);
  blaming(proto, () => root.resolveAll());
  return own?.length ? own : servicesUnder(root);
}

function located(wanted: string, folders: string[], importer: string): string {
  const file = folders.map((folder) => resolve(folder, wanted)).find((path) => existsSync(path));
  if (file) return file;

  throw new Problem("invalid", `${importer}: its import "${wanted}" was not found. Add its folder to "imports"`);
}

function servicesUnder(node: protobuf.ReflectionObject): protobuf.Service[] {
  if (node instanceof protobuf.Service) return [node];
  return node instanceof protobuf.Namespace ? node.nestedArray.flatMap(servicesUnder) : [];
}

function blaming<Result>(name: string, read: () => Result): Result {
  try {
    return read();
  } catch (error) {
    throw new Problem("invalid", `${name}: ${messageOf(error)}`);
  }
}
