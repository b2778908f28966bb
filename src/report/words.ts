const UNITS = [
  ["d", 86_400e6],
  ["h", 3600e6],
  ["m", 60e6],
] as const;

/** A length of time in its two largest units, such as `2h 5m`. The sign is left out. */
export function spanInWords(micros: number): string {
  let rest = Math.abs(micros);
  const parts = UNITS.map(([unit, size]) => {
    const count = Math.floor(rest / size);
    rest -= count * size;
    return count > 0 ? `${count}${unit}` : "";
  });
  if (Math.abs(micros) < 60e6) return `${Number((rest / 1e6).toPrecision(3))}s`;
  parts.push(rest >= 1e6 ? `${Math.floor(rest / 1e6)}s` : "");
  const first = parts.findIndex(Boolean);
  return parts
    .slice(first, first + 2)
    .join(" ")
    .trim();
}

export function countInWords(count: number): string {
  return count.toLocaleString("en-US");
}
