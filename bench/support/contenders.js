// Each contender sets the timers up, and gives a function that runs about `fires` more of them, event to event.
import seedrandom from "seedrandom";
import { asTriggers, spanMs, T0 } from "./workload.js";

// The peers share one stream, which is cheaper than the stream for each trigger that Tickless keeps.
const uniform = seedrandom.alea("draws");
const exponential = (mean) => Math.max(1, Math.round(-mean * Math.log(1 - uniform())));

export const contenders = {
  async tickless(timers, fires, callback) {
    const { Simulation } = await import("tickless");
    const sim = new Simulation({ tools: { tick: { run: callback } } });
    sim.setTime(T0);
    sim.register({ triggers: asTriggers(timers) });
    const span = spanMs(timers, fires) * 1000;
    return () => sim.runUntil(sim.now + span);
  },

  async "@sinonjs/fake-timers"(timers, fires, callback) {
    const { createClock } = await import("@sinonjs/fake-timers");
    const clock = createClock(0, Infinity);
    for (const { periodMs, random } of timers) {
      const again = () => {
        callback();
        clock.setTimeout(again, exponential(periodMs));
      };
      if (random) clock.setTimeout(again, exponential(periodMs));
      else clock.setInterval(callback, periodMs);
    }
    const span = spanMs(timers, fires);
    return () => void clock.tick(span);
  },

  async simjs(timers, fires, callback) {
    // It exports itself only to a browser's window.
    globalThis.window = {};
    await import("simjs");
    const { Sim, Entity } = globalThis.window.Sim;
    class Timer extends Entity {
      start({ periodMs, random }) {
        const wait = () => this.setTimer(random ? exponential(periodMs) : periodMs).done(again);
        const again = () => {
          callback();
          wait();
        };
        wait();
      }
    }
    const sim = new Sim();
    for (const timer of timers) sim.addEntity(Timer, "timer", timer);
    // Stopping at an instant would lose the first event past it.
    return () => void sim.simulate(Infinity, fires);
  },

  async "node:test"(timers, fires, callback) {
    const { mock } = await import("node:test");
    const real = { setTimeout, setInterval, clearTimeout, clearInterval };
    mock.timers.enable({ apis: ["setTimeout", "setInterval"] });
    const fake = { setTimeout, setInterval };
    Object.assign(globalThis, real);
    // `tick` moves its clock to the end first, so each next time is given from there. That keeps events in order.
    let end = 0;
    for (const { periodMs, random } of timers) {
      let due = exponential(periodMs);
      const again = () => {
        callback();
        due += exponential(periodMs);
        fake.setTimeout(again, due - end);
      };
      if (random) fake.setTimeout(again, due);
      else fake.setInterval(callback, periodMs);
    }
    const span = spanMs(timers, fires);
    return () => {
      end += span;
      mock.timers.tick(span);
    };
  },

  /** A binary heap in typed arrays, with no ids, ties, log or tools. */
  async "bare heap"(timers, fires, callback) {
    const size = timers.length;
    const periods = Float64Array.from(timers, ({ periodMs, random }) => (random ? -periodMs : periodMs));
    const items = Int32Array.from(timers.keys()).sort((a, b) => timers[a].periodMs - timers[b].periodMs);
    const times = new Float64Array(size + 1).fill(Infinity);
    for (let at = 0; at < size; at++) times[at] = timers[items[at]].periodMs;
    return () => {
      for (let fire = 0; fire < fires; fire++) {
        const item = items[0];
        const period = periods[item];
        callback();
        const time = times[0] + (period < 0 ? exponential(-period) : period);
        let hole = 0;
        for (let child = 1; child < size; child = 2 * hole + 1) {
          child += +(times[child + 1] < times[child]);
          if (times[child] >= time) break;
          times[hole] = times[child];
          items[hole] = items[child];
          hole = child;
        }
        times[hole] = time;
        items[hole] = item;
      }
    };
  },
};
