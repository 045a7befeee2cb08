import { readFile, realpath, rm, stat } from "node:fs/promises";
import { basename, dirname, join, parse } from "node:path";
import { z } from "zod";
import { Problem } from "../../commands/problem.ts";
import { parsed } from "../../commands/validation.ts";
import { messageOf } from "../../events/failure.ts";
import { remarkFrom } from "../check/remark.ts";
import { digest } from "../kernel/codec.ts";
import { linesOf } from "../project/flaws.ts";
import { readSource } from "../project/folder/source.ts";
import type { Project } from "../project/project.ts";
import { WorkflowFile } from "../project/workflow-file.ts";
import { workflowFrom } from "../project/workflows.ts";
import { locatedYaml } from "../project/yaml.ts";
import { decodeText, encodeText } from "../text/decode.ts";
import { ignoring } from "../tools/builtin/folder/failures.ts";
import { createFolder, replaceByWayOf } from "../tools/builtin/writing/durable.ts";

const NewName = z.string().regex(/^[\p{L}\p{N}][\p{L}\p{N}_-]{0,63}$/u, "must be 1 to 64 letters, digits, - or _");

export const WorkflowText = z.string().max(1_000_000, "must be at most a million characters");

export const WorkflowSource = z.object({
  file: z.string(),
  text: z.string(),
  revision: z.string().describe("Give it back when saving, so that nobody's change is overwritten."),
});
export type WorkflowSource = z.infer<typeof WorkflowSource>;

export const SavedWorkflow = WorkflowSource.extend({
  obstacle: z.string().optional().describe("Mistakes in other files. It is loaded once they are mended."),
});
export type SavedWorkflow = z.infer<typeof SavedWorkflow>;

export const LineFlaw = z.object({ line: z.int(), message: z.string() });
export type LineFlaw = z.infer<typeof LineFlaw>;

interface Parts {
  project: Project;
  reloader: { reload(): Promise<void> };
  newId(): string;
}

/** The files in `workflows/`, for an editor. */
export class WorkflowFiles {
  readonly #parts: Parts;
  #turn: Promise<unknown> = Promise.resolve();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Those on disk, whether or not they have been loaded. */
  names(): string[] {
    return this.#parts.project.filesIn("workflows").map((file) => parse(file).name);
  }

  read(name: string): WorkflowSource {
    const file = this.#fileOf(name);
    if (!file) throw new Problem("not_found", `There is no workflow "${name}".`);

    const { text } = readSource(this.#parts.project.dir, file);
    return { file, text, revision: digest(text, 16) };
  }

  /** What loading it would find wrong. Nothing is written. */
  check(name: string, text: string): LineFlaw[] {
    const { project } = this.#parts;

    try {
      const located = locatedYaml({ name: "workflows/draft.yaml", text }, WorkflowFile);
      const others = new Map(project.written.workflows.map((each) => [each.name, each.located]));

      workflowFrom(name, located, others.set(name, located), project);
      return [];
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      return linesOf(error)
        .map((told) => remarkFrom(told, project.dir))
        .map(({ line, message }) => ({ line, message }));
    }
  }

  /** Without a `revision`, it must be new. It resolves once the folder has been loaded again. */
  save(name: string, text: string, revision: string | undefined): Promise<SavedWorkflow> {
    const saving = this.#turn.then(() => this.#save(name, text.replace(/\r\n?/g, "\n"), revision));
    this.#turn = saving.catch(() => {});
    return saving;
  }

  async #save(name: string, text: string, revision: string | undefined): Promise<SavedWorkflow> {
    const { project } = this.#parts;
    if (!project.settings.isProject) {
      throw new Problem(
        "refused",
        "Workflows are loaded only beside a troupe.yaml. Make one, which may be empty, and serve again.",
      );
    }

    const [flaw] = this.check(name, text);
    if (flaw) throw new Problem("invalid", `Line ${flaw.line}: ${flaw.message}`);

    const file = this.#fileOf(name) ?? `workflows/${parsed(NewName, name, "name")}.yaml`;
    const path = await realpath(join(project.dir, file)).catch(() => join(project.dir, file));
    const before = await readFile(path).catch(ignoring("ENOENT"));

    if ((before && digest(readSource(project.dir, file).text, 16)) !== revision) {
      const cause = revision === undefined ? "is there already" : "has changed since it was opened";
      throw new Problem("refused", `${file} ${cause}, so nothing was saved.`);
    }

    const known = new Set(await this.#reload());
    await this.#write(path, savedLike(before, text));
    const flaws = await this.#reload();

    // A file that is sound by itself may break another workflow that runs it.
    const caused = flaws.filter((each) => !known.has(each));
    if (caused.length > 0) {
      await (before ? this.#write(path, before) : rm(path));
      throw new Problem("refused", `${file} was not saved. ${caused.join("\n")}`);
    }
    return { file, text, revision: digest(text, 16), obstacle: flaws.join("\n") || undefined };
  }

  /** Gives the mistakes that kept the folder from being loaded. */
  #reload(): Promise<string[]> {
    return this.#parts.reloader.reload().then(
      () => [],
      (error: unknown) => messageOf(error).replace("Nothing was reloaded.\n", "").split("\n"),
    );
  }

  async #write(path: string, content: Uint8Array): Promise<void> {
    const spare = join(dirname(path), `.${digest(this.#parts.newId(), 8)}`);

    try {
      await createFolder(dirname(path));
      await replaceByWayOf(spare, path, content, await stat(path).catch(ignoring("ENOENT")));
    } catch (error) {
      const cause = (error as NodeJS.ErrnoException).code ?? messageOf(error);
      throw new Problem("refused", `The gateway cannot write workflows/${basename(path)}: ${cause}.`);
    }
  }

  #fileOf(name: string): string | undefined {
    const { project } = this.#parts;
    const origin = project.written.workflows.find((each) => each.name === name)?.origin;

    if (origin === undefined || origin.startsWith("workflows/")) {
      return project.filesIn("workflows").find((file) => parse(file).name === name);
    }
    throw new Problem("refused", `The workflow "${name}" is code, in ${origin}. Change it there.`);
  }
}

/** With the encoding and the line ends that the file had. */
function savedLike(before: Uint8Array | undefined, text: string): Uint8Array {
  const earlier = before && decodeText(before);
  const ended = earlier?.text.includes("\r\n") ? text.replaceAll("\n", "\r\n") : text;

  return (earlier && encodeText(ended, earlier.encoding)) ?? Buffer.from(ended);
}
