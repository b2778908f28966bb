const weekdays = { start: "09:00", end: "17:00", days: ["mon", "tue", "wed", "thu", "fri"] };

// New York's clocks go forward on 8 March 2026, three weeks before London's.
export const OFFICES = {
  london: { ...weekdays, time_zone: "Europe/London" },
  new_york: { ...weekdays, time_zone: "America/New_York" },
};

/** When an office opens on a day, such as 2026-03-10T09:00:00-04:00. */
export function opening(office, day) {
  const { start, time_zone: timeZone } = OFFICES[office];
  const format = new Intl.DateTimeFormat("en", { timeZone, timeZoneName: "longOffset" });
  const offset = /[+-]\d\d:\d\d/.exec(format.format(new Date(`${day}T12:00:00Z`)))?.[0] ?? "Z";
  return `${day}T${start}:00${offset}`;
}
