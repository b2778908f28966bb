// For commands that run a scenario's modules in this process.
import { Console } from "node:console";
import { messageOf } from "../time/errors.js";
import { EXIT } from "./exit-codes.js";
import { printError } from "./terminal.js";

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
export function interruption(controller = new AbortController()): AbortSignal {
  for (const name of ["SIGINT", "SIGTERM"]) process.once(name, () => controller.abort(new Error(`it got ${name}`)));
  return controller.signal;
}

let endGracefully: ((error: Error) => void) | undefined;

/** Gives the next crash to `handler`, which ends the command and keeps what it has. */
export function onCrash(handler: (error: Error) => void): void {
  endGracefully = handler;
}

/** Node would exit with 1 on a stray throw, which here means an unmet expectation, and in silence on a stalled promise. */
export async function watchForCrashes(command: () => Promise<unknown>): Promise<void> {
  const stalled = (): void => crash("a module waits for a promise that nothing is left to settle");
  process.on("uncaughtException", (error) => crash(`nothing caught this: ${error?.stack ?? messageOf(error)}`));
  process.on("beforeExit", stalled);
  await command().finally(() => process.off("beforeExit", stalled));
}

function crash(cause: string): void {
  const handler = endGracefully;
  endGracefully = undefined;
  if (handler) return void setImmediate(handler, new Error(cause));
  printError(cause);
  process.exit(EXIT.broken);
}
