import {
  type Context,
  type Emitter,
  type Liquid,
  type Parser,
  Tag,
  type TagToken,
  type Template,
  type TopLevelToken,
} from "liquidjs";

/** By name, what each prompt in a line of inheritance puts in a block, the oldest first. */
export type Blocks = ReadonlyMap<string, readonly Template[][]>;

export const BLOCKS_REGISTER = "promptBlocks";

/** `{% block NAME %}`. Liquid's own works only with layouts, which it reads from files. */
export class Block extends Tag {
  readonly label: string;
  readonly content: Template[] = [];

  constructor(token: TagToken, rest: TopLevelToken[], liquid: Liquid, parser: Parser) {
    super(token, rest, liquid);

    this.label = token.args.trim();
    if (!/^[\w-]+$/.test(this.label)) throw new Error("a block needs a name of one word, such as {% block role %}");

    const stream = parser.parseStream(rest);
    stream
      .on("tag:endblock", () => stream.stop())
      .on("template", (node: Template) => this.content.push(node))
      .on("end", () => {
        throw new Error(`the block "${this.label}" has no {% endblock %}`);
      })
      .start();
  }

  *render(context: Context, emitter: Emitter): Generator<unknown, void, string> {
    const blocks: Blocks = context.getRegister(BLOCKS_REGISTER);
    let text = "";

    for (const content of blocks.get(this.label) ?? []) {
      context.push({ block: { super: text } });
      text = (yield this.liquid.renderer.renderTemplates(content, context)).trim();
      context.pop();
    }
    emitter.write(text);
  }

  // biome-ignore lint/correctness/useYield: Liquid walks a tag's children through a generator.
  *children(): Generator<unknown, Template[]> {
    return this.content;
  }

  blockScope(): string[] {
    return ["block"];
  }
}
