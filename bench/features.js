// Each feature through the library, small and large. Ten times the input should cost about ten times the time.
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { Simulation, toInstant } from "tickless";
import { Kernel } from "tickless/kernel";
import { compileRegistration } from "tickless/spec";
import { median, printTable } from "./support/measure.js";
import { asTriggers, makeTimers, T0 } from "./support/workload.js";

const SIZES = [10, 1000, 100_000];
const ZONES = ["America/New_York", "Europe/Berlin", "Asia/Kolkata", "Australia/Lord_Howe"];
const tick = { type: "tool", tool: "tick" };
const officeHours = (index) => ({
  start: "09:00",
  end: "17:00",
  days: ["mon", "tue", "wed", "thu", "fri"],
  time_zone: ZONES[index % 4],
});
let fires = 0;

function world(triggers, { run = () => void fires++, ...options } = {}, registration = {}) {
  const sim = new Simulation({ tools: { tick: { run }, send: { run: (args) => args } }, executor: run, ...options });
  sim.setTime(T0);
  sim.register({ triggers, ...registration });
  return sim;
}

/** Runs on in stretches that double until each has about 100,000 fires. */
function firing(sim, move = (span) => sim.runFor(span)) {
  let span = 1e6;
  return async () => {
    const before = fires;
    await move(span);
    if (fires - before < 50_000 && span < 4e14) span *= 2;
    return fires - before;
  };
}

const timers = (size, change = () => ({})) =>
  asTriggers(makeTimers(size)).map((trigger, index) => ({ ...trigger, ...change(index, trigger) }));
const recurring = (size, when) => timers(size, (index) => ({ when: { type: "time", ...when(index) } }));

function calling(sim, argsOf, count = 5000) {
  let serial = 0;
  return async () => {
    for (let call = 0; call < count; call++) await sim.callTool("send", argsOf(serial++));
    return count;
  };
}

/** Each gives a function that does a batch of work, and says how many units it did. */
const features = {
  "a fire": (size) => firing(world(timers(size))),
  "a fire, through the kernel alone"(size) {
    const kernel = new Kernel();
    kernel.setTime(toInstant(T0));
    kernel.register(compileRegistration({ triggers: timers(size) }));
    return firing(null, (span) => {
      kernel.holdClock(kernel.now + span);
      for (; kernel.ready; fires++) kernel.succeed(kernel.takeEffect().ticket);
      kernel.advance(Math.max(kernel.now, kernel.nextEventAt));
    });
  },
  "a fire with its own arguments": (size) =>
    firing(world(timers(size, (index) => ({ actions: [{ ...tick, args: { index, to: "desk" } }] })))),
  "a fire with a template": (size) =>
    firing(world(timers(size, () => ({ actions: [{ ...tick, args: { subject: "Number ${fire.number}" } }] })))),
  "a fire with a delay": (size) => firing(world(timers(size, () => ({ actions: [{ ...tick, delay: "PT0.5S" }] })))),
  "a fire with an async tool": (size) => firing(world(timers(size), { run: async () => void fires++ })),
  "a fire with a listener": (size) => firing(world(timers(size), { listeners: [() => {}] })),
  "a fire among ties (whole minutes)": (size) =>
    firing(world(recurring(size, (index) => ({ every: `PT${1 + (index % 7)}M` })))),
  "a fire of a fixed interval": (size) =>
    firing(world(recurring(size, (index) => ({ every: `PT${600 + (index % 3001)}S` })))),
  "a fire in zoned working time": (size) =>
    firing(world(recurring(size, (index) => ({ every: `PT${600 + (index % 3001)}S`, hours: officeHours(index) })))),
  "a fire at a zoned daily time"(size) {
    const daily = (index) => `${(index * 7) % 24}:${10 + (index % 50)}`;
    const sim = world(recurring(size, (index) => ({ every: { daily: daily(index), time_zone: ZONES[index % 4] } })));
    // A few daily triggers use up the calendar within one sample, so each starts from the same state.
    return size > 10 ? firing(sim) : firing(null, (span) => sim.fork().runFor(span));
  },
  "an instruction within zoned hours"(size) {
    const ask = (index) => ({
      when: { type: "time", every: `PT${600 + (index % 3001)}S` },
      actions: [{ type: "nl", instruction: "Reply." }],
    });
    return firing(world(timers(size, ask), {}, { executor: { role: "desk", hours: officeHours(0) } }));
  },
  "a fire in a backlog"(size) {
    const sim = world(timers(size));
    return firing(sim, (span) => sim.advance(sim.now + span) && sim.settled());
  },
  "a link of an after chain, with its registration"(size) {
    const when = (index) => (index === 0 ? { at: "PT1S" } : { after: `timer-${index - 1}`, offset: "PT1S" });
    const triggers = recurring(size, when);
    return () =>
      world(triggers)
        .runUntil()
        .then(() => size);
  },
  "a call that opens or cancels a deadline, among as many open"(size) {
    const unless = { tool: "send", where: { closes: { equals: "${anchor.args.opens}" } } };
    const sim = world([
      {
        id: "alert",
        when: { type: "action", tool: "send", repeat: true, where: { opens: { exists: true } } },
        actions: [],
      },
      { id: "late", when: { type: "time", after: "alert", each: true, offset: "PT1H", unless }, actions: [tick] },
    ]);
    for (let open = 1; open < size; open++) sim.callTool("send", { opens: -open });
    return calling(sim, (serial) => (serial % 2 === 0 ? { opens: serial } : { closes: serial - 1 }));
  },
  "a call among as many action triggers"(size) {
    const when = (index) => ({ type: "action", tool: "send", repeat: true, where: { id: { equals: index } } });
    return calling(world(timers(size, (index) => ({ when: when(index) }))), (serial) => ({
      id: (serial * 7919) % size,
    }));
  },
  "a call that a regex matches, with a template"(size) {
    const when = {
      type: "action",
      tool: "send",
      repeat: true,
      where: { to: { regex: "(?i)@(school|club)\\.example$" } },
    };
    const sim = world([...timers(size), { when, actions: [{ ...tick, args: { subject: "Re: ${args.subject}" } }] }]);
    return calling(sim, (serial) => ({ to: `office${serial}@School.example`, subject: "Pick-up" }));
  },
  "registering a trigger"(size) {
    const batches = Array.from({ length: size === 100_000 ? 1 : 20_000 / size }, (_, batch) =>
      asTriggers(makeTimers(size, batch)),
    );
    let next = 0;
    return () => world(batches[next++ % batches.length]) && size;
  },
  "registering and removing one, among as many"(size) {
    const sim = world(timers(size));
    const extra = timers(2000, (index) => ({ id: `extra-${index}` }));
    return () => {
      for (const trigger of extra) sim.remove(sim.register({ triggers: [trigger] }).added);
      return extra.length;
    };
  },
  "a re-arm, for each trigger"(size) {
    const sim = world(timers(size));
    return () => sim.setTime(T0) && size;
  },
  "a snapshot and its restore, for each trigger"(size) {
    const sim = world(timers(size));
    return () => Simulation.restore(JSON.parse(JSON.stringify(sim.snapshot()))) && size;
  },
};

const wholeWorlds = {
  async "a cold 20-trigger world: made, registered and run for a minute"() {
    const triggers = timers(20);
    return () =>
      world(triggers)
        .runUntil("PT1M")
        .then(() => 1);
  },
  async "a fork of a 20-trigger world with an empty log"() {
    const sim = world(timers(20));
    return () => sim.fork() && 1;
  },
  async "a fork of it after a million fires"() {
    const sim = world(timers(20));
    while (fires < 1e6) await sim.runFor("PT1H");
    return () => sim.fork() && 1;
  },
};

async function microsecondsEach(batch) {
  const samples = [];
  for (let sample = 0; sample < 8; sample++) {
    let units = 0;
    const start = performance.now();
    while (units === 0 || performance.now() - start < 60) units += await batch();
    samples.push(((performance.now() - start) * 1000) / units);
  }
  return median(samples.slice(3));
}

const [name, size] = process.argv.slice(2);
if (name !== undefined) {
  console.log(await microsecondsEach(await (features[name] ?? wholeWorlds[name])(Number(size))));
} else {
  const time = (...args) => Number(execFileSync(process.execPath, [fileURLToPath(import.meta.url), ...args]));
  const bySize = (feature) =>
    Object.fromEntries(SIZES.map((count) => [`at ${count.toLocaleString("en-US")}`, time(feature, count)]));
  printTable(
    "Microseconds, by the number of triggers",
    Object.keys(features).map((feature) => ({ for: feature, ...bySize(feature) })),
  );
  printTable(
    "Microseconds",
    Object.keys(wholeWorlds).map((what) => ({ for: what, each: time(what) })),
  );
}
