import { useQuery } from "@tanstack/react-query";
import { Columns2 } from "lucide-react";
import type { ReactNode } from "react";
import { formatDuration } from "../../../events/duration.ts";
import type { Outline } from "../../client/index.ts";
import { clip } from "../../text/clip.ts";
import { costText } from "../../text/figures.ts";
import { Field } from "../parts/forms.tsx";
import { Answered, Empty } from "../parts/notices.tsx";
import { Card, Page, Table } from "../parts/page.tsx";
import { amend, linkToRun, usePlace } from "../parts/place.ts";
import { Badge } from "../parts/status.tsx";
import { changesBetween, textOfValue } from "../parts/text.tsx";
import { titleOf } from "../runs/words.ts";
import { useSession } from "../session/session.ts";

const CONTEXT = 4;
const MOST_LINES = 500;
const LONGEST_LINE = 2000;

const MEASURES: [string, (outline: Outline) => ReactNode][] = [
  ["Status", ({ status }) => <Badge status={status} />],
  ["Tool calls", ({ calls }) => calls.length.toLocaleString()],
  ["Tokens read", ({ tokens }) => tokens.input.toLocaleString()],
  ["Tokens written", ({ tokens }) => tokens.output.toLocaleString()],
  ["Cost, with what was copied", ({ cost }) => costText(cost)],
  ["Time", ({ milliseconds }) => formatDuration(milliseconds)],
];

export function Compare(): ReactNode {
  const { client } = useSession();
  const { a, b } = usePlace().query;
  const recent = useQuery({ queryKey: ["runs", "recent"], queryFn: () => client.runs() }).data ?? [];

  const outlines = useQuery({
    queryKey: ["outlines", a, b],
    queryFn: () => Promise.all([client.run(a ?? "").outline(), client.run(b ?? "").outline()]),
    enabled: Boolean(a && b),
    refetchInterval: ({ state }) => (state.data?.every(({ status }) => status !== "unfinished") ? false : 3000),
    meta: { isCostly: true },
  });

  const choice = (side: "a" | "b", label: string, id = ""): ReactNode => (
    <Field label={label} hint={id && <a href={linkToRun(id)}>Open {id}</a>}>
      <select value={id} onChange={({ target }) => amend({ [side]: target.value })}>
        {!recent.some((run) => run.id === id) && <option value={id}>{id || "Choose a run…"}</option>}
        {recent.map((run) => (
          <option key={run.id} value={run.id}>
            {run.id}: {clip(titleOf(run), 60)}
          </option>
        ))}
      </select>
    </Field>
  );

  return (
    <Page title="Two runs, side by side">
      <div className="halves">
        {choice("a", "First run", a)}
        {choice("b", "Second run", b)}
      </div>
      {a && b ? (
        <Answered query={outlines}>{(both) => <Comparison both={both} />}</Answered>
      ) : (
        <Empty Icon={Columns2} title="Choose two runs" />
      )}
    </Page>
  );
}

function Comparison({ both }: { both: [Outline, Outline] }): ReactNode {
  const rows = MEASURES.map(([name, measure]) => ({ key: name, cells: [name, ...both.map(measure)] }));

  return (
    <>
      <Card title="Figures">
        <Table label="Figures of both runs" head={["Measure", "First", "Second"]} rows={rows} />
      </Card>
      <SideBySide title="Result" texts={both.map(({ output, error }) => error ?? textOfValue(output))} />
      <SideBySide title="Replies" texts={both.map(({ replies }) => replies.join("\n"))} />
      <SideBySide title="Path" texts={both.map(({ path }) => path.join("\n"))} />
    </>
  );
}

function SideBySide({ title, texts: [before = "", after = ""] }: { title: string; texts: string[] }): ReactNode {
  const cells = changesBetween(before, after).flatMap(({ sign, lines }, index, all) => {
    const isLong = sign === " " ? lines.length > 2 * CONTEXT + 1 && all.length > 1 : false;
    const shown = isLong
      ? lines.toSpliced(CONTEXT, lines.length - 2 * CONTEXT, `… ${lines.length - 2 * CONTEXT} more alike`)
      : lines;
    const cell = {
      sign,
      text: [...shown.slice(0, MOST_LINES), ...(shown.length > MOST_LINES ? ["…"] : [])]
        .map((line) => `${sign} ${line.length > LONGEST_LINE ? clip(line, LONGEST_LINE) : line}`)
        .join("\n"),
    };
    const blank = { sign: "", text: "" };

    if (sign === " ") return [cell, cell];
    if (sign === "-") return all[index + 1]?.sign === "+" ? [cell] : [cell, blank];
    return all[index - 1]?.sign === "-" ? [cell] : [blank, cell];
  });

  return (
    <Card title={title} aside={before === after && <small className="muted">The same in both</small>}>
      <div className="diff paired">
        {cells.map(({ sign, text }, index) => (
          <pre key={index} data-sign={sign}>
            {text}
          </pre>
        ))}
      </div>
    </Card>
  );
}
