import { CallIndex } from "./call-index.js";
import { Clock } from "./clock.js";
import { Fire } from "./fire.js";
import type { FiringLog } from "./log.js";
import { Code, type Detail } from "./log-format.js";
import { Mailbox } from "./mailbox.js";
import { WaitQueue } from "./queue.js";
import { RoleRules } from "./roles.js";
import { Rows } from "./rows.js";
import type { ExecutorSpec } from "./trigger.js";

/** Tool calls go one at a time, so at most one fire is working. */
export const enum Lane {
  Free,
  /** The working fire has more to do. */
  Ready,
  /** The working fire waits for a tool. */
  Calling,
}

export const DEFAULT_WATCH_ROLES: readonly string[] = ["default"];

/** All that a kernel knows. The kernel's other files are functions over it. */
export class State {
  readonly seed: number;
  readonly dryRun: boolean;
  readonly clock = new Clock();
  readonly queue = new WaitQueue();
  readonly rows = new Rows();
  readonly roles = new RoleRules();
  readonly mailbox = new Mailbox();
  /** Write to it through `note`, and read it through `fullLog`. */
  log: FiringLog;
  /** When the working fire began, if its `detected` is still to be logged; else NaN. */
  unloggedAt = Number.NaN;

  lane = Lane.Free;
  /** The working fire. While the lane is free it is a spare, which the next mark uses. */
  fire = new Fire();
  /** The fires that wait for an executor, by ticket. */
  readonly instructed = new Map<number, Fire>();
  lastTicket = 0;
  /** Turns taken from the queue. */
  eventCount = 0;

  /** In registration order. */
  readonly rowsById = new Map<string, number>();
  /** Null until a registration sets them. */
  watchRoles: readonly string[] | null = null;
  readonly executors = new Map<string | null, ExecutorSpec>();
  lastOrder = 0;
  lastGeneratedId = 0;

  readonly actionRows = new CallIndex<number>();
  readonly unlessRows = new CallIndex<number>();
  readonly stateRows = new Set<number>();
  /** The follow-ups that still wait for a fire, by their anchor's id. */
  readonly followers = new Map<string, Set<number>>();
  /** The triggers whose queue of calls is at its limit. */
  readonly fullRows = new Set<number>();
  /** The triggers that each barrier still waits for. */
  readonly holds = new Map<number, Set<string>>();
  lastHold = 0;
  /** Where the id of each hold goes when it ends, if anyone has asked. */
  endedHolds: number[] | null = null;

  constructor(seed: number, dryRun: boolean, log: FiringLog) {
    this.log = log;
    this.seed = seed;
    this.dryRun = dryRun;
  }

  note(code: Code, row: number, first = 0, second = 0, detail: Detail = null): void {
    this.fullLog().append(code, this.rows.trigger(row), this.clock.stamp, first, second, detail);
  }

  fullLog(): FiringLog {
    const { log, fire, unloggedAt } = this;
    if (Number.isNaN(unloggedAt)) return log;
    this.unloggedAt = Number.NaN;
    log.append(Code.MarkDetected, this.rows.trigger(fire.row), unloggedAt, fire.mark, 0, null);
    return log;
  }

  /** Tickets wrap round, to stay small integers. By then the effect that had one is long over. */
  newTicket(): number {
    this.lastTicket = (this.lastTicket & 0x3fffffff) + 1;
    return this.lastTicket;
  }

  /** Leaves a clean spare in place of the working fire, which may hold anything or live on elsewhere. */
  freeLane(): void {
    this.lane = Lane.Free;
    this.fire = new Fire();
  }

  hears(roles: readonly string[] | null, role: string): boolean {
    return (roles ?? this.watchRoles ?? DEFAULT_WATCH_ROLES).includes(role);
  }
}
