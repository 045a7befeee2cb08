// A block under `<!-- from PATH -->` is a copy of that file, and one under `<!-- from PATH#NAME -->` of a region of it.
import { readdirSync, readFileSync } from "node:fs";
import { extname } from "node:path";
import { fenced } from "./markdown.ts";

const MARKED = /^<!-- from (examples\/[^\s#]+)(?:#(\S+))? -->\n(?:```\w*\n[\s\S]*?^```\n)?/gm;
const BOUNDARY = /^ *(?:#|\/\/) #(?:end)?region\b.*\n/gm;

const LANGUAGES: Record<string, { name: string; comment?: string }> = {
  ".yaml": { name: "yaml", comment: "#" },
  ".ts": { name: "ts", comment: "//" },
  ".mjs": { name: "js", comment: "//" },
  ".md": { name: "markdown" },
};

/** Every page of the manual, generated or not. */
export function manualPages(): string[] {
  const docs = readdirSync("docs", { recursive: true, encoding: "utf8" }).filter((path) => path.endsWith(".md"));
  return ["README.md", "examples/README.md", ...docs.map((path) => `docs/${path}`).sort()];
}

export function withSnippets(text: string): string {
  return text.replace(MARKED, (block, path: string, region: string | undefined) => {
    const language = LANGUAGES[extname(path)];
    if (!language) throw new Error(`${path} is of no language that scripts/reference/snippets.ts lists.`);

    const title = language.comment ? `${language.comment} ${path}\n` : "";
    const body = excerptOf(path, region).replace(BOUNDARY, "");
    return `${block.slice(0, block.indexOf("\n"))}\n${fenced(language.name, title + body)}\n`;
  });
}

function excerptOf(path: string, region: string | undefined): string {
  const text = readFileSync(path, "utf8");
  if (!region) return text;

  const [, body] = new RegExp(`#region ${region}\\n([\\s\\S]*?)^.*#endregion`, "m").exec(text) ?? [];
  if (body === undefined) throw new Error(`${path} has no region "${region}". Mark it with #region and #endregion.`);
  return body;
}
