import { z } from "zod";
import type { ClockState, NextEvent } from "../kernel/index.js";
import { instantSchema, rateSchema, timeZoneSchema } from "../spec/index.js";
import { formatInstant } from "../time/index.js";
import { type LogPage, seqSchema } from "./journal.js";
import { type Caller, checked, type Extension, type Method, type Served, type ServedToAgents, URIS } from "./method.js";
import { Refusal } from "./refusal.js";
import { type RunReport, runRequestShape, runUntil } from "./run-until.js";

const HOLD_SECONDS = 25;

export type ClockAnswer = ClockState & { version: string };
type Outlook = { next_event_at: string | null; settled: boolean } & Partial<LogPage>;
export type RunAnswer = ClockAnswer & RunReport & Outlook;
export type NextAnswer = ClockAnswer & Outlook & { cause: NextEvent["cause"] | null; trigger_id: string | null };

// Clients send this with any write. There are no followers to wait for.
const write = z.strictObject({ wait_followers_s: z.number().min(0).max(30).optional() });

export const getTime: Method<ServedToAgents> = {
  verb: "GET",
  endpoint: "/clock/time",
  open: true,
  handle({ sim: { now } }) {
    if (now === null) throw new Refusal(404, "The clock is not armed");
    return { virtual_time: formatInstant(now) };
  },
};

export const clock: Extension = {
  uri: URIS.clock,
  description: "A virtual clock that can be armed, frozen, sped up, advanced, and run from event to event.",
  features: ["run_until", "next"],
  methods: {
    get_time: getTime,
    state: { verb: "GET", endpoint: "/clock/state", handle: (served, _, caller) => fullState(served, caller) },
    set_time: {
      verb: "PUT",
      endpoint: "/clock/set-time",
      ...checked(
        write.extend({
          virtual_time: instantSchema,
          virtual_seconds_per_real_second: rateSchema.default(1),
          time_zone: timeZoneSchema.nullish(),
        }),
        (served, { virtual_time, virtual_seconds_per_real_second: rate, time_zone }) =>
          versioned(served, served.sim.setTime(virtual_time, { rate, timeZone: time_zone ?? undefined })),
      ),
    },
    set_rate: {
      verb: "PUT",
      endpoint: "/clock/set-rate",
      ...checked(write.extend({ virtual_seconds_per_real_second: rateSchema }), (served, body) =>
        versioned(served, served.sim.setRate(body.virtual_seconds_per_real_second)),
      ),
    },
    advance: {
      verb: "PUT",
      endpoint: "/clock/advance",
      ...checked(write.extend({ virtual_time: instantSchema }), (served, body) =>
        versioned(served, served.sim.advance(body.virtual_time)),
      ),
    },
    clear: {
      verb: "POST",
      endpoint: "/clock/clear",
      ...checked(write, (served) => {
        served.sim.clearClock();
        return { ok: true, ...versioned(served, { armed: false }) };
      }),
    },
    watch: {
      verb: "GET",
      endpoint: "/clock/watch",
      card: { hold_s: HOLD_SECONDS },
      ...checked(
        z.object({ after: z.string().optional(), follower: z.string().optional() }),
        async (served, { after }, caller) => {
          const received = Date.now() / 1000;
          await served.version.changed(after, HOLD_SECONDS * 1000, caller.signal);
          return { ...versioned(served, served.sim.clockState()), received, sent: Date.now() / 1000 };
        },
      ),
    },
    run_until: {
      verb: "PUT",
      endpoint: "/clock/run-until",
      ...checked(
        write.extend({ ...runRequestShape, events_after: seqSchema.optional() }),
        async (served, body, caller): Promise<RunAnswer> => {
          const { sim, journal } = served;
          if (body.events_after !== undefined) journal.open();
          const report = await runUntil(sim, body, caller.signal);
          return {
            ...versioned(served, sim.clockState()),
            ...report,
            next_event_at: formatOrNull(sim.nextEventAt),
            settled: sim.isSettled,
            ...(body.events_after !== undefined && journal.after(body.events_after)),
          };
        },
      ),
    },
    next: {
      verb: "GET",
      endpoint: "/clock/next",
      ...checked(z.object({ events_after: seqSchema.optional() }), (served, { events_after: seq }) =>
        seq === undefined ? nextOf(served) : { ...nextOf(served), ...served.journal.after(seq) },
      ),
    },
  },
};

/** The state is a fresh object each time, so it is extended in place. */
function versioned<State extends ClockState>({ version }: Served, state: State): State & { version: string } {
  return Object.assign(state, { version: version.read() });
}

function fullState(served: Served, { url }: Caller): ClockAnswer & { env_get_time_url?: string } {
  const state = versioned(served, served.sim.clockState());
  // A sibling of the URL that was asked for is right wherever the app is mounted.
  return state.armed && url ? { ...state, env_get_time_url: new URL("time", url).href } : state;
}

function nextOf(served: Served): NextAnswer {
  const { sim } = served;
  const next = sim.nextEvent();
  return Object.assign(versioned(served, sim.clockState()), {
    next_event_at: formatOrNull(next?.at ?? null),
    cause: next?.cause ?? null,
    trigger_id: next?.triggerId ?? null,
    settled: sim.isSettled,
  });
}

function formatOrNull(instant: number | null): string | null {
  return instant === null ? null : formatInstant(instant);
}
