import type { Kernel } from "../kernel/index.js";
import type { Listener, SimulationEvent } from "./events.js";

/** The one ordered stream of events. They wait here until the kernel is between steps, when a listener may call in. */
export class EventStream {
  /** Events are built only while this is true. */
  heard = false;
  private readonly kernel: Kernel;
  private readonly waiting: SimulationEvent[] = [];
  private listeners: readonly { readonly listener: Listener }[] = [];
  private delivering = false;
  private rolesVersion = 0;

  constructor(kernel: Kernel) {
    this.kernel = kernel;
  }

  subscribe(listener: Listener): () => void {
    const subscription = { listener };
    if (!this.heard) this.rolesVersion = this.kernel.roles.version;
    this.setListeners([...this.listeners, subscription]);
    return () => this.setListeners(this.listeners.filter((other) => other !== subscription));
  }

  push(event: SimulationEvent): void {
    if (this.heard) this.waiting.push(event);
  }

  /** Throws what a listener throws. */
  deliver(): void {
    if (this.delivering) return;
    if (this.rolesVersion !== this.kernel.roles.version) {
      this.rolesVersion = this.kernel.roles.version;
      this.push({ type: "tools_changed", at: this.kernel.now });
    }
    if (this.waiting.length === 0) return;
    this.delivering = true;
    try {
      for (const event of this.waiting) for (const { listener } of this.listeners) listener(event);
    } finally {
      this.waiting.length = 0;
      this.delivering = false;
    }
  }

  private setListeners(listeners: EventStream["listeners"]): void {
    this.listeners = listeners;
    this.heard = listeners.length > 0;
    this.kernel.traceInto(this.heard ? this.waiting : null);
  }
}
