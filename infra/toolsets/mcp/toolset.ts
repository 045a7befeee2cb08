import { KEY_IN_META } from "../../../commands/mcp.ts";
import { canonical, type Json, type JsonObject } from "../../../events/json.ts";
import { isRecent, within } from "../../clock/port.ts";
import type { Member, MemberContext, Surroundings, Toolset } from "../port.ts";
import { Overdue, overdue } from "./deadline.ts";
import { ListedTool, listTools } from "./listing.ts";
import { outputOf } from "./results.ts";
import type { Session } from "./session.ts";
import { type Server, Supervisor } from "./supervisor.ts";

/** Not every server can say that its tools have changed. */
const FRESH_FOR = 60_000;
const LIST_WITHIN = 60_000;

/** The tools of one MCP server. */
export class McpToolset implements Toolset {
  readonly #label: string;
  readonly #around: Surroundings;
  readonly #supervisor: Supervisor;
  #known: { text: string; members: Member[] } = { text: "[]", members: [] };
  /** When the list was asked for, and of which session. Undefined once it is known to be out of date. */
  #asked: { session: Session; at: number } | undefined;
  #listing: Promise<Member[]> | undefined;

  constructor(server: Server, around: Surroundings) {
    this.#label = server.label;
    this.#around = around;
    this.#supervisor = new Supervisor(server, around, () => {
      this.#asked = undefined;
    });
  }

  members(): Promise<readonly Member[]> {
    this.#listing ??= this.#supervisor
      .use(async (session) => (this.#isFresh(session) ? this.#known.members : this.#list(session)))
      .finally(() => {
        this.#listing = undefined;
      });
    return this.#listing;
  }

  close(): Promise<void> {
    return this.#supervisor.close();
  }

  /** Age alone does not send a question to a server that is busy, and may be unable to answer it. */
  #isFresh(session: Session): boolean {
    if (this.#asked?.session !== session) return false;
    return !session.isIdle || isRecent(this.#asked.at, this.#around.clock.now(), FRESH_FOR);
  }

  async #list(session: Session): Promise<Member[]> {
    const { clock } = this.#around;
    const late = new AbortController();

    // Set first, so that a change in the middle of the listing is not missed.
    this.#asked = { session, at: clock.now() };

    const tools = await within(clock, LIST_WITHIN, listTools(session, late.signal), overdue).catch((error: unknown) => {
      this.#asked = undefined;
      if (error instanceof Overdue) late.abort();
      throw error;
    });

    const text = canonical(tools);
    if (text !== this.#known.text) this.#known = { text, members: tools.flatMap((tool) => this.#memberOf(tool)) };
    return this.#known.members;
  }

  #memberOf(listed: Json): Member | [] {
    const tool = ListedTool.safeParse(listed).data;

    if (!tool || tool.execution?.taskSupport === "required") {
      const cause = tool ? "it runs only as an MCP task" : "its definition is malformed";
      this.#around.warn({ server: this.#label, tool: tool?.name }, `a tool is left out, because ${cause}`);
      return [];
    }

    return {
      name: tool.name,
      description: tool.description,
      input: { ...tool.inputSchema, type: "object" },
      readOnly: tool.annotations?.readOnlyHint === true,
      idempotent: tool.annotations?.idempotentHint === true,
      run: (input, context) => this.#call(tool.name, input, context),
    };
  }

  async #call(name: string, input: JsonObject, { key, signal }: MemberContext): Promise<Json> {
    const params = { name, arguments: input, _meta: { [KEY_IN_META]: key } };
    const result = await this.#supervisor.use(
      (session) => session.request({ method: "tools/call", params }, signal),
      signal,
    );

    this.#supervisor.trust();
    return outputOf(result);
  }
}
