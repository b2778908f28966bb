import { Refusal, refuseIf } from "./clock.js";
import { micros, moment } from "./values.js";
import { World } from "./world.js";

/** What the rules say each step of a script gives. `start` is what a duration counts from while the clock is unarmed. */
export function predict({ seed, steps }, tools, start) {
  const world = new World(seed, tools);
  const instantOf = (to) => {
    const now = world.clock.now ?? micros(start);
    return to === "next" ? (world.nextEventAt ?? now) : moment(to, now);
  };
  return steps.map((step) => {
    const outcome = attempt(() => inputs[step.op](world, step, step.to && instantOf(step.to)));
    world.settle();
    return {
      refused: false,
      ...outcome,
      effects: world.effects.splice(0),
      now: world.clock.now,
      elapsed: world.clock.elapsed,
      nextEventAt: world.nextEventAt,
      rows: world.triggers.map((trigger) => trigger.row()),
    };
  });
}

function attempt(input) {
  try {
    return input();
  } catch (error) {
    if (error instanceof Refusal) return { refused: true };
    throw error;
  }
}

const inputs = {
  set_time(world, { rate }, instant) {
    world.clock.setTime(instant, rate);
    world.reanchor();
  },
  set_rate({ clock }, { rate }) {
    refuseIf(!clock.armed);
    clock.rate = rate;
    return { due: [] };
  },
  advance(world, _, instant) {
    world.clock.advance(instant);
    return { due: world.due.sort() };
  },
  run_until(world, _, end) {
    refuseIf(!world.clock.armed || end < world.clock.now);
    do {
      world.clock.advance(Math.min(world.nextEventAt ?? end, end));
      world.settle();
    } while (world.clock.now < end);
  },
  clear_clock(world) {
    world.clock.now = null;
    world.reanchor();
  },
  tick: ({ clock }, { by }) => clock.tick(micros(by)),
  register: (world, body) => world.register(body),
  remove(world, { ids }) {
    world.triggers = world.triggers.filter(({ id }) => !ids.includes(id));
  },
  clear_triggers(world) {
    world.triggers = [];
  },
  call(world, { role, tool, args }) {
    const result = world.disabled.has(`${role} ${tool}`) ? undefined : answer(world, role, tool, args);
    if (result !== undefined) world.hear(role, tool, args, result);
    return { isError: result === undefined };
  },
  observe: (world, { role, tool, args }) => world.hear(role, tool, args, args),
  configure_notifications: ({ inbox }, { roles }) => inbox.configure(roles),
  take_notifications: ({ inbox, clock }, { role }) => ({ taken: inbox.take(role, clock.now) }),
};

function answer(world, role, tool, args) {
  if (tool in world.tools) return world.run(tool, args);
  const refusal = attempt(() => {
    refuseIf(!world.inbox.roles.includes(role));
    if (tool === "schedule_check") world.inbox.schedule(role, args, world.clock.now);
    else world.inbox.cancel(role, args.check_id);
  });
  return refusal ? undefined : {};
}
