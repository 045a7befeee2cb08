// What models, tools and documents wrote. None of it is ever markup.
import { diffLines } from "diff";
import { memo, type ReactNode, useMemo, useState } from "react";
import Markdown, { type Components } from "react-markdown";
import gfm from "remark-gfm";
import { isObject, type Json } from "../../../events/json.ts";
import { characterBoundary } from "../../text/boundary.ts";
import { visible } from "../../text/terminal.ts";
import { Scroller } from "./page.tsx";

/** Past this, parsing Markdown could freeze the page. */
const LONGEST_PROSE = 20_000;
const LONGEST_AT_FIRST = 20_000;

const Heading = ({ children }: { children?: ReactNode }): ReactNode => <p className="title">{children}</p>;

/** An image's address could carry data out, so it is only named. */
const ELEMENTS: Components = {
  img: ({ alt, src }) => <code>{`[image: ${alt || "untitled"}, ${src}]`}</code>,
  a: ({ href = "", children }) =>
    /^(https?|mailto):/i.test(href) ? (
      <a href={href} title={href} target="_blank" rel="noreferrer">
        {children}
      </a>
    ) : (
      children
    ),
  input: ({ checked }) => (checked ? "☑" : "☐"),
  pre: ({ children }) => <pre className="code">{children}</pre>,
  ...Object.fromEntries(["h1", "h2", "h3", "h4", "h5", "h6"].map((name) => [name, Heading])),
};

export const Prose = memo(({ text }: { text: string }): ReactNode => {
  // Deep nesting would overflow the parser's stack.
  if (text.length > LONGEST_PROSE || /(?:[>*+_[-]\s*){200}/.test(text)) return <Code text={text} />;

  return (
    <div className="prose">
      <Markdown remarkPlugins={[gfm]} components={ELEMENTS}>
        {text}
      </Markdown>
    </div>
  );
});

export function Code({ text }: { text: string }): ReactNode {
  const [isWhole, setIsWhole] = useState(false);
  const isCut = !isWhole && text.length > LONGEST_AT_FIRST;

  return (
    <Scroller label="Text" className="code">
      <pre>{isCut ? text.slice(0, characterBoundary(text, LONGEST_AT_FIRST)) : text}</pre>
      {isCut && (
        <button type="button" onClick={() => setIsWhole(true)}>
          Show all {text.length.toLocaleString()} characters
        </button>
      )}
    </Scroller>
  );
}

export function textOfValue(value: unknown): string {
  return typeof value === "string" ? value : JSON.stringify(value ?? null, null, 2);
}

export function Value({ value }: { value: unknown }): ReactNode {
  return typeof value === "string" ? <Prose text={value} /> : <Code text={textOfValue(value)} />;
}

/** A person decides on these, so they are whole, text stands in quotes, and what would be invisible is spelt out. */
export function Arguments({ input }: { input: Json }): ReactNode {
  const fields = Object.entries(isObject(input) ? input : { input }).filter(
    ([, value]) => isObject(input) || value !== null,
  );

  return (
    fields.length > 0 && (
      <dl className="arguments">
        {fields.map(([name, value]) => (
          <div key={name}>
            <dt>{visible(name)}</dt>
            <dd>{typeof value === "string" ? <q>{visible(value)}</q> : visible(textOfValue(value))}</dd>
          </div>
        ))}
      </dl>
    )
  );
}

export interface Change {
  sign: "+" | "-" | " ";
  lines: string[];
}

export function changesBetween(before: string, after: string): Change[] {
  const parts = diffLines(before, after, { maxEditLength: 2000, ignoreNewlineAtEof: true }) ?? [
    { value: before, removed: true, added: false },
    { value: after, removed: false, added: true },
  ];
  return parts.map(({ value, added, removed }) => ({
    sign: added ? "+" : removed ? "-" : " ",
    lines: value.replace(/\n$/, "").split("\n"),
  }));
}

export function Diff({ before, after }: { before: string; after: string }): ReactNode {
  const changes = useMemo(() => changesBetween(visible(before), visible(after)), [before, after]);

  return (
    <div className="diff">
      {changes.map(({ sign, lines }, index) => (
        <pre key={index} data-sign={sign}>
          {lines.map((line) => `${sign} ${line}`).join("\n")}
        </pre>
      ))}
      {before !== "" && after !== "" && before.endsWith("\n") !== after.endsWith("\n") && (
        <pre data-sign={after.endsWith("\n") ? "+" : "-"}>
          <i>{after.endsWith("\n") ? "A line break is added at the end." : "The line break at the end is removed."}</i>
        </pre>
      )}
    </div>
  );
}

/** Its content is made only when it is opened. */
export function Fold({ summary, children }: { summary: ReactNode; children: ReactNode }): ReactNode {
  const [isOpen, setIsOpen] = useState(false);

  return (
    <details onToggle={({ currentTarget }) => setIsOpen(currentTarget.open)}>
      <summary>{summary}</summary>
      {isOpen && <div className="stack">{children}</div>}
    </details>
  );
}
