import type ts from "typescript";
import { loadProject } from "../../services/system/project.ts";
import { cliPage } from "./cli.ts";
import { httpPage } from "./http.ts";
import { libraryPage } from "./library.ts";
import { commandsPage, eventsPage } from "./messages.ts";
import { settingsPage } from "./settings.ts";

/** The text of each generated page, by its path. */
export async function referencePages(program: ts.Program): Promise<Record<string, string>> {
  const { actors } = await loadProject({ env: {}, skipsDefinitions: true });

  return {
    "docs/reference/cli.md": cliPage(),
    "docs/reference/settings.md": settingsPage(),
    "docs/reference/commands.md": commandsPage(),
    "docs/reference/events.md": eventsPage(actors.all),
    "docs/reference/http.md": httpPage(),
    "docs/reference/library.md": libraryPage(program),
  };
}
