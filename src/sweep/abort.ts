import { addAbortListener, setMaxListeners } from "node:events";

/** Rejects with the signal's reason as soon as it aborts. Work that has begun is left to whoever owns it. */
export async function untilAborted<T>(work: () => Promise<T>, signal: AbortSignal): Promise<T> {
  signal.throwIfAborted();
  setMaxListeners(0, signal);
  return new Promise((resolve, reject) => {
    const listening = addAbortListener(signal, () => reject(signal.reason));
    work()
      .then(resolve, reject)
      .finally(() => listening[Symbol.dispose]());
  });
}
