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

  comeDue(now) {
    for (const check of this.checks) {
      while (now !== null && check.next !== null && check.next <= now) {
        const { id, to, note, next, every, last, number } = check;
        const waiting = this.items.find((item) => item.id === id);
        if (waiting) waiting.times++;
        else this.items.push({ id, to, text: note, at: next, times: 1, number });
        check.next = every !== undefined && next + micros(every) <= last ? next + micros(every) : null;
      }
    }
  }

  take(to, now) {
    const taken = this.items.filter((item) => item.to === to && (item.at === null || (now !== null && item.at <= now)));
    this.items = this.items.filter((item) => !taken.includes(item));
    return taken
      .sort((a, b) => (a.at ?? 0) - (b.at ?? 0) || a.number - b.number)
      .map(({ id, at, times, text }) => ({ id, at: print(at), times, text }));
  }
}
