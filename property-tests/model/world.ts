import { isDeepStrictEqual } from "node:util";
import { Clock, refuseIf } from "./clock.js";
import { isOpen, nextOpen } from "./hours.js";
import { Inbox } from "./inbox.js";
import { spanEnd, Trigger, UNARMED } from "./trigger.js";
import { draw, fill, holds, lookUp, MISSING, matches, micros, text } from "./values.js";

/**
 * The rules, with no queue, index or cache: every question is answered by looking at every trigger.
 * It imports nothing from the package, so that a fault there cannot be here too.
 */
export class World {
  clock = new Clock();
  inbox = new Inbox();
  triggers = [];
  executors = {};
  disabled = new Set();
  effects = [];

  constructor(seed, tools) {
    Object.assign(this, { seed, tools });
  }

  find(id) {
    return this.triggers.find((trigger) => trigger.id === id);
  }

  get nextEventAt() {
    const waits = this.triggers.map((trigger) => trigger.resumesAt ?? trigger.nextMark);
    const instants = [...waits, ...this.inbox.active.map((check) => check.next)].filter((at) => at !== null);
    return this.clock.armed && instants.length > 0 ? Math.min(...instants) : null;
  }

  get due() {
    return this.triggers
      .filter((trigger) => this.turnOf(trigger) <= this.clock.elapsed)
      .filter(({ fire }) => fire?.opensAt === undefined || isOpen(fire.hours, this.clock.now))
      .map((trigger) => trigger.id);
  }

  register({ triggers, executors }) {
    const specs = new Map(this.triggers.map(({ id, spec }) => [id, spec]));
    for (const spec of triggers) {
      refuseIf(specs.has(spec.id) && !isDeepStrictEqual(specs.get(spec.id), spec));
      specs.set(spec.id, spec);
    }
    for (const { id } of triggers) {
      let link = id;
      for (let links = 0; link !== undefined; link = specs.get(link)?.when.after) refuseIf(links++ > specs.size);
    }
    this.executors = executors;
    for (const spec of triggers.filter(({ id }) => !this.find(id))) {
      const trigger = new Trigger(spec, this.seed, this.clock);
      this.triggers.push(trigger);
      if (this.clock.armed) trigger.arm();
      const firedAt = this.find(spec.when.after)?.firstFiredAt ?? null;
      if (firedAt !== null && !spec.when.each) trigger.anchorFired(firedAt);
    }
    this.cancelStranded();
  }

  /** The clock was armed, armed again or cleared. */
  reanchor() {
    const { armed, now, elapsed } = this.clock;
    for (const trigger of this.triggers) {
      if (armed) trigger.arm();
      const { fire } = trigger;
      if (fire?.opensAt === undefined) continue;
      fire.opensAt = armed ? nextOpen(fire.hours, now) : undefined;
      fire.turn = elapsed;
    }
  }

  /** A caller's call has succeeded. */
  hear(role, tool, args, result) {
    const { now, elapsed } = this.clock;
    const hears = ({ roles = ["default"] }) => roles.includes(role);
    const fits = (filter, anchor) =>
      filter.tool === tool && hears(filter) && matches(filter.where, { args, result, anchor });
    for (const trigger of this.triggers.filter(({ when, ended }) => when.unless && !ended)) {
      const { unless, after, each } = trigger.when;
      const isDue = (mark) => now !== null && mark !== null && mark <= now;
      trigger.deadlines = trigger.deadlines.filter(({ mark, anchor }) => isDue(mark) || !fits(unless, anchor));
      const listens = after === undefined || trigger.anchorFiredAt !== null || this.find(after)?.fire;
      if (!each && listens && !trigger.fire && fits(unless)) trigger.ended = "cancelled";
    }
    this.cancelStranded();
    for (const trigger of this.triggers.filter(({ ended }) => !ended)) {
      const { when, fire } = trigger;
      if (when.type === "action" && fits(when) && (when.repeat || !fire)) trigger.calls.push({ args, result, elapsed });
      if (when.type === "state" && hears(when) && !this.tools[tool]?.readOnly && !fire) trigger.checkAt = elapsed;
    }
  }

  cancelStranded() {
    const isStranded = ({ when, ended, anchorFiredAt }) => {
      const anchor = this.find(when.after);
      return !ended && anchorFiredAt === null && anchor?.ended && anchor.fireCount === 0;
    };
    for (let next = this.triggers.find(isStranded); next; next = this.triggers.find(isStranded)) {
      Object.assign(next, { ended: "cancelled", deadlines: [], fire: null });
    }
  }

  /** When, in elapsed time, this trigger's next piece of work is scheduled. */
  turnOf({ fire, calls, checkAt, nextMark }) {
    if (fire) return fire.opensAt === undefined ? fire.turn : this.clock.elapsedAt(fire.opensAt);
    return calls[0]?.elapsed ?? checkAt ?? (nextMark === null ? Infinity : this.clock.elapsedAt(nextMark));
  }

  settle() {
    this.inbox.comeDue(this.clock.now);
    for (;;) {
      const turns = this.triggers.map((trigger) => this.turnOf(trigger));
      const first = Math.min(...turns);
      if (first > this.clock.elapsed) return;
      const trigger = this.triggers[turns.indexOf(first)];
      trigger.fire ??= this.start(trigger, first);
      if (trigger.fire) this.proceed(trigger);
    }
  }

  start(trigger, cause) {
    const fire = { cause, index: 0, delayed: false, facts: { number: trigger.fireCount + 1, results: [] } };
    if (trigger.when.type === "action") {
      const { args, result } = trigger.calls.shift();
      Object.assign(fire.facts, { args, result });
    } else if (trigger.when.type === "state") {
      trigger.checkAt = null;
      if (!this.check(trigger, trigger.when.check)) return null;
    } else if (trigger.when.each) {
      const { deadline } = trigger;
      trigger.deadlines = trigger.deadlines.filter((other) => other !== deadline);
      fire.anchor = deadline.anchor;
    } else trigger.lastMark = trigger.mark;
    return fire;
  }

  /** Runs actions until the fire ends or has to wait. */
  proceed(trigger) {
    const { fire, spec } = trigger;
    const { now, armed } = this.clock;
    for (; fire.index < spec.actions.length; fire.index++, fire.delayed = false) {
      const action = spec.actions[fire.index];
      if (action.delay !== undefined && !fire.delayed) {
        fire.delayed = true;
        fire.turn = this.delayEnd(action.delay, fire.cause, trigger.delayStreams[fire.index]);
        return;
      }
      fire.hours = this.executors[action.executor]?.hours;
      fire.opensAt = armed && fire.hours && !isOpen(fire.hours, now) ? nextOpen(fire.hours, now) : undefined;
      if (fire.opensAt !== undefined) return;
      if (!this.perform(trigger, action)) return this.fail(trigger);
    }
    this.succeed(trigger);
  }

  delayEnd(delay, cause, random) {
    if (!delay.working) return cause + draw(delay, random);
    if (!this.clock.armed) return cause + micros(delay.working);
    return this.clock.elapsedAt(spanEnd(delay, this.clock.instantAt(cause)));
  }

  perform(trigger, action) {
    const { facts, anchor, index } = trigger.fire;
    const scope = { ...facts, fire: facts, anchor };
    const verified = () => action.verify === undefined || this.check(trigger, action.verify);
    if (action.type === "tool") {
      const args = Object.entries(action.args).map(([key, value]) => [key, fill(value, scope)]);
      if (args.some(([, value]) => value === MISSING)) return false;
      const given = Object.fromEntries(args.filter(([, value]) => value !== undefined));
      facts.results[index] = this.callFor(trigger, action.tool, given);
      return facts.results[index] !== undefined && verified();
    }
    if (action.type === "nl") {
      return [1, 2].some(() => {
        this.note(trigger, { executor: action.executor });
        return verified();
      });
    }
    if (action.type === "notify") this.inbox.notify(action.to, text(fill(action.text, scope)), this.clock.now);
    else this.disabled[action.action === "disable" ? "add" : "delete"](`${action.role} ${action.tools[0]}`);
    return true;
  }

  check(trigger, { tool, args, extract, predicate }) {
    const result = this.callFor(trigger, tool, args);
    return result !== undefined && holds(predicate, extract === undefined ? text(result) : lookUp(extract, result));
  }

  callFor(trigger, tool, args) {
    this.note(trigger, { tool, args });
    return this.run(tool, args);
  }

  /** The tool's value, or undefined for an error. */
  run(tool, args) {
    try {
      return this.tools[tool].run(args);
    } catch {
      return undefined;
    }
  }

  note(trigger, effect) {
    this.effects.push({ trigger: trigger.id, at: this.clock.now, ...effect });
  }

  succeed(trigger) {
    const anchor = trigger.fire.facts;
    const now = this.clock.now ?? UNARMED;
    trigger.fire = null;
    trigger.fireCount++;
    trigger.firstFiredAt ??= now;
    trigger.moveOn();
    this.note(trigger, { outcome: "fired" });
    for (const next of this.triggers.filter(({ when, ended }) => when.after === trigger.id && !ended)) {
      if (!next.when.each && next.anchorFiredAt === null) next.anchorFired(now);
      if (next.when.each && matches(next.when.only_if, { anchor })) {
        next.deadlines.push({ mark: next.offsetFrom(now), anchor });
      }
    }
  }

  fail(trigger) {
    trigger.fire = null;
    trigger.failureCount++;
    this.note(trigger, { outcome: "failed" });
    if (trigger.when.type === "time") Object.assign(trigger, { ended: "failed", deadlines: [] });
    this.cancelStranded();
  }
}
