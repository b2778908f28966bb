// The only file that loads the A2A SDK. It makes single requests, in whichever version the peer speaks.
import { type AgentCard, type Message, Role, type Part as SdkPart, type Task, TaskState } from "@a2a-js/sdk";
import { JsonRpcTransportFactory, type RequestOptions, type Transport } from "@a2a-js/sdk/client";
import { LegacyJsonRpcTransport } from "@a2a-js/sdk/compat/v0_3/client";
import { isJsonObject } from "../kernel/index.js";
import { parseWith } from "../spec/index.js";
import { messageOf } from "../time/index.js";
import { completeAnswer } from "./complete-answer.js";
import { type Part, partSchema } from "./parts.js";
import { A2aError, type A2aReply, type FinalState } from "./types.js";

const METHOD_NOT_FOUND = -32601;
const VERSION_NOT_SUPPORTED = -32009;
const DETAIL_LENGTH = 300;

const FINAL_STATES = new Map<TaskState, FinalState>([
  [TaskState.TASK_STATE_COMPLETED, "completed"],
  [TaskState.TASK_STATE_FAILED, "failed"],
  [TaskState.TASK_STATE_CANCELED, "canceled"],
  [TaskState.TASK_STATE_REJECTED, "rejected"],
]);

/** A final reply, or the task to ask about again. */
export type Progress = A2aReply | { state: "working"; taskId: string };

export interface Outgoing {
  messageId: string;
  contextId: string;
  parts: readonly Part[];
}

export class Wire {
  private readonly endpoint: string;
  private version: "0.3" | "1.0" = "0.3";

  constructor(endpoint: string) {
    this.endpoint = endpoint;
  }

  send({ messageId, contextId, parts }: Outgoing, blocking: boolean, signal: AbortSignal): Promise<Progress> {
    const message: Message = {
      messageId,
      contextId,
      taskId: "",
      role: Role.ROLE_USER,
      parts: parts.map(toSdkPart),
      metadata: undefined,
      extensions: [],
      referenceTaskIds: [],
    };
    const configuration = blocking
      ? undefined
      : { returnImmediately: true, acceptedOutputModes: [], taskPushNotificationConfig: undefined };
    return this.request(signal, async (transport, options) =>
      progressOf(await transport.sendMessage({ tenant: "", message, configuration, metadata: undefined }, options)),
    );
  }

  poll(id: string, signal: AbortSignal): Promise<Progress> {
    return this.request(signal, async (transport, options) =>
      progressOf(await transport.getTask({ tenant: "", id }, options)),
    );
  }

  async cancel(id: string, signal: AbortSignal): Promise<void> {
    await this.request(signal, (transport, options) =>
      transport.cancelTask({ tenant: "", id, metadata: undefined }, options),
    );
  }

  private async request<T>(
    signal: AbortSignal,
    perform: (transport: Transport, options: RequestOptions) => Promise<T>,
  ): Promise<T> {
    const { endpoint, version } = this;
    // The SDK's errors do not carry the HTTP status, which decides whether to try again.
    let status: number | undefined;
    const fetchImpl: typeof fetch = async (url, init) => {
      const response = await fetch(url, init);
      status = response.status;
      if (version === "1.0" || !response.ok) return response;
      return Response.json(completeAnswer(await response.json(), JSON.parse(String(init?.body)).id));
    };
    // The factory reads the card only to choose a version, and that choice is made here.
    const transport =
      version === "0.3"
        ? new LegacyJsonRpcTransport({ endpoint, fetchImpl })
        : await new JsonRpcTransportFactory({ fetchImpl }).create(endpoint, {} as AgentCard);
    try {
      return await perform(transport, { signal, serviceParameters: { "A2A-Version": version } });
    } catch (error) {
      signal.throwIfAborted();
      if (version === "0.3" && wantsNewerVersion(error)) {
        this.version = "1.0";
        return this.request(signal, perform);
      }
      throw this.failure(error, status);
    }
  }

  private failure(error: unknown, status: number | undefined): A2aError {
    // The rest of a URL may hold a key, and this text goes into records.
    const peer = `The A2A peer at ${new URL(this.endpoint).host}`;
    if (status === undefined) {
      const cause = error instanceof Error && error.cause ? error.cause : error;
      return new A2aError(`${peer} cannot be reached: ${messageOf(cause)}`, "unreachable");
    }
    return new A2aError(`${peer} gave a bad answer: ${messageOf(error).slice(0, DETAIL_LENGTH)}`, "protocol", status);
  }
}

function wantsNewerVersion(error: unknown): boolean {
  const code = error instanceof Error && "envelopeCode" in error ? error.envelopeCode : undefined;
  return code === METHOD_NOT_FOUND || code === VERSION_NOT_SUPPORTED;
}

function progressOf(result: Message | Task): Progress {
  if ("messageId" in result) return { state: "completed", parts: result.parts.map(fromSdkPart) };
  const state = result.status && FINAL_STATES.get(result.status.state);
  if (state) return { state, parts: result.status?.message?.parts.map(fromSdkPart) ?? [] };
  if (!result.id) throw new Error("its task has no id");
  return { state: "working", taskId: result.id };
}

function toSdkPart(part: Part): SdkPart {
  const shared = { metadata: part.metadata, filename: "", mediaType: "" };
  if (part.kind === "text") return { ...shared, content: { $case: "text", value: part.text } };
  if (part.kind === "data") return { ...shared, content: { $case: "data", value: part.data } };
  const { file } = part;
  return {
    ...shared,
    filename: file.name ?? "",
    mediaType: file.mimeType ?? "",
    content:
      "uri" in file ? { $case: "url", value: file.uri } : { $case: "raw", value: Buffer.from(file.bytes, "base64") },
  };
}

function fromSdkPart(part: SdkPart): Part {
  return parseWith(partSchema, { ...contentOf(part), ...(part.metadata && { metadata: part.metadata }) }, "a part");
}

function contentOf({ content, filename, mediaType }: SdkPart): object {
  const described = { ...(filename && { name: filename }), ...(mediaType && { mimeType: mediaType }) };
  switch (content?.$case) {
    case "text":
      return { kind: "text", text: content.value };
    case "data":
      return { kind: "data", data: isJsonObject(content.value) ? content.value : { value: content.value } };
    case "url":
      return { kind: "file", file: { uri: content.value, ...described } };
    case "raw":
      return { kind: "file", file: { bytes: Buffer.from(content.value).toString("base64"), ...described } };
    default:
      throw new Error("a part has no content");
  }
}
