import type { Envelope } from "../../../events/envelope.ts";
import type { Delta } from "../../models/deltas.ts";
import { latestTurn } from "../../progress/dialogue.ts";
import type { Node } from "../../progress/node.ts";
import { Tree } from "../../progress/tree.ts";
import { clip } from "../../text/clip.ts";
import { printable } from "../../text/terminal.ts";
import { painterFor } from "../terminal/colour.ts";
import { say } from "../terminal/output.ts";
import { pathLine, treeLines } from "./lines.ts";

const FRAME = 80;
const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const MOST_CHILDREN = 10;
const LOG_WIDTH = 200;

/** Shows a run's progress on standard error. */
export interface Display {
  /** `isNew` is false for events from before this command. */
  event(event: Envelope, isNew: boolean): void;
  delta(delta: Delta): void;
  /** A line that stays. */
  note(line: string): void;
  /** What holds the run up just now, besides what its events say. */
  remark(lines: string[]): void;
  /** What the person is typing meanwhile. */
  typing(line: string): void;
  /** Clears the screen for a question, and returns a function that brings it back. */
  pause(): () => void;
  close(): void;
}

export function openDisplay(): Display {
  return process.stderr.isTTY && process.env.TERM !== "dumb" ? liveTree(process.stderr) : lineLog(process.stderr);
}

function lineLog(stream: NodeJS.WriteStream): Display {
  const tree = new Tree();
  const layout = { paint: painterFor(stream), width: LOG_WIDTH, mostChildren: 0 };
  let remarks: string[] = [];

  return {
    event(event, isNew) {
      const node = tree.add(event);
      if (node && isNew) stream.write(`${pathLine(node, layout)}\n`);
    },
    delta() {},
    note: say,
    remark(lines) {
      for (const line of lines) if (!remarks.includes(line)) stream.write(`${clip(line, LOG_WIDTH)}\n`);
      remarks = lines;
    },
    typing() {},
    pause: () => () => {},
    close() {},
  };
}

function liveTree(stream: NodeJS.WriteStream): Display {
  const tree = new Tree();
  const paint = painterFor(stream);
  let height = 0;
  let frame = 0;
  let isPaused = false;
  /** The first node of the turn of a conversation that was last left on the screen. */
  let kept: Node | undefined;
  let remarks: string[] = [];
  let typed = "";

  /** Wrapping is off meanwhile, so that wide characters cannot make the drawing taller than it was counted. */
  function show(lines: string[]): void {
    const erase = height > 0 ? `\x1b[${height}F\x1b[J` : "";
    stream.write(`${erase}\x1b[?7l${lines.map((line) => `${line}\n`).join("")}\x1b[?7h`);
    height = lines.length;
  }

  /** Of a conversation, the earlier turns are on the screen already, and its reply is printed whole. */
  function tops({ root }: Tree): Node[] {
    if (!root?.isConversation) return root ? [root] : [];

    const { work } = latestTurn(root);
    return work[0] === kept ? [] : work.map((node) => ({ ...node, gist: "" }));
  }

  function lines(spinner?: string): string[] {
    const layout = { paint, width: stream.columns || 80, mostChildren: MOST_CHILDREN, spinner };
    const notes = spinner ? remarks.map((line) => paint("yellow", clip(line, layout.width))) : [];
    const draft = spinner && typed ? [printable(typed).slice(1 - layout.width)] : [];
    return [...tops(tree).flatMap((node) => treeLines(node, layout)), ...notes, ...draft];
  }

  const timer = setInterval(() => {
    if (!isPaused) show(lines(SPINNER[frame++ % SPINNER.length]).slice(-Math.max(1, (stream.rows || 24) - 2)));
  }, FRAME).unref();

  return {
    event: (event) => void tree.add(event),
    delta: (delta) => tree.stream(delta),
    note(line) {
      show([]);
      say(line);
    },
    remark(given) {
      remarks = given;
    },
    typing(line) {
      typed = line;
    },

    pause() {
      const turn = tree.root?.isConversation ? latestTurn(tree.root) : undefined;

      show(turn?.isOver ? lines() : []);
      height = 0;
      if (turn?.isOver) kept = turn.work[0];

      isPaused = true;
      return () => {
        isPaused = false;
      };
    },

    close() {
      clearInterval(timer);
      show(lines());
    },
  };
}
