// Writes the reference from the source, and copies the examples into the pages that quote them.
import { readFileSync, writeFileSync } from "node:fs";
import { programOf } from "./compiler.ts";
import { referencePages } from "./pages.ts";
import { manualPages, withSnippets } from "./snippets.ts";

for (const [path, text] of Object.entries(await referencePages(programOf()))) writeFileSync(path, text);
for (const path of manualPages()) writeFileSync(path, withSnippets(readFileSync(path, "utf8")));
