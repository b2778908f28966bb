import { refuseIf } from "./clock.js";
import { micros, moment, print } from "./values.js";

/** Notifications and scheduled checks. */
export class Inbox {
  roles = [];
  checks = [];
  items = [];
  count = 0;

  get active() {
    return this.checks.filter((check) => check.next !== null);
  }

  configure(roles) {
    this.roles = roles;
    for (const check of this.active) if (!roles.includes(check.to)) check.next = null;
  }

  notify(to, text, at) {
    this.items.push({ id: `notification-${++this.count}`, to, text, at, times: 1, number: this.count });
  }

  schedule(to, { note, at, every, until }, now) {
    refuseIf(now === null || (at ?? every) === undefined || (until !== undefined && every === undefined));
    const next = moment(at ?? every, now);
    const last = until === undefined ? Infinity : moment(until, now);
    refuseIf(next <= now || last < next || (every !== undefined && micros(every) < micros("PT1H")));
    refuseIf(this.active.filter((check) => check.to === to).length >= 10);
    this.checks.push({ id: `check-${++this.count}`, number: this.count, to, note, next, every, last });
  }

  cancel(to, id) {
    const check = this.active.find((candidate) => candidate.id === id && candidate.to === to);
    refuseIf(check === undefined);
    check.next = null;
  }

  /** A check's undelivered times up to now, and the one after them. */
  walk({ next, every, last }, now) {
    let [times, later] = [0, next];
    for (; now !== null && later !== null && later <= now; times++) {
      later = every !== undefined && later + micros(every) <= last ? later + micros(every) : null;
    }
    return { times, later };
  }

  take(to, now) {
    for (const check of this.active.filter((candidate) => candidate.to === to)) {
      const { times, later } = this.walk(check, now);
      if (times > 0)
        this.items.push({ id: check.id, to, text: check.note, at: check.next, times, number: check.number });
      check.next = later;
    }
    const taken = this.items.filter((item) => item.to === to && (item.at === null || (now !== null && item.at <= now)));
    this.items = this.items.filter((item) => !taken.includes(item));
    return taken
      .sort((a, b) => (a.at ?? 0) - (b.at ?? 0) || a.number - b.number)
      .map(({ id, at, times, text }) => ({ id, at: print(at), times, text }));
  }
}
