import type { Simulation } from "../runtime/index.js";

/** An opaque text that changes with every clock write, however the write was made. */
export class ClockVersion {
  private readonly sim: Simulation;
  private readonly prefix: string;
  private readonly watchers = new Set<() => void>();
  private writes = 0;
  private unsubscribe: (() => void) | undefined;

  constructor(sim: Simulation, prefix: string) {
    this.sim = sim;
    this.prefix = prefix;
  }

  /** Counting starts at the first read: nobody can miss an earlier change, and a listener slows the simulation. */
  read(): string {
    this.unsubscribe ??= this.sim.subscribe(({ type }) => {
      if (type !== "clock" && type !== "restored") return;
      this.writes++;
      this.release();
    });
    return `${this.prefix}.${this.writes}`;
  }

  /** Resolves once the version is not `seen`, the time is up or the signal aborts. */
  async changed(seen: string | undefined, holdMs: number, signal?: AbortSignal): Promise<void> {
    if (seen !== this.read() || signal?.aborted) return;
    await new Promise<void>((resolve) => {
      const wake = (): void => {
        clearTimeout(timer);
        signal?.removeEventListener("abort", wake);
        this.watchers.delete(wake);
        resolve();
      };
      const timer = setTimeout(wake, holdMs);
      signal?.addEventListener("abort", wake);
      this.watchers.add(wake);
    });
  }

  close(): void {
    this.unsubscribe?.();
    this.release();
  }

  private release(): void {
    for (const wake of this.watchers) wake();
  }
}
