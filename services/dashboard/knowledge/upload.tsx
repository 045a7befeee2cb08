import { FileUp } from "lucide-react";
import { type ReactNode, useState } from "react";
import { messageOf } from "../../../events/failure.ts";
import type { Client } from "../../client/index.ts";
import { Failure, Warning } from "../parts/notices.tsx";
import { useAction } from "../session/queries.ts";

/** As Base64, that fits in a command. */
const MOST_BYTES = 12_000_000;

export function Upload({ base, isNew }: { base: string; isNew: boolean }): ReactNode {
  const [progress, setProgress] = useState("");

  const upload = useAction(async (client, { files, mayReplace }: { files: File[]; mayReplace?: boolean }) => {
    const kept = new Set(isNew || mayReplace ? [] : (await client.documents(base)).map(({ source }) => source));
    const fresh = files.filter(({ name }) => !kept.has(name));
    const failures: string[] = [];

    for (const [index, file] of fresh.entries()) {
      setProgress(`Sending ${index + 1} of ${fresh.length}: ${file.name}`);
      await send(client, base, file).catch((error: unknown) => failures.push(`${file.name}: ${messageOf(error)}`));
    }
    return { failures, held: files.filter(({ name }) => kept.has(name)) };
  });
  const { failures = [], held = [] } = upload.data ?? {};

  return (
    <>
      <label className="drop">
        <FileUp />
        <b>{upload.isPending ? progress : "Add files"}</b>
        <small>Drop or choose Markdown, text, code, HTML, PDF, Word or CSV, up to 12 MB each.</small>
        <input
          type="file"
          multiple
          disabled={upload.isPending}
          onChange={({ target }) => {
            upload.mutate({ files: [...(target.files ?? [])] });
            target.value = "";
          }}
        />
      </label>
      <Failure error={upload.error ?? failures.join("\n")} />
      {held.length > 0 && (
        <Warning>
          It already has {held.map(({ name }) => name).join(", ")}.{" "}
          <button type="button" onClick={() => upload.mutate({ files: held, mayReplace: true })}>
            Replace
          </button>
        </Warning>
      )}
    </>
  );
}

async function send(client: Client, base: string, file: File): Promise<void> {
  if (file.size > MOST_BYTES) throw new Error("It is larger than 12 MB. Add it with: troupe kb add");
  await client.send({
    type: "knowledge.ingest",
    to: base,
    data: { documents: [{ source: file.name, base64: await base64Of(file) }] },
  });
}

function base64Of(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();

    reader.onload = () => resolve(String(reader.result).split(",")[1] ?? "");
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}
