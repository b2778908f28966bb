import type { Context } from "hono";
import { type Journal, type JournalEntry, streamEvents } from "../protocol/index.js";
import { parseWith } from "../spec/index.js";

const ENTRIES_A_CHUNK = 1000;

/** The firing log as server-sent events. It reads the journal only as fast as the client takes them. */
export function eventStream(journal: Journal, c: Context): Response {
  // A client that reconnects repeats its URL, so the header is the newer of the two.
  const query = { after: c.req.header("last-event-id") || c.req.query("after") };
  let seq = parseWith(streamEvents.request, query).after ?? 0;
  journal.open();
  let { resets } = journal;
  let cancelWait: (() => void) | undefined;

  const nextText = (): string => {
    if (resets !== journal.resets || seq > journal.lastSeq) {
      resets = journal.resets;
      seq = 0;
      return "event: reset\nid: 0\ndata: {}\n\n";
    }
    let text = "";
    for (const entry of journal.after(seq, ENTRIES_A_CHUNK).events) {
      if (entry.seq > seq + 1) text += `event: gap\ndata: {"dropped":${entry.seq - seq - 1}}\n\n`;
      text += frame(entry);
      seq = entry.seq;
    }
    return text;
  };

  const body = new ReadableStream<Uint8Array>(
    {
      // A comment, so that the client sees the headers before anything fires.
      start: (controller) => controller.enqueue(Buffer.from(": open\n\n")),
      async pull(controller) {
        if (resets === journal.resets && seq === journal.lastSeq) {
          await new Promise<void>((resolve) => {
            cancelWait = journal.onChange(resolve);
          });
        }
        controller.enqueue(Buffer.from(nextText()));
      },
      cancel: () => cancelWait?.(),
    },
    { highWaterMark: 0 },
  );
  return new Response(body, { headers: { "content-type": "text/event-stream", "cache-control": "no-cache" } });
}

function frame(entry: JournalEntry): string {
  return `id: ${entry.seq}\ndata: ${JSON.stringify(entry)}\n\n`;
}
