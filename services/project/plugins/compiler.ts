// Babel, which jiti compiles with, takes longer to load than all of Troupe. Most plugins have no need of it.
import { createRequire, isBuiltin } from "node:module";
import { Script } from "node:vm";
import type { Jiti, TransformOptions, TransformResult } from "jiti";
import type * as Sucrase from "sucrase";

/** What Sucrase would drop without a word, or would leave to another loader than jiti. */
const BEYOND_SUCRASE = /\b(namespace|module)\s+[\w$.]+\s*\{|\brequire\s*[(.]/;
/** The imports and comments that a file begins with. Sucrase would not move a later import up to them. */
const HEAD = /^(?:\s+|\/\/.*|\/\*[\s\S]*?\*\/|import\s[^"'(]*["'][^"'\n]*["'];?)*/;
const IMPORT = /\bimport\s*[(.{*"'/]|\bimport\s+[\w$]+\s*(,|=|\{|\*|from\b|[\w$]+\s+from\b)/;
const REQUIRED = /\brequire\((['"])(.*?)\1\)/g;

/** `given` names the modules that Troupe hands to plugins. A file that imports any others goes to `thorough`. */
export function compiler(given: string[], thorough: Jiti): (options: TransformOptions) => TransformResult {
  function quickly({ source, ts, jsx }: TransformOptions): string | undefined {
    if (jsx || BEYOND_SUCRASE.test(source) || IMPORT.test(source.replace(HEAD, ""))) return undefined;

    // It is loaded only now, since most starts find their plugins already compiled.
    const { transform }: typeof Sucrase = createRequire(import.meta.url)("#sucrase");

    try {
      const { code } = transform(source, {
        transforms: ts ? ["typescript", "imports"] : ["imports"],
        disableESTransforms: true,
      });

      // Sucrase passes on what it does not understand, and Babel words a mistake better.
      new Script(`(function () {${code}\n})`);
      return [...code.matchAll(REQUIRED)].every(([, , name = ""]) => given.includes(name) || isBuiltin(name))
        ? code
        : undefined;
    } catch {
      return undefined;
    }
  }

  return (options) => ({ code: quickly(options) ?? thorough.transform(options) });
}
