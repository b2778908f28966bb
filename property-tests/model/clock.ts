export class Refusal extends Error {}

export function refuseIf(condition) {
  if (condition) throw new Refusal();
}

export class Clock {
  now = null;
  t0 = null;
  rate = 0;
  elapsed = 0;

  get armed() {
    return this.now !== null;
  }

  setTime(instant, rate) {
    if (this.armed && instant > this.now) this.elapsed += instant - this.now;
    this.now = instant;
    this.t0 = instant;
    this.rate = rate;
  }

  advance(instant) {
    refuseIf(!this.armed || instant < this.now);
    this.elapsed += instant - this.now;
    this.now = instant;
  }

  tick(realMicros) {
    if (this.armed) this.advance(this.now + realMicros * this.rate);
    else this.elapsed += realMicros;
  }

  elapsedAt(instant) {
    return this.elapsed + (instant - this.now);
  }

  instantAt(elapsed) {
    return this.armed ? this.now + (elapsed - this.elapsed) : null;
  }
}
