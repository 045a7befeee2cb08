// Bundles the dashboard with all that it uses, so that it loads nothing from elsewhere.
import { readFileSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { build } from "esbuild";
import { licencesOf } from "./licences.mjs";

const SOURCE = "services/dashboard";
const OUTPUT = "dist/dashboard";

export async function buildDashboard() {
  const { metafile } = await build({
    entryPoints: [`${SOURCE}/main.tsx`, `${SOURCE}/styles/index.css`],
    outdir: `${OUTPUT}/assets`,
    entryNames: "[name]-[hash]",
    loader: { ".svg": "dataurl", ".woff2": "file" },
    define: { "process.env.NODE_ENV": '"production"' },
    target: ["chrome123", "firefox124", "safari17.5"],
    format: "esm",
    bundle: true,
    splitting: true,
    minify: true,
    metafile: true,
    legalComments: "none",
    logLevel: "warning",
  });

  writeFileSync(`${OUTPUT}/index.html`, pageWith(Object.keys(metafile.outputs).map((path) => basename(path))));
  writeFileSync(`${OUTPUT}/LICENSES.txt`, licencesOf(Object.keys(metafile.inputs)));
}

/** The page, with each file that it names under its hashed name. */
function pageWith(files) {
  const hashed = new Map(files.map((file) => [file.replace(/-\w+(?=\.)/, ""), file]));
  const icon = `data:image/svg+xml,${encodeURIComponent(readFileSync(`${SOURCE}/icon.svg`, "utf8"))}`;

  return readFileSync(`${SOURCE}/index.html`, "utf8")
    .replace("assets/icon.svg", icon)
    .replace(/(?<=assets\/)[\w.]+/g, (name) => hashed.get(name));
}
