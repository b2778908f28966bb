// For commands that run a scenario's modules in this process.
import { Console } from "node:console";

/** Standard output is for results, so what a module logs goes to standard error. */
export function hostUserCode(): void {
  globalThis.console = new Console(process.stderr);
}

/** Node queues what a slow reader has not taken yet, which for a long log could be gigabytes. This makes writes wait. */
export function keepPaceWithReader(): void {
  (process.stdout as { _handle?: { setBlocking?(blocks: boolean): void } })._handle?.setBlocking?.(true);
}

/** Ends the process once its output is written, even if a module has left a timer or a socket open. */
export function exitWhenFlushed(): void {
  setImmediate(() => process.stdout.write("", () => process.stderr.write("", () => process.exit())));
}

/** The first Ctrl-C ends the run and keeps what it has. A second one ends the process. */
export function interruption(): AbortSignal {
  const controller = new AbortController();
  for (const name of ["SIGINT", "SIGTERM"]) process.once(name, () => controller.abort(new Error(`it got ${name}`)));
  return controller.signal;
}
