import type { ReactNode } from "react";
import type { Message } from "../../../events/model.ts";
import type { RemoteStill } from "../../client/index.ts";
import { Card } from "../parts/page.tsx";
import { Code, Fold, textOfValue } from "../parts/text.tsx";

const LAST_SHOWN = 6;

/** The request as the model was sent it. It is never rendered as Markdown. */
export function Prompt({ request }: { request: NonNullable<RemoteStill["request"]> }): ReactNode {
  const { model, instructions, messages, tools } = request;
  const earlier = Math.max(0, messages.length - LAST_SHOWN);

  const said = (from: number, to?: number): ReactNode =>
    messages
      .slice(from, to)
      .map((message, index) => <Section key={index} title={message.role} text={textOf(message)} />);

  return (
    <Card title="The exact prompt" aside={<code>{model}</code>}>
      <Section title="instructions" text={instructions} />
      {earlier > 0 && <Fold summary={`${earlier} earlier messages`}>{said(0, earlier)}</Fold>}
      {said(earlier)}

      {tools.length > 0 && (
        <Fold summary={`Tools on offer: ${tools.map(({ name }) => name).join(", ")}`}>
          <Code text={textOfValue(tools)} />
        </Fold>
      )}
      <Fold summary="The whole request, as JSON">
        <Code text={textOfValue(request)} />
      </Fold>
    </Card>
  );
}

function Section({ title, text }: { title: string; text: string }): ReactNode {
  return (
    <div className="stack tight">
      <h3>{title}</h3>
      <Code text={text} />
    </div>
  );
}

function textOf(message: Message): string {
  switch (message.role) {
    case "user":
      return [message.text, ...(message.images ?? []).map(({ type }) => `[${type}]`)].join("\n");
    case "assistant":
      return message.parts
        .map((part) => (part.type === "call" ? `${part.tool}(${JSON.stringify(part.input)})` : part.text))
        .join("\n");
    case "tool":
      return message.results
        .map(({ output, failed }) => `${failed ? "Failed: " : ""}${textOfValue(output)}`)
        .join("\n\n");
  }
}
