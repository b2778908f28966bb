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
    const waits = this.triggers.flatMap((trigger) => [trigger.resumesAt, trigger.nextMark]);
    const checks = this.inbox.active.map((check) => this.inbox.walk(check, this.clock.now).later);
    const instants = [...waits, ...checks].filter((at) => at !== null);
    return this.clock.armed && instants.length > 0 ? Math.min(...instants) : null;
  }

  get due() {
    const isOver = (fire) => fire?.opensAt === undefined || isOpen(fire.hours, this.clock.now);
    return [...new Set(this.dueWork().flatMap(({ trigger, fire }) => (isOver(fire) ? [trigger.id] : [])))];
  }

  register({ triggers, executors }) {
    const specs = new Map(this.triggers.map(({ id, spec }) => [id, spec]));
    for (const spec of triggers) {
      refuseIf(specs.has(spec.id) && !isDeepStrictEqual(specs.get(spec.id), spec));
      specs.set(spec.id, spec);
    }
    // A follow-up that has its mark, or has ended, waits for nothing.
    for (const { id, ended, anchorFiredAt } of this.triggers) if (ended || anchorFiredAt !== null) specs.delete(id);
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
      for (const fire of trigger.fires.filter(({ opensAt }) => opensAt !== undefined)) {
        fire.opensAt = armed ? nextOpen(fire.hours, now) : undefined;
        fire.turn = elapsed;
      }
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
      const listens = after === undefined || trigger.anchorFiredAt !== null || this.find(after)?.fires.length > 0;
      if (!each && listens && trigger.fires.length === 0 && fits(unless)) trigger.ended = "cancelled";
    }
    this.cancelStranded();
    for (const trigger of this.triggers.filter(({ ended }) => !ended)) {
      const { when } = trigger;
      const isIdle = trigger.fires.length === 0;
      if (when.type === "action" && fits(when) && (when.repeat || isIdle))
        trigger.calls.push({ args, result, elapsed });
      if (when.type === "state" && hears(when) && !this.tools[tool]?.readOnly && isIdle) trigger.checkAt = elapsed;
    }
  }

  cancelStranded() {
    const isStranded = ({ when, ended, anchorFiredAt, opened }) => {
      const anchor = this.find(when.after);
      return !ended && anchorFiredAt === null && opened === 0 && anchor?.ended && anchor.fireCount === 0;
    };
    for (let next = this.triggers.find(isStranded); next; next = this.triggers.find(isStranded)) {
      next.ended = "cancelled";
    }
  }

  /** Each piece of work that is due, by its turn in elapsed time and then in the order of registration. */
  dueWork() {
    const { clock } = this;
    const work = this.triggers.flatMap((trigger) => {
      const { fires, calls, checkAt, nextMark, deadline } = trigger;
      const resumed = fires.map((fire) => {
        const turn = fire.opensAt === undefined ? fire.turn : clock.elapsedAt(fire.opensAt);
        return { trigger, fire, turn, rank: fire.rank };
      });
      const asked = fires.length > 0 ? null : (calls[0]?.elapsed ?? checkAt);
      const turn = asked ?? (nextMark === null ? Infinity : clock.elapsedAt(nextMark));
      return [...resumed, { trigger, turn, rank: deadline?.rank }].sort((a, b) => a.rank - b.rank);
    });
    return work.filter(({ turn }) => turn <= clock.elapsed).sort((a, b) => a.turn - b.turn);
  }

  settle() {
    for (let [next] = this.dueWork(); next; [next] = this.dueWork()) {
      const fire = next.fire ?? this.start(next.trigger, next.turn);
      if (fire) this.proceed(next.trigger, fire);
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
      Object.assign(fire, { anchor: deadline.anchor, rank: deadline.rank });
      fire.facts.number = ++trigger.begun;
    } else trigger.lastMark = trigger.mark;
    trigger.fires.push(fire);
    return fire;
  }

  /** Runs actions until the fire ends or has to wait. */
  proceed(trigger, fire) {
    const { spec } = trigger;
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
      if (!this.perform(trigger, fire, action)) return this.fail(trigger);
    }
    this.succeed(trigger, fire);
  }

  delayEnd(delay, cause, random) {
    if (!delay.working) return cause + draw(delay, random);
    if (!this.clock.armed) return cause + micros(delay.working);
    return this.clock.elapsedAt(spanEnd(delay, this.clock.instantAt(cause)));
  }

  perform(trigger, { facts, anchor, index }, action) {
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

  succeed(trigger, fire) {
    const anchor = fire.facts;
    const now = this.clock.now ?? UNARMED;
    trigger.fires = trigger.fires.filter((other) => other !== fire);
    trigger.fireCount++;
    trigger.firstFiredAt ??= now;
    trigger.moveOn();
    this.note(trigger, { outcome: "fired" });
    for (const next of this.triggers.filter(({ when, ended }) => when.after === trigger.id && !ended)) {
      if (!next.when.each && next.anchorFiredAt === null) next.anchorFired(now);
      if (next.when.each && matches(next.when.only_if, { anchor })) {
        next.deadlines.push({ mark: next.offsetFrom(now), anchor, rank: ++next.opened });
      }
    }
  }

  fail(trigger) {
    trigger.fires = [];
    trigger.failureCount++;
    this.note(trigger, { outcome: "failed" });
    if (trigger.when.type === "time") Object.assign(trigger, { ended: "failed", deadlines: [] });
    this.cancelStranded();
  }
}
