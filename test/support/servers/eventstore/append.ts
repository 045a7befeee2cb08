import type { AppendReq, AppendResp } from "@eventstore/db-client/generated/streams_pb.js";
import { type ServerReadableStream, type sendUnaryData, status } from "@grpc/grpc-js";
import type { Faults } from "./faults.ts";
import { nameOf, Refusal, shared, streams } from "./protocol.ts";
import { type Expected, type Outcome, type Proposed, type Store, sizeOf } from "./store.ts";

const MOST_BYTES = 1024 * 1024;
const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;

type Call = ServerReadableStream<AppendReq, AppendResp>;

export function serveAppend(store: Store, faults: Faults, call: Call, answer: sendUnaryData<AppendResp>): void {
  const requests: AppendReq[] = [];

  call.on("data", (request) => requests.push(request));
  call.on("end", () => {
    // grpc-js also ends the requests of a caller that went away, and may say so only a moment later.
    setImmediate(() => {
      if (call.cancelled) return;

      try {
        faults.admit(call.metadata.get("requires-leader")[0] === "true");
        const response = append(store, faults, requests);

        if (faults.take("lostAnswers")) throw new Refusal(status.UNAVAILABLE, "Connection dropped");
        if (!faults.take("stalledAppends")) answer(null, response);
      } catch (error) {
        answer(error as Error);
      }
    });
  });
}

function append(store: Store, faults: Faults, [first, ...rest]: AppendReq[]): AppendResp {
  const options = first?.getOptions();
  if (!options) throw new Refusal(status.INVALID_ARGUMENT, "The first message must hold the options");

  const stream = nameOf(options.getStreamIdentifier());
  const events = rest.map(proposedOf);
  checkName(stream);
  checkSize(events);

  const expected = expectationOf(options);
  const outcome = store.append(stream, expected, events);
  return outcome.result === "conflict" ? conflict(expected, outcome.current) : success(outcome, faults);
}

/** As for a user who is no administrator, and may write the metadata of ordinary streams. */
function checkName(stream: string): void {
  if (stream === "") throw new Refusal(status.INVALID_ARGUMENT, "A stream's name cannot be empty");
  if (/^\$(?!\$[^$])/.test(stream)) {
    throw new Refusal(status.PERMISSION_DENIED, "Access Denied", { exception: "access-denied" });
  }
}

function checkSize(events: Proposed[]): void {
  if (events.reduce((sum, event) => sum + sizeOf(event), 0) <= MOST_BYTES) return;

  throw new Refusal(status.INVALID_ARGUMENT, `Maximum Append Size of ${MOST_BYTES} Exceeded.`, {
    exception: "maximum-append-size-exceeded",
    "maximum-append-size": String(MOST_BYTES),
  });
}

function proposedOf(request: AppendReq): Proposed {
  const message = request.getProposedMessage();
  const id = message?.getId()?.getString() ?? "";
  const type = message?.getMetadataMap().get("type");
  const contentType = message?.getMetadataMap().get("content-type");

  if (!message || !UUID.test(id)) throw new Refusal(status.INVALID_ARGUMENT, "An event's id must be a UUID");
  if (!type || !contentType) throw new Refusal(status.INVALID_ARGUMENT, "An event needs a type and a content type");

  return { id, type, contentType, data: message.getData_asU8(), metadata: message.getCustomMetadata_asU8() };
}

function expectationOf(options: AppendReq.Options): Expected {
  if (options.hasRevision()) return Number(options.getRevision());
  if (options.hasNoStream()) return "no_stream";
  return options.hasStreamExists() ? "stream_exists" : "any";
}

function success({ result, last }: Exclude<Outcome, { result: "conflict" }>, faults: Faults): AppendResp {
  const body = new streams.AppendResp.Success().setCurrentRevision(String(last?.revision ?? 0));

  if (!last || (result === "repeated" && faults.omitsRepeatedPositions)) body.setNoPosition(new shared.Empty());
  else {
    const position = String(last.position);
    body.setPosition(new streams.AppendResp.Position().setCommitPosition(position).setPreparePosition(position));
  }

  return new streams.AppendResp().setSuccess(body);
}

function conflict(expected: Expected, current: number): AppendResp {
  const body = new streams.AppendResp.WrongExpectedVersion();

  if (current < 0) body.setCurrentNoStream(new shared.Empty());
  else body.setCurrentRevision(String(current));

  if (typeof expected === "number") body.setExpectedRevision(String(expected));
  else if (expected === "no_stream") body.setExpectedNoStream(new shared.Empty());
  else if (expected === "stream_exists") body.setExpectedStreamExists(new shared.Empty());
  else body.setExpectedAny(new shared.Empty());

  return new streams.AppendResp().setWrongExpectedVersion(body);
}
