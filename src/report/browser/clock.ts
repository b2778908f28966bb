export const SECOND = 1e6;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** Reads instants as the wall clock of one zone shows them. */
export class WallClock {
  readonly zone: string;
  private readonly offsets: Intl.DateTimeFormat;

  constructor(zone: string) {
    this.zone = zone;
    this.offsets = new Intl.DateTimeFormat("en-US", { timeZone: zone, timeZoneName: "longOffset" });
  }

  offsetAt(instant: number): number {
    const [, sign, hours = 0, minutes = 0, seconds = 0] =
      /GMT([+-])(\d+):(\d+)(?::(\d+))?/.exec(this.offsets.format(instant / 1000)) ?? [];
    return (sign === "-" ? -1 : 1) * (Number(hours) * HOUR + Number(minutes) * MINUTE + Number(seconds) * SECOND);
  }

  /** Such as `Mon 2 Mar`. */
  day(instant: number): string {
    const [weekday, day, month] = this.words(instant);
    return `${weekday} ${Number(day)} ${month}`;
  }

  /** Such as `Mar 2026`. */
  month(instant: number): string {
    return this.words(instant).slice(2, 4).join(" ");
  }

  /** Such as `09:00`, with seconds and milliseconds only when it has them. */
  time(instant: number): string {
    return this.local(instant)
      .toISOString()
      .slice(11, 23)
      .replace(/(:00)?\.000$/, "");
  }

  /** To the second, for lists. */
  stamp(instant: number): string {
    return `${this.day(instant)}, ${this.time(Math.floor(instant / SECOND) * SECOND)}`;
  }

  full(instant: number): string {
    return `${this.day(instant)} ${this.local(instant).getUTCFullYear()}, ${this.time(instant)}`;
  }

  private local(instant: number): Date {
    return new Date(Math.floor((instant + this.offsetAt(instant)) / 1000));
  }

  private words(instant: number): string[] {
    return this.local(instant).toUTCString().split(/,? /);
  }
}
