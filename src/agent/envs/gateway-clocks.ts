import { setTimeout as sleep } from "node:timers/promises";
import type { ClockState, NotificationsState, TriggerRow, TriggersState } from "../../kernel/index.js";
import { isAtWork, type NextAnswer, type RunAnswer, URIS } from "../../protocol/index.js";
import { formatInstant, MAX_INSTANT, parseInstant } from "../../time/index.js";
import type { ClockReading, Move, Rest, TimeLimit } from "./env.js";
import type { GatewayClient, RequestOptions } from "./gateway-client.js";
import type { Mirror } from "./mirror.js";
import { stalled } from "./statuses.js";

/** The two ways to drive a gateway's clock. */
export interface GatewayClock {
  read(): Promise<ClockReading | null>;
  /** Brings the mirror's clock and log up to date. */
  catchUp(): Promise<unknown>;
  settle(limit: TimeLimit): Promise<Rest>;
  /** Absent where the only way to move is `advance`. */
  runTo?(move: Move): Promise<Rest>;
}

const STAMP: RequestOptions = { timeoutSeconds: 5 };
const SNAPSHOT: RequestOptions = { timeoutSeconds: 15, tries: 3 };
/** The gateway keeps the time limit, and gets this much longer to say so. */
const GRACE_SECONDS = 15;
const LONGEST_RUN_SECONDS = 2_000_000;

/** A gateway with `run-until`, which answers once it has settled. */
export class RunUntilClock implements GatewayClock {
  private readonly client: GatewayClient;
  private readonly mirror: Mirror;

  constructor(client: GatewayClient, mirror: Mirror) {
    this.client = client;
    this.mirror = mirror;
  }

  async read(): Promise<ClockReading | null> {
    const answer = await this.follow<NextAnswer>("next", {}, STAMP);
    this.mirror.seeClock(answer);
    return this.readingOf(answer);
  }

  async catchUp(): Promise<unknown> {
    return this.mirror.seeClock(await this.follow<NextAnswer>("next", {}, SNAPSHOT));
  }

  settle(limit: TimeLimit): Promise<Rest> {
    return this.run({ virtual_time: "now" }, limit);
  }

  runTo(move: Move): Promise<Rest> {
    const { to, onward } = move;
    // One answer holds only so many log entries, and a listener must miss none.
    if (!onward || onward.until > MAX_INSTANT || this.mirror.listener)
      return this.run({ virtual_time: formatInstant(to) }, move);
    return this.run({ virtual_time: formatInstant(onward.until), stop_on_notification: onward.roles }, move);
  }

  private async run(
    request: { virtual_time: string; stop_on_notification?: string[] },
    limit: TimeLimit,
  ): Promise<Rest> {
    const timeout_seconds = Math.min(limit.timeoutSeconds, LONGEST_RUN_SECONDS);
    const options = { timeoutSeconds: timeout_seconds + GRACE_SECONDS, signal: limit.signal };
    const startedAt = this.mirror.clock?.now ?? Number.POSITIVE_INFINITY;
    const answer = await this.follow<RunAnswer>("run_until", { ...request, timeout_seconds }, options);
    if (request.virtual_time === "now") this.mirror.seeClock(answer);
    else this.mirror.seeWrite("run_until", answer);
    const rest = { clock: this.readingOf(answer), nextEventAt: instantOrNull(answer.next_event_at), timedOut: null };
    if (answer.stopped !== "timeout") return rest;
    // The gateway limits a whole run, and the loop each instant, so a silent run that is getting on is asked for again.
    const isGettingOn = !this.mirror.isRunning && (rest.clock?.now ?? startedAt) > startedAt;
    if (request.stop_on_notification && isGettingOn) return this.run(request, limit);
    return stalled(rest, (await readTriggers(this.client, this.mirror, limit.signal))?.triggers ?? []);
  }

  private readingOf({ settled, next_event_at }: NextAnswer | RunAnswer): ClockReading | null {
    const { clock, isRunning } = this.mirror;
    return clock && settled && !isRunning ? { ...clock, still: { nextEventAt: instantOrNull(next_event_at) } } : clock;
  }

  private async follow<Answer extends NextAnswer | RunAnswer>(
    method: string,
    params: object,
    options: RequestOptions,
  ): Promise<Answer> {
    const { seq } = this.mirror;
    const answer = await this.client.invoke<Answer>(URIS.clock, method, { ...params, events_after: seq }, options);
    this.mirror.seeLog(answer.events ?? [], answer.last_seq ?? seq, seq);
    return answer;
  }
}

/** A gateway with only AgentEnv's features, which must be asked again and again whether it has settled. */
export class PolledClock implements GatewayClock {
  private readonly client: GatewayClient;
  private readonly mirror: Mirror;

  constructor(client: GatewayClient, mirror: Mirror) {
    this.client = client;
    this.mirror = mirror;
  }

  async read(options = STAMP): Promise<ClockReading | null> {
    if (!this.client.supports(URIS.clock, "state")) return null;
    return this.mirror.seeClock(await this.client.invoke<ClockState>(URIS.clock, "state", {}, options));
  }

  async catchUp(): Promise<unknown> {
    await readTriggers(this.client, this.mirror);
    return this.read(SNAPSHOT);
  }

  async settle(limit: TimeLimit): Promise<Rest> {
    const { client, mirror } = this;
    const options = { ...SNAPSHOT, signal: limit.signal };
    const firesAtFirstSight = new Map<string, number>();
    // On a running clock a recurrence may never be seen at rest, so only its present fire is waited for.
    const isAwaited = (row: TriggerRow): boolean => {
      const fires = row.fire_count + row.failure_count;
      if (!firesAtFirstSight.has(row.id)) firesAtFirstSight.set(row.id, fires);
      return !mirror.isRunning || row.type !== "time" || firesAtFirstSight.get(row.id) === fires;
    };
    let clock = await this.read(options);
    let nextEventAt: number | null = null;
    let rows: TriggerRow[] = [];
    let prods = 0;
    const isSettled = await poll(limit, async () => {
      const state = await readTriggers(client, mirror, limit.signal);
      nextEventAt = instantOrNull(state?.next_event_at);
      rows = state?.triggers ?? [];
      if (rows.filter(isAtWork).filter(isAwaited).length > 0) return false;
      const isOverdue = clock !== null && nextEventAt !== null && nextEventAt <= clock.now;
      if (!clock || !isOverdue || mirror.isRunning || !client.supports(URIS.clock, "advance")) return true;
      // An advance of no length forces the time check. AgentEnv's rounding can leave a wait one microsecond short.
      await advance(client, mirror, clock.now + (++prods % 3 === 0 ? 1 : 0), limit.signal);
      clock = mirror.clock;
      return false;
    });
    if (mirror.isRunning) clock = await this.read(options);
    const rest = isSettled ? { clock, nextEventAt, timedOut: null } : stalled({ clock, nextEventAt }, rows);
    return { ...rest, nextEventAt: await this.withChecks(rest.nextEventAt, clock, options) };
  }

  /** There `next_event_at` leaves out scheduled checks. One that is already due waits to be taken, not for the clock. */
  private async withChecks(
    next: number | null,
    clock: ClockReading | null,
    options: RequestOptions,
  ): Promise<number | null> {
    if (!clock || !this.client.supports(URIS.notifications, "state")) return next;
    const { checks } = await this.client.invoke<NotificationsState>(URIS.notifications, "state", {}, options);
    return checks.reduce((earliest, check) => {
      const at = check.status === "active" ? instantOrNull(check.next) : null;
      return at !== null && at > clock.now ? Math.min(at, earliest ?? at) : earliest;
    }, next);
  }
}

export async function advance(client: GatewayClient, mirror: Mirror, to: number, signal?: AbortSignal): Promise<void> {
  const params = { virtual_time: formatInstant(to) };
  const answer = await client.invoke<ClockState & { due?: string[] }>(URIS.clock, "advance", params, { signal });
  mirror.seeWrite("advance", answer);
  for (const id of answer.due ?? []) mirror.activity.add("due", id);
}

/** Null for a gateway without triggers. */
export async function readTriggers(
  client: GatewayClient,
  mirror: Mirror,
  signal?: AbortSignal,
): Promise<TriggersState | null> {
  if (!client.supports(URIS.triggers, "state")) return null;
  const { seq } = mirror;
  const state = await client.invoke<TriggersState>(URIS.triggers, "state", {}, { ...SNAPSHOT, signal });
  // With `run-until` comes a better source of the log, which tells what each fire returned.
  if (!client.supports(URIS.clock, "run_until")) mirror.seeLog(state.events ?? [], state.events?.at(-1)?.seq ?? 0, seq);
  return state;
}

/** Asks soon at first, and then less often. False if the time limit came first. */
export async function poll({ timeoutSeconds, signal }: TimeLimit, isDone: () => Promise<boolean>): Promise<boolean> {
  const deadlineMs = performance.now() + timeoutSeconds * 1000;
  for (let pauseMs = 1; !(await isDone()); pauseMs = Math.min(pauseMs * 2, 250)) {
    if (performance.now() >= deadlineMs) return false;
    await sleep(pauseMs, undefined, { signal });
  }
  return true;
}

function instantOrNull(text: string | null | undefined): number | null {
  return text ? parseInstant(text) : null;
}
