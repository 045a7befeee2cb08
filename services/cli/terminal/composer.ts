// Writing a message at a terminal, with line editing, and with a paste kept whole.
import { createInterface } from "node:readline";
import { PassThrough, Writable } from "node:stream";

export const PROMPT = "› ";

/** Readline edits one line, so a pasted break stands as this until the message is sent. */
const BREAK = "↵";
const [PASTE_BEGINS, PASTE_ENDS] = ["\x1b[200~", "\x1b[201~"];
const PASTE_MARK = new RegExp(`(${PASTE_BEGINS}|${PASTE_ENDS})`.replaceAll("[", "\\["));
const [MARK_PASTES, STOP_MARKING] = ["\x1b[?2004h", "\x1b[?2004l"];
const FAREWELLS = ["/exit", "/quit"];

/** What has been typed and not sent is kept from one reading to the next. */
export class Composer {
  #draft = "";

  /**
   * Undefined on an abort, or if the person leaves. With `show`, nothing is echoed: it is told the line as it
   * changes, for a screen that something else is drawing.
   */
  read(signal: AbortSignal | undefined, show?: (line: string) => void): Promise<string | undefined> {
    if (signal?.aborted) return Promise.resolve(undefined);

    const input = new PassThrough({ encoding: "utf8" });
    const output = show ? new Writable({ write: (_chunk, _encoding, done) => done() }) : process.stderr;
    const editor = createInterface({ input, output, terminal: true, prompt: PROMPT, historySize: 0 });
    const release = takeKeyboard(input);
    const close = (): void => editor.close();
    let message: string | undefined;

    editor.prompt();
    editor.write(this.#draft);
    show?.(editor.line);

    input.on("keypress", () => show?.(editor.line));
    signal?.addEventListener("abort", close);
    editor.on("SIGINT", () => process.kill(process.pid, "SIGINT"));
    editor.on("SIGTSTP", () => {});
    editor.on("line", (line) => {
      message = line.replaceAll(BREAK, "\n").trim() || undefined;
      message === undefined ? editor.prompt() : close();
    });

    return new Promise((resolve) => {
      editor.once("close", () => {
        this.#draft = editor.line;
        signal?.removeEventListener("abort", close);
        release();
        resolve(FAREWELLS.includes(message ?? "") ? undefined : message);
      });
    });
  }
}

/** Passes keys on until the function that it returns is called. */
function takeKeyboard(to: Writable): () => void {
  const { stdin, stderr } = process;
  const unmark = (): void => void stderr.write(STOP_MARKING);
  const end = (): void => void to.end();
  let isPasting = false;

  function pass(keys: string): void {
    for (const piece of keys.split(PASTE_MARK)) {
      if (piece === PASTE_BEGINS || piece === PASTE_ENDS) isPasting = piece === PASTE_BEGINS;
      // Where pastes are not marked, a break with more behind it cannot have been typed.
      else to.write(piece.replace(isPasting ? /\r\n?|\n/g : /(?:\r\n?|\n)(?=[^\r\n])/g, BREAK));
    }
  }

  stderr.write(MARK_PASTES);
  process.once("exit", unmark);
  stdin.setRawMode(true).setEncoding("utf8").on("data", pass).once("end", end).resume();

  return () => {
    stdin.off("data", pass).off("end", end).setRawMode(false).pause();
    process.off("exit", unmark);
    unmark();
  };
}
