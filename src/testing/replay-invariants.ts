// What must hold between two plays of one script, or of two scripts that mean the same.
import assert from "node:assert/strict";
import { Simulation, type SimulationEvent, type Tools } from "../runtime/index.js";
import { formatInstant } from "../time/index.js";
import { Player } from "./player.js";
import { type ScriptWorld, type Step, sampleTools } from "./script.js";
import type { Invariant } from "./step-invariants.js";
import { type Frame, type Trace, type View, viewOf } from "./trace.js";

/** What happened, less how the clock was moved, and the state that it left. */
interface History {
  events: SimulationEvent[];
  end: View | undefined;
}

interface Variation {
  steps?: Step[];
  world?: ScriptWorld;
  /** Runs before each step, and gives the player that takes it. */
  handOver?: (player: Player, index: number) => Player | Promise<Player>;
}

const isHappening = ({ type }: SimulationEvent): boolean => type !== "clock" && type !== "restored";

async function replay(trace: Trace, variation: Variation = {}): Promise<History & { player: Player }> {
  const { steps = trace.script.steps, world = trace.world, handOver } = variation;
  let player = new Player(trace.script.seed, world);
  const events: SimulationEvent[][] = [];
  for (const [index, step] of steps.entries()) {
    if (handOver) player = await handOver(player, index);
    events.push((await player.play(step)).events);
  }
  return { events: events.flat().filter(isHappening), end: viewOf(player.simulation), player };
}

/** Names the first event that differs, since a whole history is too long to read. */
function assertSame(actual: History, expected: History): void {
  for (const [index, event] of expected.events.entries()) assert.deepEqual(actual.events[index], event);
  assert.deepEqual(actual.events.slice(expected.events.length), []);
  if (expected.end) assert.deepEqual(actual.end, expected.end);
}

function unchangedBy(vary: (trace: Trace) => Variation): Invariant {
  return async (trace) => {
    const events = trace.frames.flatMap((frame) => frame.events).filter(isHappening);
    assertSame(await replay(trace, vary(trace)), { events, end: trace.frames.at(-1)?.after });
  };
}

export const sameSeedGivesSameLog: Invariant = async (trace) => assertSame(await replay(trace), await replay(trace));

/** The trace read everything after each step, and a replay reads only at the end. */
export const readsChangeNothing: Invariant = unchangedBy(() => ({}));

/** With no listener the kernel keeps less and logs more briefly, which must not show. */
export const listeningChangesNothing: Invariant = async ({ script, world, frames }) => {
  const unheard = new Player(script.seed, world, (options) => new Simulation({ ...options, listeners: [] }));
  for (const { step, after } of frames) {
    await unheard.play(step);
    assert.deepEqual(viewOf(unheard.simulation), after);
  }
};

export const refusalsLeaveNoTrace: Invariant = unchangedBy(({ frames }) => ({
  steps: frames.filter(({ refused }) => refused === undefined).map(({ step }) => step),
}));

function rewritingRuns(rewrite: (frame: Frame, from: number, to: number) => Step[]): Invariant {
  return unchangedBy(({ frames }) => ({
    steps: frames.flatMap((frame) => {
      const { step, refused, before, after } = frame;
      return step.op === "run_until" && !refused ? rewrite(frame, Number(before.now), Number(after.now)) : [step];
    }),
  }));
}

export const splittingARunChangesNoLog: Invariant = rewritingRuns(({ before }, from, to) =>
  [Math.min(before.nextEventAt ?? to, to), from + Math.floor((to - from) / 2), to, to]
    .sort((a, b) => a - b)
    .map((stop) => ({ op: "run_until", to: formatInstant(stop) })),
);

export const aRunIsALoopOverAdvance: Invariant = rewritingRuns(({ events }, _from, to) =>
  [...new Set([...events.map(({ at }) => Number(at)), to])].map((stop) => ({ op: "advance", to: formatInstant(stop) })),
);

export const slowToolsChangeNoLog: Invariant = unchangedBy(({ world }) => ({
  world: { ...world, tools: (context) => answeringLater((world.tools ?? sampleTools)(context)) },
}));

function answeringLater(tools: Tools): Tools {
  return Object.fromEntries(
    Object.entries(tools).map(([name, tool]) => [name, { ...tool, run: async (...call) => tool.run(...call) }]),
  );
}

export const aSnapshotKeepsTheFuture: Invariant = unchangedBy(() => ({
  handOver: (player) => player.restoreThroughJson(),
}));

export const aForkKeepsTheFuture: Invariant = unchangedBy(() => ({ handOver: (player) => player.fork() }));

export const aForkNeverChangesItsParent: Invariant = unchangedBy(({ script: { steps } }) => ({
  async handOver(parent, index) {
    const child = parent.fork();
    // Out of order, so that the child writes something else than its parent will.
    for (const step of steps.slice(index, index + 3).reverse()) await child.play(step);
    return parent;
  },
}));

const EVENTS_PROBED = 4;

/** From the script's end, steps to a microsecond before each next event and then onto it. */
async function probeNextEvents(
  trace: Trace,
  check: (frames: Record<"start" | "shortOf" | "at", View>) => void,
): Promise<void> {
  const { player } = await replay(trace);
  const viewAt = async (instant: number): Promise<View> => {
    await player.play({ op: "advance", to: formatInstant(instant) });
    // A scheduled check shows that its time has come by being delivered.
    for (const role of player.simulation.notificationsState().roles)
      await player.play({ op: "take_notifications", role });
    return viewOf(player.simulation);
  };
  if (player.simulation.now === null) return;
  let start = await viewAt(player.simulation.now);
  for (let probed = 0; probed < EVENTS_PROBED && start.nextEventAt !== null; probed++) {
    const views = { start, shortOf: await viewAt(start.nextEventAt - 1), at: await viewAt(start.nextEventAt) };
    check(views);
    start = views.at;
  }
}

export const nothingHappensBeforeTheNextEvent: Invariant = (trace) =>
  probeNextEvents(trace, ({ start, shortOf }) => {
    assert.deepEqual([shortOf.state, shortOf.notifications.checks], [start.state, start.notifications.checks]);
  });

export const somethingHappensAtTheNextEvent: Invariant = (trace) =>
  probeNextEvents(trace, ({ start, at }) => {
    assert.notDeepEqual([at.state.events, at.notifications.checks], [start.state.events, start.notifications.checks]);
    assert.ok((at.nextEventAt ?? Infinity) > Number(at.now), "the next event did not move on");
  });
