import { markupOf } from "../formats/characters.ts";
import { parse, type Source } from "../formats/parse.ts";

type Markup = Omit<Source, "format">;

/** What a thread can be asked to do. */
export const TASKS = {
  parse: (source: Source) => parse(source),

  async signposts({ bytes, charset }: Markup) {
    const { signpostsOf } = await import("../markup/signposts.ts");
    return signpostsOf(markupOf(bytes, charset) ?? "");
  },

  async sitemap({ bytes, charset }: Markup) {
    const { sitemapOf } = await import("../markup/sitemap.ts");
    return sitemapOf(markupOf(bytes, charset) ?? "");
  },
};

export type Task = keyof typeof TASKS;
export type InputOf<Name extends Task> = Parameters<(typeof TASKS)[Name]>[0];
export type OutputOf<Name extends Task> = Awaited<ReturnType<(typeof TASKS)[Name]>>;

export interface Job {
  task: Task;
  input: InputOf<Task>;
}
